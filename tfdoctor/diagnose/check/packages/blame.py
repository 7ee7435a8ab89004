"""What the rules about packages share: failed imports, limits, and the safe way to install."""

from collections.abc import Iterable, Mapping

from packaging.specifiers import SpecifierSet

from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Limit
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import parse_version
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.requirements import admits, declared
from tfdoctor.model.snapshot import Snapshot

VERSIONS = "package versions"
_FAR_FUTURE = "9999"
_LEGACY_KERAS_VALUES = ("1", "true", "True")


def about_package(name: str) -> str:
    """The subject of a problem with one package. That of a failed import is the module's name."""
    return f"package {name}"


def with_same_failure(environment: Environment, module: str) -> list[str]:
    """The module, and every other whose import failed in the same words."""
    failed = environment.live.failed_imports
    alike = (name for name, other in failed.items() if _same(other, failed.get(module)))
    return list(dict.fromkeys([module, *alike]))


def _same(one: Failure, other: Failure | None) -> bool:
    return other is not None and (one.message, one.location) == (other.message, other.location)


def wants_legacy_keras(environment: Environment) -> bool:
    return environment.variables.get("TF_USE_LEGACY_KERAS") in _LEGACY_KERAS_VALUES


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


def broken_limits(snapshot: Snapshot, matrix: Matrix) -> dict[str, tuple[Package, Limit]]:
    """By package. An import that worked outranks the matrix."""
    environment = snapshot.environment
    tensorflow = environment.tensorflow_package()
    broken = {}
    for name, limit in limits_in_force(snapshot, matrix, tensorflow).items() if tensorflow else ():
        package = environment.package(name)
        is_waived = environment.live.imported(limit.breaks) or any(
            environment.variables.get(variable.upper()) in values
            for variable, values in limit.unless.items()
        )
        if package is not None and not admits(limit.versions, package) and not is_waived:
            broken[name] = package, limit
    return broken


def suspects(snapshot: Snapshot, matrix: Matrix) -> dict[str, list[str]]:
    """Packages that break a limit, or that a failure points at, each with the imports at stake."""
    found = {name: [limit.breaks] for name, (_, limit) in broken_limits(snapshot, matrix).items()}
    for module, failure in snapshot.environment.live.failed_imports.items():
        for name in (*failure.named, *failure.owners[:1]):
            found.setdefault(name, []).append(module)
    return found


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
    versions, kept = dict(wanted), [tensorflow, *keep]
    its_own = declared(tensorflow, snapshot)
    for name, limit in limits_in_force(snapshot, matrix, tensorflow).items():
        has_no_ceiling = _FAR_FUTURE in its_own.get(name, SpecifierSet())
        if limit.undeclared and has_no_ceiling and name not in [one.name for one in kept]:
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
