"""The libraries in the index, and their releases."""

import datetime
import functools
import itertools
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.base.wording import listing
from tfdoctor.knowledge.names import archive

PYTHON = "python"
_TITLES = {
    "tensorflow": "TensorFlow",
    "keras": "Keras",
    "tensorflow-probability": "TensorFlow Probability",
    "numpy": "NumPy",
    "scipy": "SciPy",
    "pillow": "Pillow",
    PYTHON: "Python",
}


@dataclass(frozen=True, order=True)
class Release:
    """Its last patch stands for it."""

    version: Version
    series: str = field(compare=False)  # Such as "2.15".
    pythons: tuple[Version, Version] = field(compare=False)  # The oldest and the newest.
    tensorflow: Version | None = field(compare=False)  # The one that it was imported with.
    came_out: datetime.date | None = field(compare=False)

    def __str__(self) -> str:
        return self.series

    def runs_on(self, python: Version) -> bool:
        return self.pythons[0] <= python <= self.pythons[1]


Releases = frozenset[Release]


@dataclass(frozen=True)
class Library:
    name: str
    releases: tuple[Release, ...] = field(compare=False)  # The oldest first.

    def __str__(self) -> str:
        return _TITLES.get(self.name, self.name)

    @property
    def all(self) -> Releases:
        return frozenset(self.releases)

    def of_mask(self, mask: int) -> Releases:
        return frozenset(own for bit, own in enumerate(self.releases) if mask >> bit & 1)

    def release_of(self, version: Version) -> Release | None:
        same = (own for own in self.releases if f"{version}.".startswith(f"{own.series}."))
        return next(same, None)

    def where(self, test: Callable[[Release], bool]) -> Releases:
        return frozenset(filter(test, self.releases))

    def runs(self, releases: Collection[Release]) -> list[list[Release]]:
        """Each is a row of them without a gap. The oldest first."""
        groups = itertools.groupby(self.releases, lambda release: release in releases)
        return [list(run) for is_among, run in groups if is_among]

    def spelled(self, releases: Collection[Release]) -> str:
        """Such as "2.4 to 2.8 and 2.13"."""
        ends = (dict.fromkeys([str(run[0]), str(run[-1])]) for run in self.runs(releases))
        return listing(" to ".join(pair) for pair in ends)

    def as_range(self, run: Sequence[Release]) -> SpecifierSet:
        """Open at an end of the index, since nothing is known beyond it."""
        bounds = [] if run[0] == self.releases[0] else [f">={run[0]}"]
        following = self.releases[self.releases.index(run[-1]) + 1 :]
        return SpecifierSet(",".join([*bounds, *(f"<{release}" for release in following[:1])]))


@functools.cache
def library_named(name: str) -> Library:
    stored = archive.contents()[name]
    releases = (
        Release(
            Version(own.version),
            ".".join(own.version.split(".")[: stored.parts]),
            (Version(own.oldest_python), Version(own.newest_python)),
            Version(own.tensorflow) if own.tensorflow else None,
            own.came_out,
        )
        for own in stored.releases
    )
    return Library(name, tuple(releases))


def library_of(path: str) -> Library | None:
    """The one to which a dotted name belongs."""
    tops = {path.partition(".")[0], ".".join(path.split(".")[:2])}
    names = (name for name, own in archive.contents().items() if not tops.isdisjoint(own.modules))
    return next(map(library_named, names), None)


TENSORFLOW_FAMILY = ("tensorflow", "keras", "tf-keras", "tensorflow-probability")
