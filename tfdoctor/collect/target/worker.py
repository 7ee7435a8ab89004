"""The doctor's handle on the target: it runs jobs there, and replaces a worker that dies."""

import contextlib
import shlex
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ParamSpec, TypeVar, cast

import msgspec

from tfdoctor.base.errors import CannotExamine
from tfdoctor.base.privacy import scrub_command
from tfdoctor.collect.target.bundle import OLDEST_PYTHON, TOO_OLD
from tfdoctor.collect.target.connection import Connection, JobFailed, Request, Waiting
from tfdoctor.collect.target.crashes import was_cut_off
from tfdoctor.collect.target.locate import Target
from tfdoctor.model.facts import Unknown
from tfdoctor.model.live import Failure

if TYPE_CHECKING:
    from typing_extensions import TypeForm  # Unlike type[T], it takes `str | None` too.

P = ParamSpec("P")
T = TypeVar("T")
Remote = Callable[P, object]  # One of `jobs`.

_NOT_FOUND_STATUSES = (126, 127)
_STACK_LINES = ("Traceback (most", "  File ", "    ")


class NoAnswer(CannotExamine):
    """The command started, but no Python answered."""

    def __init__(self, message: str, failure: Failure) -> None:
        super().__init__(message)
        self.failure = failure


@dataclass(frozen=True)
class Limits:
    """Seconds for one job."""

    probe: float = 30
    tensorflow: float = 120  # A cold import from a network file system can take minutes.
    queue: float = 0  # More for the start, where the prefix may wait for a node.


class Worker(contextlib.AbstractContextManager["Worker"]):
    """Jobs run one at a time. For more at once, use a `sibling`."""

    def __init__(self, target: Target, limits: Limits, waiting: Waiting) -> None:
        self.target = target
        self.limits = limits
        self.waiting = waiting
        self._connection: Connection | None = None
        self._siblings: list[Worker] = []
        self.is_closed = False
        self._lock = threading.Lock()  # `close` comes from the main thread, after Ctrl-C.

    def __exit__(self, *_: object) -> None:
        self.close()

    def sibling(self, *interpreter_options: str) -> "Worker":
        """Another worker in the same target, which is closed with this one at the latest."""
        target = replace(self.target, options=interpreter_options)
        self._siblings.append(Worker(target, self.limits, self.waiting))
        return self._siblings[-1]

    @property
    def is_running(self) -> bool:
        """False before the first job, and after a job that cost the process its life."""
        return self._connection is not None

    @property
    def pid(self) -> int | None:
        connection = self._connection
        return connection.pid if connection else None

    def start(self) -> Connection:
        """Have a process ready, or raise CannotExamine. `call` does this too."""
        return self._connection or self._launch()

    def call(
        self, job: Remote[P], returns: "TypeForm[T]", what: str, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run a job that uses TensorFlow, or raise JobFailed."""
        return self._run(Request(str(job), args, kwargs, self.limits.tensorflow), returns, what)

    def ask(
        self, job: Remote[P], returns: "TypeForm[T]", what: str, *args: P.args, **kwargs: P.kwargs
    ) -> T | Unknown:
        """Run a job for a fact that the report can do without."""
        try:
            return self._run(Request(str(job), args, kwargs, self.limits.probe), returns, what)
        except JobFailed as error:
            hint = " (--timeout allows more)" if error.failure.how == "timed-out" else ""
            return Unknown(f"reading {what} failed: {error.failure.message}{hint}")

    def _run(self, request: Request, returns: "TypeForm[T]", what: str) -> T:
        connection = self.start()
        try:
            result = connection.call(request, what)
        except JobFailed as error:
            if error.failure.how != "raised":
                self.stop()
            if self.target.via and was_cut_off(error.failure):
                raise CannotExamine(
                    f"The --via command ended while waiting for {what}: {error.failure.message}. "
                    "It may have a time limit of its own, or have lost its connection."
                ) from None
            raise
        try:
            return cast(T, msgspec.convert(result, returns))
        except msgspec.ValidationError as error:
            raise JobFailed(Failure("raised", f"the answer made no sense: {error}")) from None

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
        self.stop()
        for sibling in self._siblings:
            sibling.close()

    def stop(self) -> None:
        """Ends the process. The next job gets a new one."""
        with self._lock:
            connection, self._connection = self._connection, None
        if connection is not None:
            connection.close(is_behind_prefix=bool(self.target.via))

    def _launch(self) -> Connection:
        # A prefix may have to pull an image or wait in a queue.
        limit = self.limits.tensorflow + self.limits.queue if self.target.via else self.limits.probe
        complaints: list[CannotExamine] = []
        for interpreter in self.target.interpreters:
            command = self.target.command(interpreter)
            name = shlex.join(scrub_command(command))
            try:
                connection = self._connect(command)
                connection.await_greeting(f"{name} to start", limit)
            except OSError as error:
                complaints.append(CannotExamine(f"Cannot start {name}: {error.strerror}."))
            except JobFailed as error:
                self.stop()
                words = _complaint(name, error.failure, bool(self.target.via))
                complaints.append(NoAnswer(words, error.failure))
                if error.failure.how == "timed-out":
                    break
            else:
                self.target = replace(self.target, interpreters=(interpreter,))
                return connection
        raise complaints[0]

    def _connect(self, command: list[str]) -> Connection:
        with self._lock:
            if self.is_closed:
                raise CannotExamine("The examination was stopped.")
            self._connection = Connection(command, self.waiting)
            return self._connection


def quiet_worker(python: str) -> Worker:
    """In a local Python, with the usual limits, and without a word on what it waits for."""
    return Worker(Target((python,)), Limits(), lambda *_: None)


def _complaint(name: str, failure: Failure, behind_prefix: bool) -> str:
    if TOO_OLD in failure.output:
        version = failure.output.partition(TOO_OLD)[2].partition("\n")[0]
        oldest = ".".join(map(str, OLDEST_PYTHON))
        return f"{name} is Python {version}, too old to check in full: tfdoctor needs {oldest}."
    lines = [f"{name} did not answer as a Python interpreter: {failure.message}."]
    said = [line for line in failure.output.splitlines() if not line.startswith(_STACK_LINES)]
    lines += [f"  {line[:200]}" for line in said[-5:]]
    if failure.how == "timed-out":
        lines.append("If it is only slow to start, allow more with --timeout SECONDS.")
    elif behind_prefix and "EOFError" in failure.output:
        lines.append("The --via command must pass standard input on to Python.")
    elif behind_prefix and failure.exit_status in _NOT_FOUND_STATUSES:
        lines.append("If Python has another name or place behind --via, give it with --python.")
    return "\n".join(lines)
