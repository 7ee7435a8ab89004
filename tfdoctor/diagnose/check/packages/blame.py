"""What the rules about packages share: failed imports and broken limits."""

from tfdoctor.diagnose.check import Matrix, Snapshot
from tfdoctor.diagnose.safe_install import limits_in_force
from tfdoctor.knowledge.matrix.schema import Limit
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import Package
from tfdoctor.model.requirements import admits
from tfdoctor.model.steps import TRAINING, ImportOf

VERSIONS = "package versions"
START_AFRESH = "Uninstall every TensorFlow, delete what is left of its folder, and install one."
_LEGACY_KERAS_VALUES = ("1", "true", "True")


def with_same_failure(environment: Environment, module: str) -> list[ImportOf]:
    """The module's import, and every other that failed in the same words."""
    failed = environment.live.failed_imports
    alike = (name for name, other in failed.items() if _same(other, failed.get(module)))
    return list(map(ImportOf, dict.fromkeys([module, *alike])))


def _same(failure: Failure, other: Failure | None) -> bool:
    return (
        other is not None
        and failure.message == other.message
        and failure.location == other.location
    )


def installed_companions(snapshot: Snapshot, matrix: Matrix) -> list[str]:
    installed = {package.name for package in known(snapshot.environment.packages)}
    return [companion.package for companion in matrix.companions if companion.package in installed]


def wants_legacy_keras(environment: Environment) -> bool:
    return environment.variables.get("TF_USE_LEGACY_KERAS") in _LEGACY_KERAS_VALUES


def broken_limits(snapshot: Snapshot, matrix: Matrix) -> dict[str, tuple[Package, Limit]]:
    """By package. A step that worked outranks the matrix."""
    environment = snapshot.environment
    if (tensorflow := environment.tensorflow_package()) is None:
        return {}
    broken = {}
    for name, limit in limits_in_force(snapshot, matrix, tensorflow).items():
        live = environment.live
        has_worked = live.has_trained if limit.breaks == TRAINING else live.imported(limit.breaks)
        if has_worked or limit.is_lifted_by(environment.variables):
            continue
        package = environment.package(name)
        if package is not None and not admits(limit.versions, package):
            broken[name] = package, limit
    return broken


def suspects(snapshot: Snapshot, matrix: Matrix) -> dict[str, list[ImportOf]]:
    """Packages that break a limit, or that a failure points at, each with the imports at stake."""
    broken = broken_limits(snapshot, matrix)
    found = {name: [ImportOf(limit.breaks)] for name, (_, limit) in broken.items()}
    for module, failure in snapshot.environment.live.failed_imports.items():
        for name in (*failure.named, *failure.owners[:1]):
            found.setdefault(name, []).append(ImportOf(module))
    return found
