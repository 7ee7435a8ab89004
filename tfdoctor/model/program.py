"""What happened when the user's own program, or a package that builds on TensorFlow, was run."""

import re
from typing import Literal

from tfdoctor.model.facts import Record
from tfdoctor.model.live import Failure

SUGGESTION = re.compile(r"\. Did you mean:? '(\w+)'\?")  # Python adds it only as it prints.
# "computing" and "idle" say what it was doing when it was ended.
Ending = Literal["passed", "failed", "computing", "idle"]


class Frame(Record, frozen=True):
    file: str
    line: int
    package: str | None = None
    is_users: bool = False  # Neither a package's file nor Python's own.
    source: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class MissingModule(Record, frozen=True):
    name: str
    requirement: str | None  # What supplies it, if a table or some package's metadata says so.


class ProgramRun(Record, frozen=True):
    command: tuple[str, ...]
    ending: Ending
    seconds: float
    cpu_seconds: float = 0
    stage: int = 0  # In `fix`, how many commands had passed before this one.
    interpreter: str | None = None  # None if no Python reported.
    prefix: str | None = None
    failure: Failure | None = None
    stack: tuple[Frame, ...] = ()  # The outermost first.
    uses: tuple[str, ...] = ()  # The packages whose objects the innermost line names.
    loaded: tuple[str, ...] = ()  # The packages that it had imported.
    missing: tuple[MissingModule, ...] = ()  # The one that ended it first.
    printed_errors: tuple[str, ...] = ()  # Other than the one that ended it.
    reinterpretations: tuple[str, ...] = ()  # Warnings that an argument is ignored or changed.
    keras_backend: str | None = None
    hidden_errors: tuple[str, ...] = ()  # Signs of failure in a run that passed, as sentences.

    @property
    def has_passed(self) -> bool:
        """It ended well, or was still at work when its time was up."""
        return self.ending in ("passed", "computing")

    @property
    def packages_on_stack(self) -> list[str]:
        """The outermost first."""
        return list(dict.fromkeys(frame.package for frame in self.stack if frame.package))

    @property
    def users_frame(self) -> Frame | None:
        """The innermost in the user's own code."""
        return next((frame for frame in reversed(self.stack) if frame.is_users), None)


class Dependent(Record, frozen=True):
    module: str
    package: str | None
    is_named: bool  # By --import.
    run: ProgramRun | None = None
    why_untried: str = ""  # Where there is no run.


class ProgramStep(Record, frozen=True):
    """A run, as the subject of a problem."""

    command: tuple[str, ...]
