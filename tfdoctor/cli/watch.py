"""The command starts before most of the doctor has loaded, so that watching adds no time."""

import contextlib
import os
from pathlib import Path

import click

from tfdoctor.base.errors import DoctorError
from tfdoctor.cli.output_options import PATH, html_option, output_options
from tfdoctor.collect.saved_files import load_trace
from tfdoctor.collect.watch.job import Job
from tfdoctor.collect.watch.totals import SamplerFolder
from tfdoctor.model.trace import Trace
from tfdoctor.report.destination import Destination, complain


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="-- CMD...")
@click.option(
    "--duration",
    type=click.IntRange(1),
    metavar="SECONDS",
    help="Report after this long, and let the command run on unwatched.",
)
@click.option(
    "--trace",
    "saved",
    type=PATH,
    metavar="FILE",
    help="Judge a trace that --output saved, and run nothing.",
)
@output_options
@html_option
def watch(
    command: tuple[str, ...],
    duration: int | None,
    saved: Path | None,
    form: str | None,
    output: Path | None,
    html: Path | None,
) -> int:
    """Run a script unchanged, and say where it loses time. The report goes to stderr.

    \b
    Example:
      tfdoctor watch --html run.html -- python train.py
    """
    if bool(command) == bool(saved):
        raise click.UsageError("Give either a command, as in `-- python train.py`, or --trace.")
    if saved:
        _report(load_trace(saved), Destination(form, output, [saved], html))
        return 0
    destination = Destination(form, output, list(map(Path, command)), html, to_stderr=True)
    with contextlib.ExitStack() as cleanup:
        samplers = None
        try:
            samplers = cleanup.enter_context(contextlib.closing(SamplerFolder()))
        except OSError as error:
            complain(f"No temporary folder, so it is watched from outside only: {error.strerror}.")
        job = Job(command, samplers.variables() if samplers else os.environ)
        try:
            _watch(job, command, samplers, duration, destination)
        except Exception as error:  # Nothing that goes wrong here may touch the job.
            with contextlib.suppress(OSError):
                complain(str(error) if isinstance(error, DoctorError) else f"No report: {error!r}.")
    return job.exit_as_it_did()


def _watch(
    job: Job,
    command: tuple[str, ...],
    samplers: SamplerFolder | None,
    duration: int | None,
    destination: Destination,
) -> None:
    from tfdoctor.collect.watch.recording import record

    _report(record(job, command, samplers, duration), destination)


def _report(trace: Trace, destination: Destination) -> None:
    from tfdoctor.diagnose.watch.verdict import judge
    from tfdoctor.report.watch import watch_screen

    trace = judge(trace)
    destination.deliver(trace, watch_screen(trace), fail_on="warning")
    destination.deliver_page(lambda: _page(trace))


def _page(trace: Trace) -> str:
    from tfdoctor.report.pages import watch_page

    return watch_page(trace)
