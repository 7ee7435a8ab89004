"""NumPy, protobuf and whatever else TensorFlow works with only within a range."""

from collections.abc import Iterator, Sequence

from packaging.specifiers import SpecifierSet

from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import VERSIONS, broken_limits, with_same_failure
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import Match, match
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.requirements import admits, declared, overlap
from tfdoctor.model.steps import TRAINING, OpOn, Step

_WITH_A_RULE_OF_THEIR_OWN = ("numpy", "protobuf", "keras")


@rule("packages.numpy-abi", Severity.ERROR, checks=VERSIONS)
@usual_fix("Install an older NumPy, or upgrade that package.")
def numpy_abi(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow, or a package that it imports, was built for another NumPy.

    Compiled extensions use NumPy's binary interface. Many releases declare too wide a range, so
    `pip check` passes and it still fails. Where TensorFlow itself suits this NumPy, the
    culprit is the package that does not.
    """
    yield from outside_limit("numpy", snapshot, matrix)
    yield from _by_signature(numpy_abi.id, snapshot, matrix)


@rule("packages.protobuf-mismatch", Severity.ERROR, checks=VERSIONS)
@usual_fix("Install a protobuf in the range that TensorFlow declares.")
def protobuf_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """protobuf is too old or too new for generated code in TensorFlow or a package near it.

    The real limit counts, not the declared one: a version that `pip check` rejects may work.
    """
    yield from outside_limit("protobuf", snapshot, matrix)
    yield from _by_signature(protobuf_mismatch.id, snapshot, matrix)


@rule("packages.outside-limit", Severity.ERROR, checks=VERSIONS, traits=Trait.ANY_PACKAGE)
def other_limits(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Another package is outside the range that the matrix or an error message gives for it."""
    for name in broken_limits(snapshot, matrix):
        if name not in _WITH_A_RULE_OF_THEIR_OWN:
            yield from outside_limit(name, snapshot, matrix)
    yield from _by_signature(other_limits.id, snapshot, matrix)


def outside_limit(name: str, snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    if broken := broken_limits(snapshot, matrix).get(name):
        package, limit = broken
        at_stake: Sequence[Step] = with_same_failure(snapshot.environment, limit.breaks)
        if limit.breaks == TRAINING:  # So does whatever else hands it an array.
            failures = snapshot.environment.live.failures
            at_stake = [step for step, failure in failures.items() if failure.how == "crashed"]
            at_stake += [
                step for step in failures if isinstance(step, OpOn) and step.op == TRAINING
            ]
        yield Problem(
            title=f"{snapshot.environment.tensorflow_package()} cannot run with {package}",
            evidence=[f"It needs {name}{limit.versions}. {limit.why}"],
            culprits=[name],
            fix=install_keeping_tensorflow(
                f"Install a {name} that fits.", {name: limit.versions}, snapshot, matrix
            ),
            subject=PackageNamed(name),
            accounts_for=at_stake,
        )


def _by_signature(rule_id: str, snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    environment = snapshot.environment
    for module, failure in environment.live.failed_imports.items():
        with_range = (signature for signature in signatures_of(rule_id) if signature.versions)
        found = match(failure, with_range)
        package = environment.package(found.signature.culprits[0]) if found else None
        if found and package and not admits(found.versions(package), package):
            yield _blame(found, package, module, snapshot, matrix)


def _blame(
    found: Match, package: Package, module: str, snapshot: Snapshot, matrix: Matrix
) -> Problem:
    """Either the package moves into the range, or the one that called it moves."""
    environment = snapshot.environment
    wanted = found.versions(package)
    tensorflow = environment.tensorflow_package()
    allowed = declared(tensorflow, snapshot).get(package.name) if tensorflow else None
    allowed = allowed or SpecifierSet()
    owners = environment.live.failed_imports[module].owners
    callers = (environment.package(name) for name in owners if name != package.name)
    # Where TensorFlow itself rules this version out, it does not matter who tripped first.
    caller = next(callers, tensorflow) if admits(allowed, package) else tensorflow
    is_stale = found.signature.stale_caller
    culprit, kept, summary = package, [], f"Install a {package.name} that fits."
    if caller is not None and caller.name not in TENSORFLOW_DISTRIBUTIONS:
        is_tied_to_tensorflow = matrix.companion(caller.name) is not None
        if not overlap(allowed, wanted) or (is_stale and not is_tied_to_tensorflow):
            culprit, kept = caller, [package]
            wanted = SpecifierSet(f"{'>' if is_stale else '<'}{caller.release}")
            summary = f"Install {'a newer' if is_stale else 'an older'} {caller.name}."
    return Problem(
        title=f"{caller or module} cannot run with {package}",
        evidence=[found.meaning],
        culprits=[culprit.name],
        fix=install_keeping_tensorflow(summary, {culprit.name: wanted}, snapshot, matrix, kept),
        subject=PackageNamed(culprit.name),
        accounts_for=with_same_failure(environment, module),
        tentative=True,
    )
