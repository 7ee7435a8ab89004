"""Declared requirements. An unmet one is often harmless, so it is blamed only for a failure."""

from collections.abc import Iterator

from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule
from tfdoctor.diagnose.check.packages.blame import VERSIONS, with_same_failure
from tfdoctor.diagnose.check.packages.companions import bring_into_step
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow, limits_in_force
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.facts import NotKnown, Unknown, known
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.requirements import Unmet, admits, declared, overlap, unmet


def unmet_along(failure: Failure, snapshot: Snapshot) -> list[Unmet]:
    """Those of the packages on the failure's stack, the innermost first."""
    holders = map(snapshot.environment.package, dict.fromkeys((*failure.owners, *failure.named)))
    return list(unmet(filter(None, holders), snapshot))


@rule("packages.missing-dependency", Severity.ERROR, checks=VERSIONS)
def missing_dependency(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A package that TensorFlow or a companion requires is not installed, and is imported."""
    environment = snapshot.environment
    tensorflow = environment.tensorflow_package()
    if tensorflow is not None and isinstance(environment.live.imports, Unknown):
        essential = {*matrix.essential_modules.names, *(limit.package for limit in matrix.limits)}
        absent = [need for need in unmet([tensorflow], snapshot) if need.found is None]
        if lacking := [need for need in absent if need.name.removesuffix("-py") in essential]:
            yield _lacks(lacking, "tensorflow", snapshot, matrix)
    for module, failure in environment.live.failed_imports.items():
        along = unmet_along(failure, snapshot)
        # What a package lacks is beside the point if it is itself of the wrong version.
        misfits = {need.name for need in along if need.found} - set(TENSORFLOW_DISTRIBUTIONS)
        absent = [need for need in along if need.found is None and need.holder.name not in misfits]
        lacking = [need for need in absent if need.name in map(normalised, failure.words)]
        if found := match(failure, signatures_of(missing_dependency.id, "module-missing")):
            alike = [need for need in absent if _may_provide(need.name, found.groups["module"])]
            innermost = [need for need in absent if need.holder.name in failure.owners[:1]]
            lacking = alike[:1] or innermost
        if lacking:
            yield _lacks(lacking, module, snapshot, matrix)


def _may_provide(package: str, module: str) -> bool:
    """absl-py holds `absl`, and protobuf holds `google.protobuf`."""
    return any(normalised(part) in package for part in module.split(".")[:2])


def _lacks(lacking: list[Unmet], module: str, snapshot: Snapshot, matrix: Matrix) -> Problem:
    names, holder = [need.name for need in lacking], lacking[0].holder
    wanted = {need.name: need.versions for need in lacking}
    return Problem(
        title=f"{holder} cannot run without {listing(names)}",
        evidence=[f"It declares {listing(f'{need.name}{need.versions}' for need in lacking)}."],
        culprits=names,
        fix=install_keeping_tensorflow("Install what it needs.", wanted, snapshot, matrix),
        accounts_for=with_same_failure(snapshot.environment, module),
        tentative=True,
    )


@rule("packages.unmet-requirement", Severity.ERROR, checks=VERSIONS, traits=Trait.ANY_PACKAGE)
def unmet_requirement(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An import fails in, or names, a package whose version breaks a declared requirement.

    If TensorFlow holds that package at its version, the culprit is the one that wants another.
    """
    environment = snapshot.environment
    for module, failure in environment.live.failed_imports.items():
        # Where the message names a package, a bystander may be the one that knows its limits.
        bystanders = unmet(known(environment.packages), snapshot) if failure.named else ()
        named = set(failure.named) - set(TENSORFLOW_DISTRIBUTIONS)
        wrong = unmet_along(failure, snapshot) + [need for need in bystanders if need.name in named]
        for name in (*failure.named, *failure.owners):
            about_it = (need for need in wrong if need.found and need.found.name == name)
            if first := next(about_it, None):
                yield _conflict(first, module, snapshot, matrix)
                break
        else:
            # TensorFlow's own limits are often too tight to count, but a small package's are not.
            innermost = set(failure.owners[:1]) - set(TENSORFLOW_DISTRIBUTIONS)
            its_own = (need for need in wrong if need.found and need.holder.name in innermost)
            if first := next(its_own, None):
                yield _conflict(first, module, snapshot, matrix)
    tensorflow = environment.tensorflow_package()
    if tensorflow is not None and isinstance(environment.live.imports, Unknown):
        judged = limits_in_force(snapshot, matrix, tensorflow)
        for need in unmet([tensorflow], snapshot):
            if need.found and need.name not in judged and tensorflow.installer != "conda":
                raise NotKnown(f"{need}, and only an import shows if that matters")


def _conflict(conflict: Unmet, module: str, snapshot: Snapshot, matrix: Matrix) -> Problem:
    holder, found = conflict.holder, conflict.found
    assert found is not None
    tensorflow = snapshot.environment.tensorflow_package()
    allowed = declared(tensorflow, snapshot).get(found.name) if tensorflow else None
    is_held = found.name in TENSORFLOW_DISTRIBUTIONS or (
        allowed is not None and admits(allowed, found) and not overlap(allowed, conflict.versions)
    )
    evidence, culprits = [f"It needs {conflict.name}{conflict.versions}."], [found.name]
    fix: Remedy
    if is_held:
        if allowed:
            evidence.append(f"TensorFlow needs {found.name}{allowed}.")
        culprits = [holder.name]
        companion = matrix.companion(holder.name)
        if companion and tensorflow:
            fix = bring_into_step(companion, tensorflow, snapshot, matrix)
        else:
            other = {holder.name: SpecifierSet(f"!={holder.release}")}
            summary = f"Let the installer find a {holder.name} that fits."
            fix = install_keeping_tensorflow(summary, other, snapshot, matrix)
    else:
        summary = f"Install a {found.name} that fits."
        fix = install_keeping_tensorflow(summary, {found.name: conflict.versions}, snapshot, matrix)
    return Problem(
        title=f"{holder} cannot run with {found}",
        evidence=evidence,
        culprits=culprits,
        fix=fix,
        subject=PackageNamed(culprits[0]),
        accounts_for=with_same_failure(snapshot.environment, module),
        tentative=True,
    )
