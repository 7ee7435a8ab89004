"""`scale`: measure how training scales, or read that from logs."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

from tfdoctor.base.errors import CannotExamine
from tfdoctor.collect.cluster.mpirun import Mpirun
from tfdoctor.collect.cluster.slurm import Slurm
from tfdoctor.collect.cluster.slurm_ranks import ranks_under
from tfdoctor.collect.probes.text import number
from tfdoctor.collect.scale.logs import scale_from_logs
from tfdoctor.collect.scale.training import Training
from tfdoctor.collect.target.locate import find_target
from tfdoctor.commands.launcher import LauncherOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.scale import judge_scaling
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.scaling import ScaleResult, Series
from tfdoctor.model.usable import usable_cpus
from tfdoctor.report.progress import ProgressDisplay

_RUN_SECONDS = 600
_MOST_LOCAL_WORKERS = 4  # Unless told: each is a TensorFlow in this machine's memory.


def read_scaling(
    logs: Sequence[Path], skipped_epochs: int, workers: Sequence[int], batch_size: int | None
) -> ScaleResult:
    result = scale_from_logs(logs, skipped_epochs, workers, batch_size)
    return judge_scaling(result, [Series(result.runs)], shipped_matrix())


def measure_scaling(
    workers: list[int],
    model: str,
    batch: int,
    strategy: str | None,
    launching: LauncherOptions,
    target: TargetOptions,
    wait_seconds: int,
) -> ScaleResult:
    launcher = launching.choose(may_be_local=True)
    snapshot = target.snapshot(shipped_matrix(), quick=True)
    environment = snapshot.environment
    cpus = usable_cpus(snapshot)
    if environment.tensorflow.location is None:
        raise CannotExamine(
            f"{environment.python.executable} has no TensorFlow. See `tfdoctor check`."
        )
    gpus = snapshot.selected_gpus() if known_or(snapshot.machine.gpus, ()) else ()
    tasks = number(os.environ.get("SLURM_NTASKS") or os.environ.get("SLURM_JOB_NUM_NODES"))
    if isinstance(launcher, Slurm) and launcher.job:
        tasks = sum(node.gpus for node in launcher.share.nodes) or tasks
    usual = tasks if launcher and tasks else len(gpus) or min(cpus, _MOST_LOCAL_WORKERS)
    most = max(workers, default=usual)
    doublings = {1 << power for power in range(most.bit_length())}
    counts = sorted(set(workers) if len(workers) > 1 else {*doublings, most})
    strategies = [strategy] if strategy else ["mirrored", "nccl"]
    if strategy is None and "horovod" in environment.versions:
        strategies.append("horovod")
    python = [*find_target(target.python, target.via).via, environment.python.executable]
    # On one machine every run's workers get the same share, or one worker would have it all.
    is_one_machine = launcher is None or (
        isinstance(launcher, Mpirun) and not launcher.hostfile and not snapshot.allocation.job
    )
    threads = max(1, cpus // most) if is_one_machine else None
    limit = target.timeout or _RUN_SECONDS
    minutes = math.ceil(limit / 60) + 1
    starter = ranks_under(launcher, most, minutes) if isinstance(launcher, Slurm) else launcher
    training = Training(starter, python, model, batch, threads, limit, wait_seconds)
    with ProgressDisplay() as progress:
        result, all_series = training.measure(counts, strategies, progress.advance)
    return judge_scaling(result, all_series, shipped_matrix())
