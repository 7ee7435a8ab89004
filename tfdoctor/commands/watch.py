"""`watch`. The command starts before most of the doctor has loaded, so that it loses no time."""

import contextlib
import os
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from tfdoctor.base.errors import DoctorError
from tfdoctor.collect.probes.shell import shell_in_use
from tfdoctor.collect.saved_files import load_trace
from tfdoctor.collect.watch.job import Job
from tfdoctor.collect.watch.placement import file_of_rank, read_rank
from tfdoctor.collect.watch.totals import SamplerFolder
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.findings import Finding
from tfdoctor.model.trace import Trace
from tfdoctor.report.stderr import complain, tell


def watch_command(
    command: Sequence[str], duration: int | None, ops: bool, deliver: Callable[[Trace], None]
) -> int:
    """The command's own exit code, once it has ended. The trace may be delivered before that."""
    with contextlib.ExitStack() as cleanup:
        samplers = None
        try:
            samplers = cleanup.enter_context(contextlib.closing(SamplerFolder(ops)))
        except OSError as error:
            complain(f"No temporary folder, so it is watched from outside only: {error.strerror}.")
        job = Job(command, samplers.variables() if samplers else os.environ)
        try:
            job.follow()
            deliver(judged(_recorded(job, command, samplers, duration)))
        except Exception as error:  # Nothing that goes wrong here may touch the job.
            complain(str(error) if isinstance(error, DoctorError) else f"No report: {error!r}.")
    return job.exit_as_it_did()


def own_file(file: Path | None) -> Path | None:
    """Under a launcher, each rank writes a file of its own."""
    return file_of_rank(file, read_rank(os.environ))


def judge_saved_traces(files: Sequence[Path]) -> Trace:
    from tfdoctor.diagnose.watch.joining import joined

    traces = {str(file): judged(load_trace(file)) for file in files}
    return judged(joined(traces)) if len(traces) > 1 else next(iter(traces.values()))


class StallNotices:
    """Says that the job hangs while it still does, and takes that back if it goes on."""

    def __init__(self) -> None:
        self._has_told = False

    def __call__(self, so_far: Trace | None) -> None:
        from tfdoctor.diagnose.watch.stall import stalled
        from tfdoctor.report.watch import notice_lines

        if so_far is None:
            if self._has_told:
                tell("tfdoctor watch: The job has moved on from there.")
            self._has_told = False
            return
        for finding in judged(so_far).findings:
            if finding.rule == stalled.id:
                self._has_told = True
                for line in notice_lines(finding, so_far.rank):
                    tell(line)


def _recorded(
    job: Job, command: Sequence[str], samplers: SamplerFolder | None, duration: int | None
) -> Trace:
    from tfdoctor.collect.watch.recording import Recorder

    recorder = Recorder(job.pid, job.started, command, samplers, lambda: job.signalled_at)
    # While the job starts up on one core, and not once it has ended.
    shipped_matrix()
    if job.stderr_start is not None:
        _known_messages("Traceback")
    recorder.follow(job.has_ended, duration, StallNotices())
    trace = recorder.trace(job.exit_status)
    return with_known_messages(trace, job.printed() or trace.error)


def with_known_messages(trace: Trace, text: str | None) -> Trace:
    return replace(trace, messages=_known_messages(text)) if text else trace


def _known_messages(text: str) -> tuple[Finding, ...]:
    from tfdoctor.diagnose.explain.explanation import findings_in

    return findings_in(text, shipped_matrix(), shell_in_use())


def judged(trace: Trace) -> Trace:
    from tfdoctor.diagnose.watch.verdict import judge_trace

    return judge_trace(trace, shipped_matrix())
