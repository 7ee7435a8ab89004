"""What a resolver is asked, and what it answers."""

import datetime
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

ALL_PACKAGES = ":all:"


@dataclass(frozen=True)
class Question:
    requirements: Sequence[str]
    python: str  # Its version.
    constraints: Sequence[str] = ()
    overrides: Sequence[str] = ()  # These replace whatever any package declares.
    excluded: Sequence[str] = ()  # Requirements on these are passed over.
    preferred: Mapping[str, str] = field(default_factory=dict)  # Versions to keep if possible.
    as_of: datetime.date | None = None
    only_wheels: Sequence[str] = ()  # The packages that may not be built from source.
    # These may come as source, which is then not built: their own needs stay unknown.
    unbuilt: Sequence[str] = ()
    # By name and version, what a release requires in place of what the index says.
    own_builds: Mapping[tuple[str, str], Sequence[str]] = field(default_factory=dict)
    with_dependencies: bool = True
    wants_oldest: bool = False  # Of those in `requirements`.


class Upload(NamedTuple):
    version: str
    date: datetime.date | None  # None where the index gives none.
    is_compiled: bool = False  # It has wheels, and none is for every platform.


class NoSolution(Exception):
    """The requirements cannot be met. The message is the resolver's own account."""


class IndexUnusable(Exception):
    """The resolver could not work at all, as without a network."""


class Resolver(Protocol):
    def resolve(self, question: Question) -> dict[str, str]:
        """The version of each package, or NoSolution."""

    def upload(
        self, requirement: str, python: str, *, oldest: bool = False, only_wheels: bool = False
    ) -> Upload | None:
        """The newest release that fits, or the oldest."""


@dataclass(frozen=True)
class NoIndex:
    """A `Resolver` for when there is no index to ask."""

    why: str

    def resolve(self, question: Question) -> dict[str, str]:
        raise NoSolution(self.why)

    def upload(
        self, requirement: str, python: str, *, oldest: bool = False, only_wheels: bool = False
    ) -> Upload | None:
        return None


def any_patch(python: str) -> str:
    """Some packages ask for a patch of Python, such as 3.7.1."""
    return f"{python}.99"
