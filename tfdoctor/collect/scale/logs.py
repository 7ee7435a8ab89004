"""Throughput from training logs. What a log does not show is asked for, or said to be assumed."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.wording import count
from tfdoctor.collect.log_file import open_log
from tfdoctor.collect.scale.runs import LoggedRun, read_runs
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.scaling import ScaleResult, ScaleRun, with_efficiency

_COARSE_FROM = 0.05
_WORKERS = "the number of workers"


def scale_from_logs(
    files: Sequence[Path], skipped: int, workers: Sequence[int], batch_size: int | None
) -> ScaleResult:
    named = [entry for file in files for entry in _runs_in(file, skipped)]
    logged = [run for _, run in named]
    sizes, unknown = _numbers_of_workers(logged, workers)
    batches = [
        (batch_size or run.settings.get("batch_size")) if run.is_keras else 1 for run in logged
    ]
    if any(batches) and not all(batches):
        raise BadInput(
            "Keras's output does not give the batch size. Give each worker's with --batch-size."
        )
    runs = []
    for (name, run), size, batch in zip(named, sizes, batches, strict=True):
        if not run.epochs:
            why = f"it has no epoch after the first {skipped}"
            unknown.append(Unchecked(f"a run in {name}", why))
            continue
        factor = size * (batch or 1) if run.is_keras or run.is_per_worker else 1
        mean = run.sum_of_rates / run.epochs * factor
        runs.append(
            ScaleRun(size, round(mean, 2) or mean, run.lowest * factor, run.highest * factor, name)
        )
        if run.rounding > _COARSE_FROM:
            why = f"Keras rounds its times, here by up to {run.rounding:.0%}"
            unknown.append(Unchecked(f"the exact speed in {name}", why))
        if run.is_keras and batch and run.other_batch_size and not batch_size:
            why = f"{batch} was taken, but it also names {run.other_batch_size}; see --batch-size"
            unknown.append(Unchecked(f"the batch size in {name}", why))
    if not runs:
        raise BadInput(
            f"No run has more than {count(skipped, 'epoch')}, and those are left out. "
            "See --skip-epochs."
        )
    are_benchmarks = all(run.is_a_benchmark for run in logged)
    warm_up = "their warm-up" if are_benchmarks else f"the first {count(skipped, 'epoch')}"
    return ScaleResult(
        title=f"from logs, without {warm_up}",
        unit="images/s" if all(batches) else "batches/s",
        runs=tuple(with_efficiency(runs)),
        findings=(),
        unknown=tuple(dict.fromkeys(unknown)),
    )


def _runs_in(file: Path, skipped: int) -> Iterator[tuple[str, LoggedRun]]:
    with open_log(None if file == Path("-") else str(file)) as log:
        runs = read_runs(log.pieces, skipped)
    if not runs:
        raise BadInput(
            f"{log.name} has no finished epoch in DeepGalaxy's or Keras's form, "
            "or none with a time above 0s. Nor is it from Horovod's benchmark or tf_cnn_benchmarks."
        )
    return ((log.name, run) for run in runs)


def _numbers_of_workers(
    runs: Sequence[LoggedRun], given: Sequence[int]
) -> tuple[list[int], list[Unchecked]]:
    if given:
        if len(given) != len(runs):
            raise BadInput(
                f"--workers gives {count(len(given), 'number')}, "
                f"but the logs hold {count(len(runs), 'run')}."
            )
        return list(given), []
    shown = [run.workers or _borne_out(run.settings) for run in runs]
    if all(shown):
        return shown, []
    if len(runs) == 1:
        why = "the log does not say, so 1 was assumed; see --workers"
        if named := runs[0].settings.get("num_workers"):
            why = f"num_workers={named} may be a data loader's, so 1 was assumed; see --workers"
        return [1], [Unchecked(_WORKERS, why)]
    sizes = [
        own or run.settings.get("num_workers", 0) for own, run in zip(shown, runs, strict=True)
    ]
    if not all(sizes) or len(set(sizes)) == 1:
        raise BadInput(
            "These logs do not say how many workers ran. "
            "Give one number for each run, as in --workers 1,2,4."
        )
    why = "it was taken from num_workers, which may be a data loader's; see --workers"
    return sizes, [Unchecked(_WORKERS, why)]


def _borne_out(settings: dict[str, int]) -> int:
    """num_workers, if the global batch shows that they are the training's. Otherwise 0."""
    workers = settings.get("num_workers", 0)
    is_so = settings.get("global_batch_size") == workers * settings.get("batch_size", 0)
    return workers if is_so else 0
