from pathlib import Path

import click

from tfdoctor.cli.output_options import output_options
from tfdoctor.cli.target_options import matrix_option, snapshot_option, target_options
from tfdoctor.commands.plan import run_plan
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.report.destination import Destination
from tfdoctor.report.repair import plan_screen, requirements_file


@click.command()
@click.argument("packages", nargs=-1, metavar="[PACKAGE]...")
@snapshot_option
@matrix_option
@target_options
@output_options
def plan(
    packages: tuple[str, ...],
    saved: Path | None,
    matrix: Matrix,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Choose the newest TensorFlow that works here with these packages.

    An --output that ends in .txt is a requirements file.

    \b
    Example:
      tfdoctor plan tensorflow-probability --output requirements.txt
    """
    destination = Destination(form, output, inputs=[saved] if saved else [])
    chosen = run_plan(packages, target, matrix, saved)
    if not chosen.requirements and destination.saves_text:
        destination = Destination(form, None)  # An empty file would replace a good one.
    destination.deliver(chosen, plan_screen(chosen), saved_text=requirements_file(chosen))
    return 0 if chosen.requirements else 1
