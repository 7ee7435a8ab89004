"""Adds the user's own side to a snapshot: their command's run, and the packages that they use."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from tfdoctor.collect.target.worker import Worker
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package, normalised
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.requirements import declared, markers_of
from tfdoctor.model.snapshot import Snapshot

_FOUNDATIONS = (*TENSORFLOW_DISTRIBUTIONS, "keras", "tf-keras")
_OTHER_BACKENDS = ("jax", "torch")
_ITS_OWN_EXTRAS = ("tensorflow", "tf", "tf2", "keras")
# Many leave the choice among TensorFlow's distributions to the user, and so declare none.
_NAMED_FOR_ONE = re.compile(r"(?:^|-)(?:tensorflow|keras|tf)(?:-|$)")


def with_users_code(
    snapshot: Snapshot,
    worker: Worker,
    matrix: Matrix,
    named: Sequence[str],
    program: ProgramRun | None,
) -> Snapshot:
    environment = snapshot.environment
    found = _dependents(snapshot, matrix) if environment.live.imported("tensorflow") else []
    if not (found or named or program):
        return snapshot
    # Imported late, since a check of TensorFlow alone needs none of them.
    from tfdoctor.collect.probes.dependents import import_dependents
    from tfdoctor.collect.probes.inventory import probe_inventory
    from tfdoctor.collect.program.attribution import attributed

    inventory = probe_inventory(worker, known_or(environment.packages, ()), markers_of(snapshot))
    environment = replace(
        environment,
        dependents=import_dependents(worker, inventory, found, named),
        program=program and attributed(program, inventory),
    )
    return replace(snapshot, environment=environment)


def _dependents(snapshot: Snapshot, matrix: Matrix) -> list[str]:
    """Those that the user chose to install, and that the check has not loaded yet."""
    packages = {package.name: package for package in known_or(snapshot.environment.packages, ())}
    needs = {name: _needs(package, snapshot) for name, package in packages.items()}
    below = set(_FOUNDATIONS)
    while more := {need for name in below for need in needs.get(name, ())} - below:
        below |= more
    above = {name for name in packages if _NAMED_FOR_ONE.search(name)} - below
    while more := {name for name in needs if needs[name] & {*above, *_FOUNDATIONS}} - above - below:
        above |= more
    required = {need for names in needs.values() for need in names}
    has_a_choice = not packages.keys().isdisjoint(_OTHER_BACKENDS)

    def is_untried(name: str) -> bool:
        if (companion := matrix.companion(name)) is None:
            return name != "tfdoctor"
        # It was loaded after Keras, too late to choose a back end of its own.
        is_loaded = companion.module in snapshot.environment.live.working
        return has_a_choice and is_loaded and "keras" in needs[name]

    # One that only another package needs matters only as far as that package imports it.
    return sorted(filter(is_untried, above - required))


def _needs(package: Package, snapshot: Snapshot) -> set[str]:
    has_such_extras = any("extra" in text and "cuda" not in text for text in package.requires)
    extras = _ITS_OWN_EXTRAS if has_such_extras else ("",)
    return {normalised(name) for extra in extras for name in declared(package, snapshot, extra)}
