"""Why no set of packages fits a machine, and the nearest way to one that does."""

from collections.abc import Sequence
from dataclasses import replace

from packaging.version import Version

from tfdoctor.base.wording import listing
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Release
from tfdoctor.knowledge.matrix.solve import (
    Host,
    Wanted,
    as_requirements,
    has_wheel,
    newest_first,
    newest_fit,
)
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.findings import Finding, Fix, Severity
from tfdoctor.model.snapshot import Snapshot

_ANY_GLIBC = Version("999")


def plan_finding(
    rule: str, severity: Severity, title: str, why: str, culprit: str, way: str
) -> Finding:
    return Finding(rule, severity, title, (why,), (culprit,), (), Fix(way))


def missing_instructions(snapshot: Snapshot, matrix: Matrix) -> Finding | None:
    needed, flags = matrix.x86_instructions.flag, snapshot.machine.cpu.flags
    is_x86 = (Host.of(snapshot).platform or "").endswith("x86_64")
    if not is_x86 or isinstance(flags, Unknown) or needed in flags:
        return None
    return plan_finding(
        "plan.no-fit",
        Severity.ERROR,
        "No TensorFlow wheel runs on this CPU",
        f"They all need {needed.upper()}, which it lacks.",
        "cpu",
        "In a virtual machine, pass the host's CPU type through. Otherwise build from source.",
    )


def why_nothing_fits(
    snapshot: Snapshot, matrix: Matrix, releases: Sequence[Release], asked: Wanted, wanted: Wanted
) -> Finding:
    """`releases` are those that the user's range admits; `wanted` is `asked` without TensorFlow."""
    title = f"No set of {listing(as_requirements(asked))} works here"
    why, culprit, way = _nearest_way(snapshot, matrix, releases, wanted)
    return plan_finding("plan.no-fit", Severity.ERROR, title, why, culprit, way)


def _nearest_way(
    snapshot: Snapshot, matrix: Matrix, releases: Sequence[Release], wanted: Wanted
) -> tuple[str, str, str]:
    """Try another Python first, then another system."""
    host, system = Host.of(snapshot), snapshot.environment.os
    if not releases:
        span = f"{matrix.oldest_tensorflow} to {newest_first(matrix)[0].version}"
        return "The matrix has no such TensorFlow.", "tensorflow", f"Ask for one from {span}."
    pythons = {
        python for one in releases for wheels in one.wheels.values() for python in wheels.python
    }
    for python in sorted(pythons, key=lambda one: (abs(one.minor - host.python.minor), one)):
        if fit := newest_fit(matrix, releases, wanted, replace(host, python=python)):
            has_any = any(has_wheel(release, host) for release in releases)
            subject = "The versions that fit each other have" if has_any else "TensorFlow has"
            way = f"Use Python {python}, where TensorFlow {fit[0].version} fits."
            return f"{subject} no wheel for Python {host.python}.", "python", way
    linuxes = (Host(python, "linux-x86_64", _ANY_GLIBC) for python in pythons)
    if any(newest_fit(matrix, releases, wanted, linux) for linux in linuxes):
        libc = f" with {system.libc or 'no glibc'}" if system.family == "Linux" else ""
        here = f"{system.family} on {known_or(snapshot.machine.cpu.architecture, '')}{libc}"
        way = "Use WSL2." if system.is_windows else "Use a container with a recent x86-64 Linux."
        return f"There are no such wheels for {here}.", "platform", way
    for companion in filter(None, map(matrix.companion, wanted)):
        if companion.platforms is not None and host.platform not in companion.platforms:
            why = f"{companion.package} exists only for {listing(companion.platforms)}."
            return why, companion.package, "Leave it out."
    return (
        f"No one TensorFlow goes with {listing(as_requirements(wanted))}.",
        next(iter(wanted), "tensorflow"),
        "Use separate environments, or ask for other versions.",
    )
