"""The command starts before most of the doctor has loaded, so that watching adds no time."""

from dataclasses import replace
from pathlib import Path

import click

from tfdoctor.cli.options import OutputOptions, file_option, html_option, output_options
from tfdoctor.commands.watch import judge_saved_traces, own_file, watch_command
from tfdoctor.model.trace import Trace
from tfdoctor.report.destination import Destination


class _Command(click.Command):
    def parse_args(self, context: click.Context, arguments: list[str]) -> list[str]:
        """`--trace a b` stands for `--trace a --trace b`, which click has no form for."""
        valued = (own for own in self.params if not getattr(own, "is_flag", False))
        takes_a_value = {name for own in valued for name in own.opts}
        rest, spelled_out, option = list(arguments), [], ""
        while rest and rest[0] != "--" and (rest[0].startswith("-") or option == "--trace"):
            if not rest[0].startswith("-"):
                rest.insert(0, option)
            option = rest[0].partition("=")[0]
            length = 2 if rest[0] in takes_a_value else 1
            spelled_out += rest[:length]
            del rest[:length]
        return super().parse_args(context, spelled_out + rest)


@click.command(cls=_Command, context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="-- CMD...")
@click.option("--ops", is_flag=True, help="Also time its ops, with TensorFlow's own profiler.")
@click.option(
    "--duration",
    type=click.IntRange(1),
    metavar="SECONDS",
    help="Report after this long, and let the command run on unwatched.",
)
@file_option(
    "--trace",
    "saved",
    multiple=True,
    metavar="FILE...",
    help="Judge a trace that --output saved, or those of a job's ranks, and run nothing.",
)
@output_options
@html_option
def watch(
    command: tuple[str, ...],
    ops: bool,
    duration: int | None,
    saved: tuple[Path, ...],
    output: OutputOptions,
) -> int:
    """Run a script unchanged, and say where it loses time. The report goes to stderr.

    Under srun or mpirun, each rank adds its number to the names of --output and --html.

    \b
    Example:
      tfdoctor watch --ops --html run.html -- python train.py
    """
    if bool(command) == bool(saved):
        raise click.UsageError("Give either a command, as in `-- python train.py`, or --trace.")
    if saved and ops:
        raise click.UsageError("--ops needs a command. A trace that has ops shows them by itself.")
    if saved:
        _report(judge_saved_traces(saved), output.destination())
        return 0
    output = replace(output, file=own_file(output.file), html=own_file(output.html))
    destination = output.destination(to_stderr=True)
    return watch_command(command, duration, ops, lambda trace: _report(trace, destination))


def _report(trace: Trace, destination: Destination) -> None:
    from tfdoctor.report.watch import watch_screen

    destination.deliver(trace, watch_screen(trace), fail_on="warning", page=lambda: _page(trace))


def _page(trace: Trace) -> str:
    from tfdoctor.report.pages import watch_page

    return watch_page(trace)
