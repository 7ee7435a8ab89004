"""Installs packages without changing TensorFlow or crossing its limits."""

from collections.abc import Iterable, Mapping

from packaging.specifiers import SpecifierSet

from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Limit
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.facts import parse_version
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.requirements import declared
from tfdoctor.model.snapshot import Snapshot

_FAR_FUTURE = "9999"


def limits_in_force(snapshot: Snapshot, matrix: Matrix, tensorflow: Package) -> dict[str, Limit]:
    if tensorflow.installer == "conda":
        return {}  # Compiled anew, against other versions than the wheels were.
    if not matrix.predates(tensorflow):
        return matrix.limits_of(parse_version(tensorflow.version))
    limited = {limit.package: limit.breaks for limit in matrix.limits}
    why = "That is its own requirement."
    return {
        name: Limit(SpecifierSet(), name, versions, why, "its metadata", limited[name])
        for name, versions in declared(tensorflow, snapshot).items()
        if name in limited
    }


def install_keeping_tensorflow(
    summary: str,
    wanted: Mapping[str, SpecifierSet],
    snapshot: Snapshot,
    matrix: Matrix,
    keep: Iterable[Package] = (),
) -> Install:
    """Also passes on the limits that TensorFlow does not declare, or the installer would cross."""
    tensorflow = snapshot.environment.tensorflow_package()
    if tensorflow is None:
        return Install(summary, Change(as_requirements(wanted)))
    versions = dict(wanted)
    kept = [tensorflow, *keep]
    its_own = declared(tensorflow, snapshot)
    for name, limit in limits_in_force(snapshot, matrix, tensorflow).items():
        has_no_ceiling = _FAR_FUTURE in its_own.get(name, SpecifierSet())
        if limit.undeclared and has_no_ceiling and name not in [package.name for package in kept]:
            versions[name] = versions.get(name, SpecifierSet()) & limit.versions
    alone = {
        companion.package: versions.pop(companion.package)
        for companion in matrix.companions
        if companion.requires_tensorflow_by_name
        and companion.package in wanted
        and tensorflow.name != TENSORFLOW_DISTRIBUTIONS[0]
    }
    change = Change(as_requirements(versions), kept, install_alone=as_requirements(alone))
    return Install(f"{summary} TensorFlow stays as it is.", change)
