"""A change that might make the user's program run, and what came of trying it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol

from tfdoctor.model.inventory import Inventory
from tfdoctor.model.program import ProgramRun


@dataclass(frozen=True)
class Cure:
    """Exact versions, which need no resolver. The empty one is the target as it is."""

    install: Mapping[str, str] = field(default_factory=dict)  # The version of each package.
    remove: tuple[str, ...] = ()  # First. Some are installed again.
    variables: Mapping[str, str | None] = field(default_factory=dict)  # None unsets one.
    python: str | None = None  # The version of another: `install` is then a whole environment.
    local: tuple[str, ...] = ()  # With another Python: pip's words for what no index has.
    broken_ranges: tuple[str, ...] = ()  # Each as a sentence.

    @property
    def pins(self) -> list[str]:
        return [f"{name}=={version}" for name, version in sorted(self.install.items())]

    @property
    def key(self) -> tuple[object, ...]:
        return (*self.pins, self.remove, *sorted(self.variables.items()), self.python)


@dataclass(frozen=True)
class Result:
    run: ProgramRun
    inventory: Inventory  # Of the scratch environment.
    lost_gpu: bool = False
    # Variables with which the packages on the stack choose a Keras, and the value for `tf.keras`.
    switches: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_passed(self) -> bool:
        return self.run.ending in ("passed", "computing")


class CannotTry(Exception):
    """This cure could not be installed, or its run was no true trial. Others may do."""


class SearchOver(Exception):
    """No further trial can help. The message says why."""


class Laboratory(Protocol):
    def trial(self, cure: Cure, what: str) -> Result:
        """`what` describes it to the user."""

    def other_pythons(self) -> list[str]:
        """The versions that can be tried."""
