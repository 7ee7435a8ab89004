"""A change that might make the user's program run, and what came of trying it."""

import datetime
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
    links: tuple[str, ...] = ()  # The project's folders that a new environment imports from.
    as_of: datetime.date | None = None  # The day from which a new environment's versions are.
    is_from_nothing: bool = False

    @property
    def outline(self) -> str:
        """Of a whole environment."""
        dated = f", as of {self.as_of}" if self.as_of else ""
        return f"TensorFlow {self.install['tensorflow']} on Python {self.python}{dated}"

    @property
    def pins(self) -> list[str]:
        return [f"{name}=={version}" for name, version in sorted(self.install.items())]

    @property
    def key(self) -> tuple[object, ...]:
        return (*self.pins, self.remove, *sorted(self.variables.items()), self.python, self.links)


@dataclass(frozen=True)
class Result:
    run: ProgramRun
    inventory: Inventory  # Of the scratch environment.
    lost_gpu: bool = False
    # Variables with which the packages on the stack choose a Keras, and the value for `tf.keras`.
    switches: Mapping[str, str] = field(default_factory=dict)

    @property
    def has_passed(self) -> bool:
        return self.run.has_passed


class CannotTry(Exception):
    """This cure could not be installed, or its run was no true trial. Others may do."""


class DoesNotBuild(CannotTry):
    def __init__(self, package: str, output: str) -> None:
        super().__init__(f"{package} does not build from its source")
        self.package, self.output = package, output


class SearchOver(Exception):
    """No further trial can help. The message says why."""


class Laboratory(Protocol):
    def trial(self, cure: Cure, what: str) -> Result:
        """`what` describes it to the user."""

    def other_pythons(self) -> list[str]:
        """The versions that can be tried."""
