from pathlib import Path

import click

from tfdoctor.cli.options import PATH, OutputOptions, output_options
from tfdoctor.cli.target_options import matrix_option, quick_option, target_options
from tfdoctor.commands.snapshot import run_snapshot
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.report.check import snapshot_screen


@click.command()
@quick_option
@click.option(
    "--sysroot",
    type=PATH,
    metavar="DIR",
    help="Read proc/, sys/ and etc/ of a captured machine, and nothing from this one.",
)
@matrix_option
@target_options
@output_options
def snapshot(
    quick: bool, sysroot: Path | None, matrix: Matrix, target: TargetOptions, output: OutputOptions
) -> None:
    """Save the facts as JSON, for `check --snapshot` to judge anywhere.

    \b
    Example:
      tfdoctor snapshot --output node17.json
    """
    destination = output.destination()
    if sysroot is not None and target.is_named:
        raise click.UsageError("--sysroot is the target: leave out --python and --via.")
    facts = run_snapshot(target, matrix, quick, sysroot)
    destination.deliver(facts, snapshot_screen(facts), default_form="json")
