"""Installs packages without changing TensorFlow or crossing its limits."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace
from packaging.specifiers import SpecifierSet

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.installers.change import name_in
from tfdoctor.diagnose.remedies import Install
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Limit
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.facts import known_or, parse_version
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.requirements import declared, overlap
from tfdoctor.model.snapshot import Snapshot

_FAR_FUTURE = "9999"
_MOST_NAMED = 3


def limits_in_force(snapshot: Snapshot, matrix: Matrix, tensorflow: Package) -> dict[str, Limit]:
    if tensorflow.installer == "conda":
        # Compiled anew, against other versions than the wheels were. Most of conda's pins are
        # tighter than need be, but NumPy's stands for its binary interface.
        numpy = declared(tensorflow, snapshot).get("numpy") if tensorflow.conda_build else None
        why = "conda's record of this build says so."
        return {"numpy": Limit(SpecifierSet(), "numpy", numpy, why, "conda-meta")} if numpy else {}
    if not matrix.predates(tensorflow):
        names = {limit.package for limit in matrix.limits} & snapshot.environment.versions.keys()
        packages = map(snapshot.environment.package, names)
        installed = {package.name: package.version for package in packages if package}
        return matrix.limits_of(parse_version(tensorflow.version), installed)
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
    in_the_command = {*versions, *(package.name for package in kept)}
    clashes = _heed_other_packages(versions, in_the_command, snapshot)
    alone = {
        companion.package: versions.pop(companion.package)
        for companion in matrix.companions
        if companion.requires_tensorflow_by_name
        and companion.package in wanted
        and tensorflow.name != TENSORFLOW_DISTRIBUTIONS[0]
    }
    if alone and snapshot.environment.python.project and tensorflow.name == "tensorflow-cpu":
        # A project's tool installs nothing without its dependencies.
        whole = replace(tensorflow, name="tensorflow")
        pins = [whole.pin, *as_requirements(versions | alone)]
        swap = f"{listing(alone)} asks for `tensorflow`, so {whole} replaces {tensorflow}."
        return Install(f"{summary} {swap}{clashes}", Change(pins, kept[1:], remove=[tensorflow]))
    change = Change(as_requirements(versions), kept, install_alone=as_requirements(alone))
    return Install(f"{summary} TensorFlow stays as it is.{clashes}", change)


def _heed_other_packages(
    versions: dict[str, SpecifierSet], in_the_command: set[str], snapshot: Snapshot
) -> str:
    """pip heeds only the packages that it is given. Adds the others' ceilings to `versions`.

    Where one of them allows no version that will do, the returned sentence says so.
    """
    clashes = []
    for holder in known_or(snapshot.environment.packages, ()):
        is_heeded = holder.name in in_the_command or holder.name in TENSORFLOW_DISTRIBUTIONS
        mentions = any(name_in(text) in versions for text in holder.requires)
        if is_heeded or not mentions:
            continue
        for name, allowed in declared(holder, snapshot).items():
            if name not in versions:
                continue
            if not overlap(allowed, versions[name], *_declared_by_tensorflow(name, snapshot)):
                clashes.append(f"{holder} declares {name}{allowed}")
                continue
            for bound in allowed:
                is_a_ceiling = bound.operator in ("<", "<=", "==", "~=")
                above = SpecifierSet(f">{bound.version.removesuffix('.*')}")
                if is_a_ceiling and overlap(versions[name], above):
                    versions[name] &= str(bound)
    if not clashes:
        return ""
    return f" But {listing(clashes, _MOST_NAMED)}, and may stop working."


def _declared_by_tensorflow(name: str, snapshot: Snapshot) -> list[SpecifierSet]:
    tensorflow = snapshot.environment.tensorflow_package()
    versions = declared(tensorflow, snapshot).get(name) if tensorflow else None
    return [versions] if versions else []
