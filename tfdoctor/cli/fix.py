import click

from tfdoctor.cli.options import OutputOptions, output_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.fix import Fixer
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.report.repair import repair_screen


@click.command()
@click.option("--yes", is_flag=True, help="Apply the fixes without asking.")
@matrix_option
@target_options
@output_options
def fix(yes: bool, matrix: Matrix, target: TargetOptions, output: OutputOptions) -> int:
    """Repair an environment with its own installer, and undo that unless it helped.

    \b
    Example:
      tfdoctor fix --python ~/envs/bayes
    """
    destination = output.destination()
    repair = Fixer(target, matrix, always_agrees=yes).run()
    destination.deliver(repair, repair_screen(repair))
    return int(reaches(repair.findings, Severity.ERROR))
