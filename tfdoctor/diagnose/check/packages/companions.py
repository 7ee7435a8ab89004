"""Packages that build on TensorFlow and must be in step with it."""

from collections.abc import Iterator

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.packages.blame import VERSIONS, installed_companions, with_same_failure
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, Remedy
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.diagnose.subjects import PackageNamed
from tfdoctor.knowledge.matrix import solve
from tfdoctor.knowledge.matrix.query import needs_of, paired_versions
from tfdoctor.knowledge.matrix.schema import Companion, Need
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.facts import NotKnown, Unknown
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import Package, normalised
from tfdoctor.model.requirements import admits, lowest
from tfdoctor.model.steps import ImportOf

ANY = SpecifierSet()


def _unproven(snapshot: Snapshot, matrix: Matrix) -> Iterator[tuple[Companion, Package, str]]:
    """Each installed companion that has not been seen to work, with the import that loads it."""
    environment = snapshot.environment
    for companion in matrix.companions:
        package = environment.package(companion.package)
        module = companion.module or "tensorflow"
        if package is not None and not environment.live.imported(module):
            yield companion, package, module


def _pairs(companion: Companion, tensorflow: Package, snapshot: Snapshot) -> list[SpecifierSet]:
    return paired_versions(companion, tensorflow.release, Host.of(snapshot).python, None)


def _is_refused(companion: Companion, package: Package, pairs: list[SpecifierSet]) -> bool:
    """Its own version check will raise, so no import is needed to know."""
    return (
        companion.refuses_older_tensorflow
        and bool(pairs)
        and all(not admits(pair, package) and package.release > lowest(pair) for pair in pairs)
    )


@rule("packages.companion-mismatch", Severity.ERROR, checks=VERSIONS, traits=Trait.ANY_PACKAGE)
@usual_fix("Install the {culprit} that was made for this TensorFlow.")
def companion_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A companion, such as TensorFlow Probability or tf-keras, was made for another TensorFlow.

    Many declare no TensorFlow version, so installers take the newest. A version that is out of
    step but works is left alone. If none fits this TensorFlow, the fix changes TensorFlow.
    """
    environment = snapshot.environment
    if (tensorflow := environment.tensorflow_package()) is None:
        return
    failed = environment.live.failed_imports
    untried = []
    for companion, package, module in _unproven(snapshot, matrix):
        pairs = _pairs(companion, tensorflow, snapshot)
        if any(admits(pair, package) for pair in pairs):
            continue
        # Under TF_USE_LEGACY_KERAS, or as a plug-in, it takes TensorFlow's own import down.
        at_stake = [
            name
            for name, failure in failed.items()
            if name == companion.module or package.name in (*failure.owners, *failure.named)
        ]
        is_refused = _is_refused(companion, package, pairs)
        if not at_stake and not is_refused:
            untried.append(str(package))
            continue
        fits = f"{package.name}{pairs[0]}" if pairs else f"No release of {package.name}"
        yield Problem(
            title=f"{package} does not fit {tensorflow}",
            evidence=[f"{fits} goes with this TensorFlow."],
            culprits=[package.name],
            fix=bring_into_step(companion, tensorflow, snapshot, matrix),
            subject=PackageNamed(package.name),
            accounts_for=list(map(ImportOf, at_stake or [module])),
            tentative=not is_refused,
        )
    if untried and isinstance(environment.live.imports, Unknown):
        raise NotKnown(f"{listing(untried)}: out of step, and only an import shows if that matters")


def bring_into_step(
    companion: Companion, tensorflow: Package, snapshot: Snapshot, matrix: Matrix
) -> Remedy:
    host = Host.of(snapshot)
    name = companion.package
    if companion.builds_from_source:
        return Remedy(f"Build {name} again. {companion.note or ''}".strip())
    try:
        wanted = solve.companion_versions(matrix, tensorflow.release, {name: ANY}, host)
    except solve.NoFit:
        return _change_tensorflow(name, tensorflow, snapshot, matrix)
    summary = companion_mismatch.fix.summary.format(culprit=name)
    return install_keeping_tensorflow(summary, wanted, snapshot, matrix)


def _change_tensorflow(
    name: str, tensorflow: Package, snapshot: Snapshot, matrix: Matrix
) -> Remedy:
    wanted = dict.fromkeys(installed_companions(snapshot, matrix), ANY)
    fit = solve.newest_fit(matrix, solve.newest_first(matrix), wanted, Host.of(snapshot))
    if fit is None or not tensorflow.is_stock_wheel:
        return Remedy(f"Uninstall {name}, or see what it needs with `tfdoctor plan {name}`.")
    release, versions = fit
    return Install(
        f"Uninstall {name} if you do not use it. Otherwise TensorFlow has to change, to "
        f"{release.version}.",
        Change([f"{tensorflow.name}=={release.version}", *solve.as_requirements(versions)]),
    )


@rule("packages.companion-needs", Severity.ERROR, checks=VERSIONS, traits=Trait.ANY_PACKAGE)
@usual_fix("Install what it needs.")
def companion_needs(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A companion imports a package that it does not declare, so no installer brought it.

    TensorFlow Probability needs tf-keras, and on recent Pythons setuptools.
    """
    environment = snapshot.environment
    if (tensorflow := environment.tensorflow_package()) is None:
        return
    failed = environment.live.failed_imports
    for companion, package, module in _unproven(snapshot, matrix):
        if _is_refused(companion, package, _pairs(companion, tensorflow, snapshot)):
            continue
        host = Host.of(snapshot)
        lacking = {}
        for need in needs_of(companion, package.release, tensorflow.release, host.python):
            requirement = Requirement(need.requirement)
            found = environment.package(normalised(requirement.name))
            is_met = found is not None and admits(requirement.specifier, found)
            if not is_met and (need.always or module in failed):
                lacking[normalised(requirement.name)] = need, requirement.specifier
        needs = [need for need, _ in lacking.values()]
        if module in failed and not any(_is_about(need, failed[module]) for need in needs):
            continue
        try:
            asked = {name: versions for name, (_, versions) in lacking.items()}
            wanted = solve.companion_versions(matrix, tensorflow.release, asked, host)
        except solve.NoFit:
            continue
        if lacking:
            yield Problem(
                title=f"{package} needs {listing(need.requirement for need in needs)}",
                evidence=[f"{need.why} Installers are not told so." for need in needs],
                culprits=list(lacking),
                fix=install_keeping_tensorflow(
                    companion_needs.fix.summary, wanted, snapshot, matrix
                ),
                accounts_for=with_same_failure(environment, module),
            )


def _is_about(need: Need, failure: Failure) -> bool:
    return need.module in failure.message or any(need.module in file for file in failure.files)
