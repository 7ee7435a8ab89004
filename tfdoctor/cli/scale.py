import re
from pathlib import Path

import click

from tfdoctor.cli import options
from tfdoctor.cli.launcher_options import launcher_options
from tfdoctor.cli.options import OutputOptions
from tfdoctor.cli.target_options import target_options
from tfdoctor.commands.launcher import LauncherOptions
from tfdoctor.commands.scale import measure_scaling, read_scaling
from tfdoctor.commands.target import TargetOptions
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.model.scaling import MODELS, STRATEGIES
from tfdoctor.report.pages import scale_page
from tfdoctor.report.scale import scale_screen


def _parse_workers(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    words = [] if text is None else text.split(",")
    if not all(re.fullmatch(r"\s*[1-9][0-9]{0,4}\s*", word) for word in words):
        raise click.BadParameter(f"{text!r} is not a number, or numbers such as 1,2,4.")
    return list(map(int, words))


@click.command()
@options.file_option(
    "--log", multiple=True, metavar="FILE...", help="Read these logs, and train nothing."
)
@click.argument("more_logs", nargs=-1, type=options.PATH, metavar="")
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
    help="Train on 1, 2, 4, ... N workers, or on a list such as 1,3,6. With --log, "
    "give the number of workers of each run.",
)
@click.option("--model", default="small", type=options.choice(MODELS), show_default=True)
@click.option(
    "--batch-size",
    type=click.IntRange(1, 1 << 20),
    help="For each worker. Default: 32, or 4 for EfficientNet.",
)
@click.option(
    "--strategy",
    type=options.choice(list(STRATEGIES)),
    help="Default: mirrored, also nccl on GPUs, and horovod where it is installed.",
)
@click.option(
    "--wait",
    default=3600,
    type=click.IntRange(1, 604_800),
    metavar="SECONDS",
    show_default=True,
    help="How long each run may wait in Slurm's queue.",
)
@launcher_options("local", "slurm", "mpirun")
@target_options
@options.output_options
@options.html_option
def scale(
    log: tuple[Path, ...],
    more_logs: tuple[Path, ...],
    skip_epochs: int,
    workers: list[int],
    model: str,
    batch_size: int | None,
    strategy: str | None,
    wait: int,
    launching: LauncherOptions,
    target: TargetOptions,
    output: OutputOptions,
) -> int:
    """Measure how data-parallel training scales over workers, or read that from logs.

    \b
    Example:
      tfdoctor scale --workers 8 --model efficientnet-b0
      tfdoctor scale --log 1-node.txt 2-nodes.txt 4-nodes.txt
    """
    if more_logs and not log:
        raise click.UsageError(f"To read {more_logs[0]} as a log, put --log before it.")
    destination = output.destination(*launching.files)
    if log:
        result = read_scaling([*log, *more_logs], skip_epochs, workers, batch_size)
    else:
        batch = batch_size or (32 if model == "small" else 4)
        result = measure_scaling(workers, model, batch, strategy, launching, target, wait)
    destination.deliver(result, scale_screen(result), page=lambda: scale_page(result))
    return int(reaches(result.findings, Severity.ERROR))
