import click

from tfdoctor.cli.options import OutputOptions, output_options
from tfdoctor.cli.target_options import matrix_option, snapshot_option, target_options
from tfdoctor.commands.plan import run_plan
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.report.destination import Destination
from tfdoctor.report.repair import plan_screen, requirements_file
from tfdoctor.report.stderr import tell


@click.command()
@click.argument("packages", nargs=-1, metavar="[PACKAGE]...")
@snapshot_option
@matrix_option
@target_options
@output_options
def plan(
    packages: tuple[str, ...], matrix: Matrix, target: TargetOptions, output: OutputOptions
) -> int:
    """Choose the newest TensorFlow that works here with these packages.

    An --output that ends in .txt is a requirements file.

    \b
    Example:
      tfdoctor plan tensorflow-probability --output requirements.txt
    """
    destination = output.destination()
    chosen = run_plan(packages, target, matrix)
    text = requirements_file(chosen)
    if not chosen.requirements and destination.saved_form == "text":
        destination = Destination(output.form, None)  # An empty file would replace a good one.
    if copy := destination.keep_a_copy(unless_it_holds=text):
        tell(f"The earlier {output.file} is kept as {copy}.")
    destination.deliver(chosen, plan_screen(chosen), saved_text=text)
    return 0 if chosen.requirements else 1
