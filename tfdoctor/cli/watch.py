"""The command starts before most of the doctor has loaded, so that watching adds no time."""

from pathlib import Path

import click

from tfdoctor.cli.options import OutputOptions, file_option, html_option, output_options
from tfdoctor.commands.watch import judge_saved_trace, watch_command
from tfdoctor.model.trace import Trace
from tfdoctor.report.destination import Destination


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="-- CMD...")
@click.option(
    "--duration",
    type=click.IntRange(1),
    metavar="SECONDS",
    help="Report after this long, and let the command run on unwatched.",
)
@file_option("--trace", "saved", help="Judge a trace that --output saved, and run nothing.")
@output_options
@html_option
def watch(
    command: tuple[str, ...], duration: int | None, saved: Path | None, output: OutputOptions
) -> int:
    """Run a script unchanged, and say where it loses time. The report goes to stderr.

    \b
    Example:
      tfdoctor watch --html run.html -- python train.py
    """
    if bool(command) == bool(saved):
        raise click.UsageError("Give either a command, as in `-- python train.py`, or --trace.")
    if saved:
        _report(judge_saved_trace(saved), output.destination())
        return 0
    destination = output.destination(to_stderr=True)
    return watch_command(command, duration, lambda trace: _report(trace, destination))


def _report(trace: Trace, destination: Destination) -> None:
    from tfdoctor.report.watch import watch_screen

    destination.deliver(trace, watch_screen(trace), fail_on="warning", page=lambda: _page(trace))


def _page(trace: Trace) -> str:
    from tfdoctor.report.pages import watch_page

    return watch_page(trace)
