import click

from tfdoctor.base.errors import INTERRUPTED, BadInput
from tfdoctor.cli.options import OutputOptions, html_option, output_options
from tfdoctor.cli.target_options import target_options
from tfdoctor.commands.bench import run_bench
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.workloads import CHOICES, chosen_workloads
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.report.bench import bench_screen
from tfdoctor.report.pages import bench_page


def _parse_workloads(_: click.Context, __: click.Parameter, text: str | None) -> list[str] | None:
    try:
        return None if text is None else chosen_workloads(text)
    except BadInput as error:
        raise click.BadParameter(str(error)) from None


@click.command()
@click.option("--quick", is_flag=True, help="Matrix products and HMC at one size: about 15 s.")
@click.option("--full", is_flag=True, help="More sizes, modes and repeats: ten minutes or more.")
@click.option(
    "--only",
    metavar="WORKLOADS",
    callback=_parse_workloads,
    help=f"Time only these, separated by commas: {', '.join(CHOICES)}.",
)
@target_options
@output_options
@html_option
def bench(
    quick: bool, full: bool, only: list[str] | None, target: TargetOptions, output: OutputOptions
) -> int:
    """Measure this machine, and advise on device, mode, threads, precision and a rebuild.

    \b
    Example:
      tfdoctor bench --output laptop.json --html laptop.html
    """
    if quick and full:
        raise click.UsageError("Give --quick or --full, not both.")
    destination = output.destination()
    result = run_bench(target, quick=quick, full=full, only=only)
    destination.deliver(result, bench_screen(result), page=lambda: bench_page(result))
    return INTERRUPTED if result.was_interrupted else int(reaches(result.findings, Severity.ERROR))
