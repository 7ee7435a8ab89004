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
@click.option(
    "--module",
    "modules_of_the_site",
    multiple=True,
    metavar="PATTERN",
    help="Check each matching module of Lmod or Environment Modules, such as 'TensorFlow/*'.",
)
@matrix_option
@gate_options
@target_options
@output_options
def check(
    program: Program,
    quick: bool,
    hardware: tuple[Path, ...],
    modules_of_the_site: tuple[str, ...],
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
    if modules_of_the_site:
        from tfdoctor.commands.site_modules import check_modules  # Few checks need these.
        from tfdoctor.report.site_modules import modules_screen

        each = check_modules(modules_of_the_site, target, matrix, gating, quick, hardware, program)
        destination.deliver(each, modules_screen(each, gating.fail_on), fail_on=gating.fail_on)
        return gating.exit_code(each.findings)
    report = run_check(target, matrix, gating, quick=quick, hardware=hardware, program=program)
    destination.deliver(report, check_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)
