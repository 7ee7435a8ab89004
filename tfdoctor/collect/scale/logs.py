"""Reads throughput from DeepGalaxy's lines and from Keras's progress output."""

import re
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import read_text, without_colour
from tfdoctor.base.wording import count
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.scaling import ScaleResult, ScaleRun, with_efficiency

MOST_MIB = 256
_LONGEST_LINE = 2000
_NUMBER = r"([0-9]{1,12}(?:\.[0-9]{1,12})?)"
# Open MPI's "[1,0]<stdout>:", horovodrun's "[0]<stdout>:", MPICH's "[0] " and srun's "0: ".
_RANK = re.compile(r"\[(?:[^\[\],]*,)?(\d+)\](?:<std\w+>:)?|^\s*(\d+): ")
_PERFORMANCE = re.compile(
    rf"epoch (\d{{1,9}}) takes .*?{_NUMBER} images/sec \(per worker\),"
    rf" +{_NUMBER} images/sec \(total\)"
)
_SETTING = re.compile(r"\b(num_workers|batch_size) *[=:] *([1-9][0-9]{0,8})\b")
_EPOCH = re.compile(r"\bepoch (\d{1,9})/\d+\s*$")
_EPOCH_END = re.compile(
    rf"(?<![\d/])([1-9]\d{{0,8}})/\1 .*?\b(\d{{1,9}})s\b(?:.*?{_NUMBER}(us|ms|s)/step|.* - \w+: )"
)
_TIME = re.compile(rf"{_NUMBER}(us|ms|s)/(step|epoch)")
_COARSE_FROM = 0.05
_SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}


@dataclass
class LoggedRun:
    settings: dict[str, int]
    is_keras: bool
    rates: dict[int, float] = field(default_factory=dict)  # By epoch: images/s in all, or steps/s.
    roundings: dict[int, float] = field(default_factory=dict)  # How far off each may be.


def read_runs(text: str) -> list[LoggedRun]:
    """Only the first rank that reports counts: the others say the same again."""
    runs: list[LoggedRun] = []
    settings: dict[str, int] = {}
    ranks: set[str] = set()
    speaker = epoch = None
    is_new = True
    for rank, line in _lines(text):
        ranks.add(rank)
        performance = _PERFORMANCE.search(line)
        start = _EPOCH.search(line)
        if not performance and (named := _SETTING.findall(line)):
            settings = settings if is_new else {}
            settings.update((name, int(value)) for name, value in named)
            is_new = True
        if performance or start:
            speaker = rank if speaker is None else speaker
        if rank != speaker:
            continue
        if found := performance or start:
            number = int(found[1])
            if is_new or number < max(runs[-1].rates, default=0):
                runs.append(LoggedRun(dict(settings), is_keras=not performance))
            epoch = number
            is_new = False
        if performance and float(performance[2]) > 0 < float(performance[3]):
            runs[-1].rates.setdefault(int(performance[1]), float(performance[3]))
            workers = max(1, round(float(performance[3]) / float(performance[2])))
            runs[-1].settings.setdefault("num_workers", workers)
        elif epoch is not None and runs[-1].is_keras and (timed := _steps_per_second(line)):
            runs[-1].rates.setdefault(epoch, timed[0])  # A later bar is that of `evaluate`.
            runs[-1].roundings.setdefault(epoch, timed[1])
    if len(runs) == 1 and len(ranks - {""}) > 1:
        runs[0].settings.setdefault("num_workers", len(ranks - {""}))
    return [run for run in runs if run.rates]


def _lines(text: str) -> Iterator[tuple[str, str]]:
    for whole in without_colour(text).split("\n"):
        prefix = _RANK.search(whole[:60])
        # A progress bar redraws itself within one line.
        for part in whole.replace("\b", "").lower().split("\r"):
            if "ep" in part or "_" in part or " - " in part:
                yield (prefix[1] or prefix[2]) if prefix else "", part[:_LONGEST_LINE]


def _steps_per_second(line: str) -> tuple[float, float] | None:
    """The rate, and the share by which it may be off, from the most exact of Keras's times."""
    found = None if "eta:" in line else _EPOCH_END.search(line)
    if found is None:
        return None
    steps = int(found[1])
    times = [(float(found[2]), "s", "epoch")]
    times += [(float(figure), unit, per) for figure, unit, per in _TIME.findall(line)]
    figure, unit, per = max(times, key=lambda time: time[0])
    if not figure:
        return None
    return (steps if per == "epoch" else 1) / (figure * _SECONDS[unit]), 0.5 / figure


def scale_from_logs(
    files: Sequence[Path], skipped: int, workers: Sequence[int], batch_size: int | None
) -> ScaleResult:
    logged = []
    for file in files:
        if not (found := read_runs(read_text(file, MOST_MIB, errors="replace"))):
            raise BadInput(
                f"{file} has no finished epoch in DeepGalaxy's or Keras's form, "
                "or none with a time above 0s."
            )
        logged += [(scrub(str(file)), run) for run in found]
    if workers and len(workers) != len(logged):
        raise BadInput(
            f"--workers gives {count(len(workers), 'number')}, "
            f"but the logs hold {count(len(logged), 'run')}."
        )
    sizes = workers or [run.settings.get("num_workers", 0) for _, run in logged]
    if len(logged) > 1 and not all(sizes):
        raise BadInput(
            "These logs do not say how many workers ran. "
            "Give one number for each run, as in --workers 1,2,4."
        )
    batches = [
        (batch_size or run.settings.get("batch_size")) if run.is_keras else 1 for _, run in logged
    ]
    if any(batches) and not all(batches):
        raise BadInput(
            "Keras's output does not give the batch size. Give each worker's with --batch-size."
        )
    runs, unknown = [], []
    for (name, run), size, batch in zip(logged, sizes, batches, strict=True):
        factor = (size or 1) * (batch or 1) if run.is_keras else 1
        first = min(run.rates) + skipped
        epochs = [epoch for epoch in run.rates if epoch >= first]
        if not epochs:
            why = f"it has no epoch after the first {skipped}"
            unknown.append(Unchecked(f"a run in {name}", why))
            continue
        rates = [run.rates[epoch] * factor for epoch in epochs]
        mean = round(statistics.fmean(rates), 2) or rates[0]
        runs.append(ScaleRun(size or 1, mean, min(rates), max(rates), name))
        if (rounding := max(run.roundings.get(epoch, 0) for epoch in epochs)) > _COARSE_FROM:
            why = f"Keras rounds its times, here by up to {rounding:.0%}"
            unknown.append(Unchecked(f"the exact speed in {name}", why))
    if not runs:
        raise BadInput(
            f"No run has more than {count(skipped, 'epoch')}, and those are left out. "
            "See --skip-epochs."
        )
    if not all(sizes):
        why = "the log does not say, so 1 was assumed; see --workers"
        unknown.append(Unchecked("the number of workers", why))
    runs = with_efficiency(runs)
    return ScaleResult(
        title=f"from logs, without the first {count(skipped, 'epoch')}",
        unit="images/s" if all(batches) else "batches/s",
        runs=tuple(runs),
        findings=(),
        unknown=tuple(unknown),
    )
