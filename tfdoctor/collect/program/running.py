"""One run of the user's command, within a time limit."""

import contextlib
import linecache
import os
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from tfdoctor.base.errors import CannotStart
from tfdoctor.base.privacy import scrub, scrub_command
from tfdoctor.base.signals import signals_ignored
from tfdoctor.base.wording import quote
from tfdoctor.collect.program.hidden import hidden_ending, hidden_errors
from tfdoctor.collect.program.output import Remarks, failure_in
from tfdoctor.collect.program.witness import Redirection, Report, Witness
from tfdoctor.collect.target.child import Child
from tfdoctor.model.live import Failure
from tfdoctor.model.program import Ending, Frame, ProgramRun

_POLL_SECONDS = 0.25
_COMPUTING_FROM = 0.1  # Of one core. A job that feeds a GPU uses more.
_IDLE_BELOW = 0.02
_LAST_SHARE = 0.25  # The part of a run by which it is judged to be still computing.
_MOST_FRAMES = 200


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    limit: float
    variables: Mapping[str, str]
    folder: str | None = None
    redirection: Redirection = field(default_factory=Redirection)
    idle_limit: float | None = None  # It is ended early after so many seconds without work.


class _CpuUse:
    """Of a process and all that it starts."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._start = time.monotonic()
        self._by_process: dict[int, float] = {}
        self._readings = [(0.0, 0.0)]  # Seconds since the start, and CPU seconds until then.

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def seconds(self) -> float:
        return self._readings[-1][1]

    def read(self) -> None:
        with contextlib.suppress(psutil.Error):
            first = psutil.Process(self._pid)
            for process in (first, *first.children(recursive=True)):
                with contextlib.suppress(psutil.Error):
                    times = process.cpu_times()
                    self._by_process[process.pid] = times.user + times.system
        self._readings.append((self.elapsed, sum(self._by_process.values())))

    def cores_over_last(self, seconds: float) -> float:
        now, used = self._readings[-1]
        earlier = (reading for reading in reversed(self._readings) if reading[0] <= now - seconds)
        then, used_then = next(earlier, self._readings[0])
        return (used - used_then) / (now - then)


def run_program(launch: Launch) -> ProgramRun:
    """It names modules, not packages: see `attributed`."""
    remarks = Remarks()
    with tempfile.TemporaryDirectory(prefix="tfdoctor-") as folder:
        witness = Witness(Path(folder), launch.redirection)
        variables = witness.added_to(launch.variables)
        try:
            child = Child(launch.command, folder=launch.folder, variables=variables, output=remarks)
        except OSError as error:
            raise CannotStart(launch.command[0], error) from None
        try:
            child.close_input()
            use = _CpuUse(child.pid)
            status = _wait(child, use, launch)
            seconds, reports = use.elapsed, witness.reports()
        finally:
            with signals_ignored():
                child.end(idle=False)
    main, output = _main_report(reports, status), remarks.text()
    failure, stack = _failure(main, status, output)
    is_quiet = status == 0 and failure is None
    hidden = hidden_ending(reports, output) if is_quiet else None
    if hidden and hidden.report.pid != child.pid:
        main = hidden.report
        failure, stack = failure_in(output, hidden.status)
        failure = replace(failure, exit_status=0)
    ending: Ending = "failed" if failure else "passed"
    if status is None:
        is_busy = use.cores_over_last(seconds * _LAST_SHARE) >= _COMPUTING_FROM
        ending = "computing" if is_busy else "idle"
    return ProgramRun(
        command=scrub_command(launch.command),
        ending=ending,
        seconds=round(seconds, 1),
        cpu_seconds=round(use.seconds, 1),
        interpreter=main.executable if main else None,
        prefix=main.prefix if main else None,
        failure=failure,
        stack=_with_source(stack, launch.folder),
        uses=main.uses if main else (),
        loaded=main.modules if main else (),
        printed_errors=remarks.errors_other_than(failure),
        reinterpretations=remarks.reinterpretations,
        hidden_errors=hidden_errors(reports, output, child.pid) if is_quiet and not failure else (),
        keras_backend=main.keras_backend if main else None,
    )


def _wait(child: Child, use: _CpuUse, launch: Launch) -> int | None:
    """Its exit status, or None if it is still running."""
    patience = launch.idle_limit or launch.limit
    while (status := child.exit_status()) is None:
        use.read()
        is_idle = use.elapsed > patience and use.cores_over_last(patience) < _IDLE_BELOW
        if is_idle or use.elapsed > launch.limit:
            break
        child.wait(_POLL_SECONDS)
    return status


def _main_report(reports: Sequence[Report], status: int | None) -> Report | None:
    """Of the Python that matters most, where the command starts several."""
    ended = [report for report in reports if report.has_ended]
    if status == 0:
        with_tensorflow = [report for report in ended if "tensorflow" in report.modules]
        # A shell script's exit status is only that of its last line.
        candidates = ended[-1:] if ended and ended[-1].raised else with_tensorflow
        return next(reversed(candidates or ended or reports), None)
    raised = [report for report in ended if report.raised and status is not None]
    own = [report for report in raised if "CalledProcessError" not in str(report.raised)]
    pids = {report.pid for report in ended}
    unfinished = [report for report in reports if report.pid not in pids]
    return next(reversed(own or unfinished[:1] or raised or reports), None)


def _failure(
    main: Report | None, status: int | None, output: str
) -> tuple[Failure | None, tuple[Frame, ...]]:
    # pytest leaves the exception of a test that was meant to fail.
    if status is None or (status == 0 and main and "_pytest" in main.modules):
        return None, ()
    if main is None or main.raised is None:
        return failure_in(output, status) if status else (None, ())
    told = msgspec.convert({"how": "raised", **main.raised}, Failure)
    failure = replace(
        told,
        message=scrub(told.message),
        earlier=tuple(map(scrub, told.earlier)),
        output=output,
        exit_status=status,
    )
    return failure, tuple(Frame(file, line) for file, line in main.stack)


def _with_source(stack: Sequence[Frame], folder: str | None) -> tuple[Frame, ...]:
    """Python before 3.9 gives a script's path as it was typed."""
    if len(stack) > _MOST_FRAMES:  # A recursion.
        stack = [*stack[: _MOST_FRAMES // 2], *stack[-_MOST_FRAMES // 2 :]]
    linecache.clearcache()
    frames = []
    for frame in stack:
        path = os.path.abspath(os.path.join(folder or "", frame.file))
        source = quote(scrub(linecache.getline(path, frame.line)))
        frames.append(replace(frame, file=path, source=source))
    return tuple(frames)
