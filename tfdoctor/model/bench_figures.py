"""The questions that are asked of a run's measurements."""

import statistics
from collections.abc import Iterable, Sequence

from msgspec.structs import asdict, replace

from tfdoctor.base.wording import figure, times
from tfdoctor.model.measurements import BenchResult, Case, Measurement, Mode
from tfdoctor.model.speed import Estimate, compare_in_run, is_precise, running_median

BUSY_FROM = 0.15
_NOISY_FROM = 1.6  # The typical ratio of an interval's two ends.
MODE_NAMES: dict[Mode, str] = {"eager": "eager mode", "graph": "graph mode", "xla": "XLA"}


def select(measurements: Iterable[Measurement], **wanted: object) -> list[Measurement]:
    return [
        measured
        for measured in measurements
        if all(getattr(measured, name) == value for name, value in wanted.items())
    ]


def measurement_of(measurements: Iterable[Measurement], case: Case) -> Measurement | None:
    return next((row for row in measurements if row.case == case), None)


def twin(
    measurements: Iterable[Measurement], of: Measurement, **changes: object
) -> Measurement | None:
    """The measurement of the same case, but for these changes."""
    return measurement_of(measurements, replace(of.case, **changes))


def default_beside(measured: Measurement) -> Measurement | None:
    """The same case in the user's own settings, as it was timed in turn with this one."""
    if not measured.default_samples:
        return None
    estimate = running_median(measured.default_samples)._asdict()
    case = asdict(measured.as_default)
    return replace(measured, **case, **estimate, samples=measured.default_samples)


def fastest(measurements: Iterable[Measurement]) -> Measurement:
    return max(measurements, key=lambda measured: measured.value)


def gain(faster: Measurement, slower: Measurement) -> str:
    figures = f"{figure(faster.value)} against {figure(slower.value)} {faster.unit}"
    return f"{times(faster.value / slower.value)} as fast ({figures})"


def cpu_against_gpu(
    measurements: Sequence[Measurement], axis: str
) -> dict[int, tuple[Measurement, Measurement]]:
    """Along `axis`, the CPU at its best and the best GPU, wherever both were timed."""
    found = {}
    for point in sorted({getattr(measured, axis) for measured in measurements}):
        here = select(measurements, **{axis: point})
        cpus = [measured for measured in here if measured.device.startswith("CPU")]
        gpus = [measured for measured in here if measured.device.startswith("GPU")]
        if cpus and gpus:
            found[point] = fastest(cpus), fastest(gpus)
    return found


def first_lasting_win(pairs: dict[int, tuple[Measurement, Measurement]]) -> int | None:
    """The first point from which the GPU wins at every later one."""
    start = None
    for point, (cpu, gpu) in pairs.items():
        start = (start or point) if compare_in_run(gpu, cpu) == "faster" else None
    return start


def cases_in_doubt(rivals: Sequence[Measurement], precision: float | None) -> set[Case]:
    """Those for which more samples could change the advice, or narrow a figure as is wanted."""
    doubtful = {
        row.case
        for row in rivals
        if precision and not is_precise(Estimate(row.value, row.low, row.high), precision)
    }
    plain = [row for row in rivals if row.is_default and not row.details]
    best = fastest(plain) if plain else None
    pairs = [(best, row) for row in plain if best and row is not best]
    pairs += [(row, default) for row in rivals if (default := default_beside(row))]
    for first, second in pairs:
        if compare_in_run(first, second) == "cannot tell":
            doubtful |= {first.case, second.case}
    return doubtful


def why_too_busy(result: BenchResult) -> str | None:
    if (result.load_of_others or 0) >= BUSY_FROM:
        return f"Other processes took {result.load_of_others:.0%} of its CPUs during the timings."
    spread = statistics.median([timed.high / timed.low for timed in result.measurements] or [1])
    return (
        f"A typical interval's ends are {times(spread)} apart." if spread >= _NOISY_FROM else None
    )
