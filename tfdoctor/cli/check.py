from pathlib import Path

import click

from tfdoctor.cli.gate_options import gate_options
from tfdoctor.cli.output_options import PATH, output_options
from tfdoctor.cli.target_options import matrix_option, quick_option, snapshot_option, target_options
from tfdoctor.commands.check import run_check
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.report.check import check_screen
from tfdoctor.report.destination import Destination


@click.command()
@quick_option
@snapshot_option
@click.option(
    "--hardware",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Also judge the target on the machine in this snapshot. Repeatable.",
)
@matrix_option
@gate_options
@target_options
@output_options
def check(
    quick: bool,
    saved: Path | None,
    hardware: tuple[Path, ...],
    matrix: Matrix,
    gating: GateOptions,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Diagnose a TensorFlow install and the machine under it.

    \b
    Example:
      tfdoctor check --python ~/envs/bayes
    """
    destination = Destination(
        form, output, inputs=[*filter(None, [saved]), *hardware, *gating.files]
    )
    report = run_check(target, matrix, gating, quick=quick, saved=saved, hardware=hardware)
    destination.deliver(report, check_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)
