"""What installed packages declare that they need, and what of that is unmet."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import InvalidVersion, Version

from tfdoctor.model.facts import NotKnown, known_or
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package, normalised
from tfdoctor.model.snapshot import Snapshot

_SYS_PLATFORMS = {"Windows": "win32", "Darwin": "darwin"}


class Unmet(NamedTuple):
    holder: Package
    name: str
    versions: SpecifierSet
    found: Package | None

    def __str__(self) -> str:
        found = f"{self.found.version} is installed" if self.found else "it is not installed"
        return f"{self.holder} needs {self.name}{self.versions}, but {found}"


def declared(package: Package, snapshot: Snapshot, extra: str = "") -> dict[str, SpecifierSet]:
    """The requirements that apply to this target. One that cannot be read is passed over."""
    markers = {**markers_of(snapshot), "extra": extra}
    return dict(_applying(package.requires, tuple(markers.items())))


@functools.lru_cache(maxsize=4096)  # Several rules ask, and a cluster's nodes share their packages.
def _applying(
    requires: tuple[str, ...], markers: tuple[tuple[str, str], ...]
) -> dict[str, SpecifierSet]:
    wanted: dict[str, SpecifierSet] = {}
    for text in requires:
        try:
            requirement = Requirement(text)
            applies = not requirement.marker or requirement.marker.evaluate(dict(markers))
        except (ValueError, KeyError):
            continue
        if applies:
            name = normalised(requirement.name)
            wanted[name] = wanted.get(name, SpecifierSet()) & requirement.specifier
    return wanted


def unmet(holders: Iterable[Package], snapshot: Snapshot) -> Iterator[Unmet]:
    for holder in holders:
        for name, versions in declared(holder, snapshot).items():
            names = TENSORFLOW_DISTRIBUTIONS if name in TENSORFLOW_DISTRIBUTIONS else (name,)
            try:
                found = snapshot.environment.package(*names)
                if found is None or not admits(versions, found):
                    yield Unmet(holder, name, versions, found)
            except NotKnown:
                continue


def admits(versions: SpecifierSet, package: Package) -> bool:
    return package.release in versions or versions.contains(package.version, prereleases=True)


def lowest(versions: SpecifierSet) -> Version:
    """Near enough: the lowest version that the range names as a start."""
    starts = [clause.version for clause in versions if clause.operator in ("==", ">=", ">", "~=")]
    return max(_versions(starts), default=Version("0"))


def overlap(*ranges: SpecifierSet) -> bool:
    """Whether any version fits them all. If one does, one at or just past a bound does."""
    bounds = _versions(clause.version for versions in ranges for clause in versions)
    near = [Version(f"{bound.base_version}{more}") for bound in bounds for more in ("", ".0.0.1")]
    return any(all(trial in versions for versions in ranges) for trial in [Version("0"), *near])


def _versions(texts: Iterable[str]) -> Iterator[Version]:
    for text in texts:
        try:
            yield Version(text.removesuffix(".*"))
        except InvalidVersion:
            continue


def markers_of(snapshot: Snapshot) -> dict[str, str]:
    python, family = snapshot.environment.python, snapshot.environment.os.family
    return {
        "python_version": python.minor_version,
        "python_full_version": python.version,
        "platform_system": family,
        "sys_platform": _SYS_PLATFORMS.get(family, family.lower()),
        "os_name": "nt" if family == "Windows" else "posix",
        "platform_machine": known_or(snapshot.machine.cpu.architecture, ""),
    }
