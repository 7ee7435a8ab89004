"""What the pages plot, laid out for an SVG template."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tfdoctor.base.wording import short_figure
from tfdoctor.knowledge.workloads import WORKLOADS, title_of
from tfdoctor.model.bench_figures import MODE_NAMES, cpu_against_gpu, first_lasting_win, select
from tfdoctor.model.measurements import Comparison, Measurement, letter
from tfdoctor.model.scaling import ScaleResult
from tfdoctor.report.tables import by_workload

LEFT, RIGHT, TOP, BOTTOM = 56, 440, 14, 220  # Of the plotting area, in the SVG's units.
_MOST_TICKS = 7


class Point(NamedTuple):
    x: float
    value: float
    low: float
    high: float


class Scale:
    """Logarithmic, since speeds and sizes span many powers of ten."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        self._start, self._end = start, end
        self._low, self._high = math.log10(min(values)) - 0.08, math.log10(max(values)) + 0.08

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self._low) / (self._high - self._low)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        powers = range(math.floor(self._low), math.ceil(self._high) + 1)
        for steps in ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 5), (1, 3), (1,)):
            values = [step * 10.0**power for power in powers for step in steps]
            values = [value for value in values if self._low <= math.log10(value) <= self._high]
            if len(values) <= _MOST_TICKS:
                break
        stride = len(values) // _MOST_TICKS + 1 if len(values) > _MOST_TICKS else 1
        return [(self(value), short_figure(value)) for value in values[::stride]]


@dataclass
class Plot:
    title: str
    x_label: str
    unit: str
    series: Mapping[str, Sequence[Point]]
    crossover: float | None = None

    def __post_init__(self) -> None:
        points = [point for line in self.series.values() for point in line]
        self.xs = sorted({point.x for point in points})
        self.x = Scale(self.xs, LEFT, RIGHT)
        self.y = Scale([end for point in points for end in (point.low, point.high)], BOTTOM, TOP)

    def x_ticks(self) -> list[tuple[float, str]]:
        stride = len(self.xs) // (_MOST_TICKS + 1) + 1
        return [(self.x(value), f"{value:,.0f}") for value in self.xs[::stride]]


class Bar(NamedTuple):
    label: str
    run: int
    point: Point
    verdict: str


@dataclass
class RatioPlot:
    bars: Sequence[Bar]

    def __post_init__(self) -> None:
        ends = [end for bar in self.bars for end in (bar.point.low, bar.point.high)]
        self.x = Scale([*ends, 0.5, 2], 330, 880)


def _series(rows: Mapping[str, Sequence[Measurement]], axis: str) -> dict[str, list[Point]]:
    return {
        name: sorted(Point(getattr(row, axis), row.value, row.low, row.high) for row in group)
        for name, group in rows.items()
    }


def _devices_plot(title: str, x_label: str, rows: Sequence[Measurement], axis: str) -> Plot:
    """A line for each device and mode, and the point from which the GPU wins."""
    lines = {
        f"{device}, {MODE_NAMES[mode]}": select(rows, device=device, mode=mode)
        for device, mode in dict.fromkeys((row.device, row.mode) for row in rows)
    }
    crossover = first_lasting_win(cpu_against_gpu(rows, axis))
    return Plot(title, x_label, rows[0].unit, _series(lines, axis), crossover)


def bench_plots(measurements: Sequence[Measurement]) -> Iterator[Plot]:
    for rows in by_workload(measurements).values():
        title, unit = title_of(rows[0]), rows[0].unit
        plain = [row for row in rows if not row.details]
        if len({row.size for row in plain}) > 1:
            label = WORKLOADS[rows[0].workload].size_label.format(0).replace("0", "n")
            yield _devices_plot(title, label, plain, "size")
        if several := [row for row in rows if row.chains > 1]:
            alike = select(rows, size=several[0].size, mode=several[0].mode, is_default=True)
            yield _devices_plot(f"{title}, by chains", "chains", alike, "chains")
        if searched := [row for row in rows if row.role]:
            first = searched[0]
            same = {name: getattr(first, name) for name in ("size", "mode", "device", "dtype")}
            alike = select(rows, **same, onednn=None, processes=1, chains=1)
            lines = {
                f"{count} inter-op" if count else "your settings": select(alike, inter_op=count)
                for count in dict.fromkeys(row.inter_op for row in alike)
            }
            yield Plot(f"{title}, by threads", "intra-op threads", unit, _series(lines, "threads"))


def ratio_plot(comparison: Comparison) -> RatioPlot | None:
    bars = [
        Bar(
            f"{letter(run)}: {case}",
            run,
            Point(
                0, figure.ratio, figure.ratio_low or figure.ratio, figure.ratio_high or figure.ratio
            ),
            figure.verdict or "",
        )
        for case in comparison.cases
        for run, figure in enumerate(case.figures)
        if case.is_default and figure is not None and figure.ratio is not None
    ]
    return RatioPlot(bars) if bars else None


def comparison_plots(comparison: Comparison) -> Iterator[Plot]:
    """Each run at its best for each size."""
    for cases in by_workload(case for case in comparison.cases if not case.details).values():
        series: dict[str, list[Point]] = {}
        for index, run in enumerate(comparison.runs):
            points = (
                Point(case.size, figure.value, figure.low, figure.high)
                for case in cases
                if (figure := case.figures[index])
            )
            if best := list({point.x: point for point in sorted(points)}.values()):
                series[f"{letter(index)}: {run.file}"] = best
        if len({case.size for case in cases}) > 1:
            yield Plot(f"{title_of(cases[0])}, at its best", "size", cases[0].unit, series)


def scale_plot(result: ScaleResult) -> Plot:
    series: dict[str, list[Point]] = {}
    for run in result.runs:
        name = "from the logs" if run.communication is None else run.source
        series.setdefault(name, []).append(Point(run.workers, run.throughput, run.low, run.high))
    perfect = (
        (count, count * result.runs[0].per_worker)
        for count in sorted({run.workers for run in result.runs})
    )
    series["perfect scaling"] = [Point(count, value, value, value) for count, value in perfect]
    return Plot("Throughput", "workers", result.unit, series)
