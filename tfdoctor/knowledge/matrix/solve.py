"""Chooses versions that fit together. The installer resolves all that packages do declare."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.knowledge.matrix.query import Matrix, needs_of, paired_versions
from tfdoctor.knowledge.matrix.schema import Companion, Platform, Release
from tfdoctor.model.facts import known, parse_version
from tfdoctor.model.packages import normalised
from tfdoctor.model.requirements import lowest, overlap
from tfdoctor.model.snapshot import Snapshot

Wanted = Mapping[str, SpecifierSet]  # By normalised name.

_PLATFORMS: dict[tuple[str, str], Platform] = {
    ("Linux", "x86_64"): "linux-x86_64",
    ("Linux", "aarch64"): "linux-aarch64",
    ("Darwin", "x86_64"): "macos-x86_64",
    ("Darwin", "arm64"): "macos-arm64",
    ("Windows", "amd64"): "windows-x86_64",
    ("Windows", "x86_64"): "windows-x86_64",
}


@dataclass(frozen=True)
class Host:
    python: Version
    platform: Platform | None  # None where TensorFlow has no wheels.
    glibc: Version | None

    @classmethod
    def of(cls, snapshot: Snapshot) -> "Host":
        system = snapshot.environment.os
        architecture = known(snapshot.machine.cpu.architecture).lower()
        name, _, version = (system.libc or "").partition(" ")
        return cls(
            python=parse_version(snapshot.environment.python.minor_version),
            platform=_PLATFORMS.get((system.family, architecture)),
            glibc=parse_version(version) if name == "glibc" else None,
        )


class NoFit(Exception):
    """No version of some package goes with this TensorFlow. The message says which."""


def has_wheel(release: Release, host: Host) -> bool:
    wheels = release.wheels.get(host.platform) if host.platform else None
    if wheels is None or host.python not in wheels.python:
        return False
    return wheels.glibc is None or (host.glibc is not None and host.glibc >= wheels.glibc)


def newest_first(matrix: Matrix) -> list[Release]:
    return sorted(matrix.releases, key=lambda release: release.version, reverse=True)


def companion_versions(
    matrix: Matrix, tensorflow: Version, wanted: Wanted, host: Host
) -> dict[str, SpecifierSet]:
    """Narrow `wanted` to what fits this TensorFlow, and add what is needed but not declared."""
    chosen: dict[str, SpecifierSet] = {}
    pending = list(wanted.items())
    while pending:
        name, versions = pending.pop(0)
        is_new = name not in chosen
        chosen[name] = chosen.get(name, SpecifierSet()) & versions
        companion = matrix.companion(name)
        if companion is None or not is_new:
            continue
        chosen[name] = _narrowed(companion, chosen[name], tensorflow, host)
        for need in needs_of(companion, lowest(chosen[name]), tensorflow, host.python):
            requirement = Requirement(need.requirement)
            pending.append((normalised(requirement.name), requirement.specifier))
    return chosen


def _narrowed(
    companion: Companion, asked: SpecifierSet, tensorflow: Version, host: Host
) -> SpecifierSet:
    for paired in paired_versions(companion, tensorflow, host.python, host.platform):
        if overlap(paired, asked):
            return paired & asked
    raise NoFit(f"no {companion.package}{asked} fits it")


def newest_fit(
    matrix: Matrix, releases: Sequence[Release], wanted: Wanted, host: Host
) -> tuple[Release, dict[str, SpecifierSet]] | None:
    """The first of `releases` that has a wheel here and suits all that is wanted."""
    for release in releases:
        if has_wheel(release, host):
            try:
                return release, versions_for(matrix, release, wanted, host)
            except NoFit:
                continue
    return None


def versions_for(
    matrix: Matrix, release: Release, wanted: Wanted, host: Host
) -> dict[str, SpecifierSet]:
    """Everything but TensorFlow itself."""
    chosen = companion_versions(matrix, release.version, wanted, host)
    for name, versions in release.declares.items():
        if not overlap(versions, chosen.get(name, SpecifierSet())):
            raise NoFit(f"it needs {name}{versions}")
    for name, limit in matrix.limits_of(release.version).items():
        if not overlap(limit.versions, chosen.get(name, SpecifierSet())):
            raise NoFit(f"it needs {name}{limit.versions}")
        if limit.undeclared or name in chosen:
            chosen[name] = chosen.get(name, SpecifierSet()) & limit.versions
    return chosen


def as_requirements(versions: Wanted) -> list[str]:
    return [f"{name}{'' if str(spec) == '>=0' else spec}" for name, spec in versions.items()]
