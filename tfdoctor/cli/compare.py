from pathlib import Path

import click

from tfdoctor.cli.options import PATH, OutputOptions, html_option, output_options
from tfdoctor.commands.compare import run_compare
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.report.bench import comparison_screen
from tfdoctor.report.pages import comparison_page

_MOST_RUNS = 26  # The screen names them A to Z.


def _parse_percent(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    try:
        percent = None if text is None else float(text.strip().removesuffix("%"))
    except ValueError:
        percent = -1
    if percent is not None and not 0 <= percent < 100:  # NaN too.
        raise click.BadParameter(f"{text!r} is not a percentage from 0 to under 100.")
    return percent


@click.command()
@click.argument("files", nargs=-1, type=PATH, metavar="A B...")
@click.option(
    "--fail-if-slower",
    metavar="PERCENT",
    callback=_parse_percent,
    help="Exit with 1 if a later run is more than PERCENT slower than the first, or "
    "if that cannot be verified.",
)
@output_options
@html_option
def compare(files: tuple[Path, ...], fail_if_slower: float | None, output: OutputOptions) -> int:
    """Set saved bench runs or snapshots against the first, and say why they differ.

    \b
    Example:
      tfdoctor compare laptop.json cluster.json
    """
    if not 2 <= len(files) <= _MOST_RUNS:
        raise click.UsageError(f"Give 2 to {_MOST_RUNS} files saved by `bench` or `snapshot`.")
    destination = output.destination()
    comparison = run_compare(files, fail_if_slower)
    destination.deliver(
        comparison, comparison_screen(comparison), page=lambda: comparison_page(comparison)
    )
    return int(reaches(comparison.findings, Severity.ERROR))
