import os
import re
from pathlib import Path

import click

from tfdoctor.base.errors import CannotExamine
from tfdoctor.cli.launcher_options import LauncherOptions, launcher_options
from tfdoctor.cli.output_options import PATH, html_option, output_options
from tfdoctor.cli.target_options import target_options
from tfdoctor.collect.cluster.launchers import Mpirun
from tfdoctor.collect.probes.text import number
from tfdoctor.collect.scale.logs import scale_from_logs
from tfdoctor.collect.scale.training import MODELS, STRATEGIES, Training
from tfdoctor.collect.target.locate import find_target
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.model.scaling import ScaleResult
from tfdoctor.model.usable import usable_cpus
from tfdoctor.report.destination import Destination
from tfdoctor.report.pages import scale_page
from tfdoctor.report.progress import ProgressDisplay
from tfdoctor.report.scale import scale_screen

_RUN_SECONDS = 600
_MOST_LOCAL_WORKERS = 4  # Unless told: each is a TensorFlow in this machine's memory.


def _parse_workers(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    words = [] if text is None else text.split(",")
    if not all(re.fullmatch(r"\s*[1-9][0-9]{0,4}\s*", word) for word in words):
        raise click.BadParameter(f"{text!r} is not a number, or numbers such as 1,2,4.")
    return list(map(int, words))


@click.command()
@click.option(
    "--log",
    multiple=True,
    type=PATH,
    metavar="FILE...",
    help="Read these logs, and train nothing.",
)
@click.argument("more_logs", nargs=-1, type=PATH, metavar="")
@click.option(
    "--skip-epochs",
    default=2,
    type=click.IntRange(0),
    show_default=True,
    help="A log's warm-up epochs.",
)
@click.option(
    "--workers",
    metavar="N",
    callback=_parse_workers,
    help="Train on 1, 2, 4, ... N workers, or on a list such as 1,3,6. With --log, each run's.",
)
@click.option(
    "--model", default="small", type=click.Choice(MODELS, case_sensitive=False), show_default=True
)
@click.option(
    "--batch-size",
    type=click.IntRange(1, 1 << 20),
    help="For each worker. Default: 32, or 4 for EfficientNet.",
)
@click.option(
    "--strategy",
    type=click.Choice(list(STRATEGIES), case_sensitive=False),
    help="Default: mirrored, and also horovod where it is installed.",
)
@launcher_options("local", "slurm", "mpirun")
@target_options
@output_options
@html_option
def scale(
    log: tuple[Path, ...],
    more_logs: tuple[Path, ...],
    skip_epochs: int,
    workers: list[int],
    model: str,
    batch_size: int | None,
    strategy: str | None,
    launching: LauncherOptions,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
    html: Path | None,
) -> int:
    """Measure how data-parallel training scales over workers, or read that from logs.

    \b
    Example:
      tfdoctor scale --workers 8 --model efficientnet-b0
      tfdoctor scale --log 1-node.txt 2-nodes.txt 4-nodes.txt
    """
    if more_logs and not log:
        raise click.UsageError(f"To read {more_logs[0]} as a log, put --log before it.")
    destination = Destination(form, output, inputs=[*log, *more_logs], html=html)
    if log:
        result = scale_from_logs([*log, *more_logs], skip_epochs, workers, batch_size)
    else:
        batch = batch_size or (32 if model == "small" else 4)
        result = _train(workers, model, batch, strategy, launching, target)
    destination.deliver(result, scale_screen(result))
    destination.deliver_page(lambda: scale_page(result))
    return int(reaches(result.findings, Severity.ERROR))


def _train(
    workers: list[int],
    model: str,
    batch: int,
    strategy: str | None,
    launching: LauncherOptions,
    target: TargetOptions,
) -> ScaleResult:
    launcher = launching.choose(may_be_local=True)
    snapshot = target.snapshot(shipped_matrix(), quick=True)
    environment, cpus = snapshot.environment, usable_cpus(snapshot)
    if environment.tensorflow.location is None:
        raise CannotExamine(
            f"{environment.python.executable} has no TensorFlow. See `tfdoctor check`."
        )
    gpus = snapshot.selected_gpus() if known_or(snapshot.machine.gpus, ()) else ()
    tasks = number(os.environ.get("SLURM_NTASKS") or os.environ.get("SLURM_JOB_NUM_NODES"))
    usual = tasks if launcher and tasks else len(gpus) or min(cpus, _MOST_LOCAL_WORKERS)
    most = max(workers, default=usual)
    doublings = {1 << power for power in range(most.bit_length())}
    counts = sorted(set(workers) if len(workers) > 1 else {*doublings, most})
    has_horovod = any(one.name == "horovod" for one in known_or(environment.packages, ()))
    strategies = [strategy] if strategy else ["mirrored", *["horovod"] * has_horovod]
    python = [*find_target(target.python, target.via).via, environment.python.executable]
    # On one machine every run's workers get the same share, or one worker would have it all.
    is_one_machine = launcher is None or (
        isinstance(launcher, Mpirun) and not launcher.hostfile and not snapshot.allocation.job
    )
    threads = max(1, cpus // most) if is_one_machine else None
    training = Training(launcher, python, model, batch, threads, target.timeout or _RUN_SECONDS)
    with ProgressDisplay() as progress:
        return training.measure(counts, strategies, progress.advance)
