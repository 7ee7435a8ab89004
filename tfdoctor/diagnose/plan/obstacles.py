"""Why no set of packages fits a machine, and the nearest way to one that does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.version import Version

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.check.cpu import missing_instructions
from tfdoctor.diagnose.plan import Choice, Matrix, Problem, Remedy, Severity, rule
from tfdoctor.knowledge.matrix import solve
from tfdoctor.knowledge.matrix.schema import Release
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.facts import known_or
from tfdoctor.model.snapshot import Snapshot

_ANY_GLIBC = Version("999")


@rule("plan.no-fit", Severity.ERROR)
def no_fit(choice: Choice, matrix: Matrix) -> Iterator[Problem]:
    """No TensorFlow fits this target and these packages.

    It says why, and gives the nearest way: another Python, WSL2, a container.
    """
    if choice.lacks_instructions:
        why = f"They all need {matrix.x86_instructions.flag.upper()}, which it lacks."
        title = "No TensorFlow wheel runs on this CPU"
        yield Problem(title, [why], ["cpu"], missing_instructions.fix)
    elif choice.fit is None:
        why, culprit, way = _nearest_way(choice.snapshot, matrix, choice.releases, choice.wanted)
        title = f"No set of {listing(solve.as_requirements(choice.asked))} works here"
        yield Problem(title, [why], [culprit], Remedy(way))


def _nearest_way(
    snapshot: Snapshot, matrix: Matrix, releases: Sequence[Release], wanted: solve.Wanted
) -> tuple[str, str, str]:
    """Try another Python first, then another system."""
    host = Host.of(snapshot)
    system = snapshot.environment.os
    if not releases:
        span = f"{matrix.oldest_tensorflow} to {solve.newest_first(matrix)[0].version}"
        return "The matrix has no such TensorFlow.", "tensorflow", f"Ask for one from {span}."
    all_wheels = (wheels for release in releases for wheels in release.wheels.values())
    pythons = {python for wheels in all_wheels for python in wheels.python}
    for python in sorted(pythons, key=lambda other: (abs(other.minor - host.python.minor), other)):
        if fit := solve.newest_fit(matrix, releases, wanted, replace(host, python=python)):
            has_any = any(solve.has_wheel(release, host) for release in releases)
            subject = "The versions that fit each other have" if has_any else "TensorFlow has"
            way = f"Use Python {python}, where TensorFlow {fit[0].version} fits."
            return f"{subject} no wheel for Python {host.python}.", "python", way
    linuxes = (Host(python, "linux-x86_64", _ANY_GLIBC) for python in pythons)
    if any(solve.newest_fit(matrix, releases, wanted, linux) for linux in linuxes):
        libc = f" with {system.libc or 'no glibc'}" if system.family == "Linux" else ""
        here = f"{system.family} on {known_or(snapshot.machine.cpu.architecture, '')}{libc}"
        way = "Use WSL2." if system.is_windows else "Use a container with a recent x86-64 Linux."
        return f"There are no such wheels for {here}.", "platform", way
    for companion in filter(None, map(matrix.companion, wanted)):
        if companion.platforms is not None and host.platform not in companion.platforms:
            why = f"{companion.package} exists only for {listing(companion.platforms)}."
            return why, companion.package, "Leave it out."
    return (
        f"No one TensorFlow goes with {listing(solve.as_requirements(wanted))}.",
        next(iter(wanted), "tensorflow"),
        "Use separate environments, or ask for other versions.",
    )
