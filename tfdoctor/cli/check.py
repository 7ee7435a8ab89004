from pathlib import Path

import click

from tfdoctor.cli.gate_options import gate_options
from tfdoctor.cli.options import OutputOptions, file_option, output_options
from tfdoctor.cli.program_options import program_options
from tfdoctor.cli.target_options import matrix_option, quick_option, snapshot_option, target_options
from tfdoctor.commands.check import run_check
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.program import Program
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.report.check import check_screen


@click.command(context_settings={"allow_interspersed_args": False})
@program_options
@quick_option
@snapshot_option
@file_option(
    "--hardware",
    multiple=True,
    help="Also judge the target on the machine in this snapshot. Repeatable.",
)
@matrix_option
@gate_options
@target_options
@output_options
def check(
    program: Program,
    quick: bool,
    hardware: tuple[Path, ...],
    matrix: Matrix,
    gating: GateOptions,
    target: TargetOptions,
    output: OutputOptions,
) -> int:
    """Diagnose a TensorFlow install and the machine under it.

    With a command, also run that once, and diagnose its failure.

    \b
    Example:
      tfdoctor check -- python train.py
    """
    destination = output.destination(*gating.files)
    report = run_check(target, matrix, gating, quick=quick, hardware=hardware, program=program)
    destination.deliver(report, check_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)
