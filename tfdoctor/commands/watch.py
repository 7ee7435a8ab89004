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
from tfdoctor.collect.watch.totals import SamplerFolder
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.findings import Finding
from tfdoctor.model.trace import Trace
from tfdoctor.report.stderr import complain


def watch_command(
    command: Sequence[str], duration: int | None, deliver: Callable[[Trace], None]
) -> int:
    """The command's own exit code, once it has ended. The trace may be delivered before that."""
    with contextlib.ExitStack() as cleanup:
        samplers = None
        try:
            samplers = cleanup.enter_context(contextlib.closing(SamplerFolder()))
        except OSError as error:
            complain(f"No temporary folder, so it is watched from outside only: {error.strerror}.")
        job = Job(command, samplers.variables() if samplers else os.environ)
        try:
            job.follow()
            deliver(_judged(_recorded(job, command, samplers, duration)))
        except Exception as error:  # Nothing that goes wrong here may touch the job.
            complain(str(error) if isinstance(error, DoctorError) else f"No report: {error!r}.")
    return job.exit_as_it_did()


def judge_saved_trace(file: Path) -> Trace:
    return _judged(load_trace(file))


def _recorded(
    job: Job, command: Sequence[str], samplers: SamplerFolder | None, duration: int | None
) -> Trace:
    from tfdoctor.collect.watch.recording import record

    def load_knowledge() -> None:
        """While the job starts up on one core, and not once it has ended."""
        shipped_matrix()
        if job.stderr_start is not None:
            _known_messages("Traceback")

    trace = record(job, command, samplers, duration, load_knowledge)
    if text := job.printed() or trace.error:
        return replace(trace, messages=_known_messages(text))
    return trace


def _known_messages(text: str) -> tuple[Finding, ...]:
    from tfdoctor.diagnose.explain.explanation import findings_in

    return findings_in(text, shipped_matrix(), shell_in_use())


def _judged(trace: Trace) -> Trace:
    from tfdoctor.diagnose.watch.verdict import judge_trace

    return judge_trace(trace, shipped_matrix())
