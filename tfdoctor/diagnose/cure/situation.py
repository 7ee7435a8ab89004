"""Where the search stands after one trial, and a step that it could take from there."""

from dataclasses import dataclass, replace
from enum import IntEnum

from packaging.version import Version

from tfdoctor.diagnose.cure.patient import Patient, resolved_versions
from tfdoctor.diagnose.cure.recipe import FOUNDATIONS, Recipe
from tfdoctor.diagnose.program_faults import lack_in
from tfdoctor.model.cures import Result

KERAS_3 = 3


class Rank(IntEnum):
    """The smallest first."""

    NAMED = 0  # A rule, a signature or the error itself says what is needed.
    SWITCH = 1
    DATE = 2
    EARLIER_RELEASE = 3
    FAR_BACK = 4
    FARTHEST = 5


@dataclass(frozen=True)
class Candidate:
    rank: int
    what: str
    recipe: Recipe


@dataclass(frozen=True)
class Situation:
    """A recipe, and how the program fared with it."""

    recipe: Recipe
    result: Result
    patient: Patient

    @property
    def versions(self) -> dict[str, str]:
        return resolved_versions(self.result.inventory)

    @property
    def entry(self) -> str | None:
        """The package that the user's code called, unless that is TensorFlow or the like."""
        run = self.result.run
        called = [*run.packages_on_stack[:1], *run.uses]
        if run.failure and not run.packages_on_stack:
            called += run.failure.named
        return next((name for name in called if name not in FOUNDATIONS), None)

    @property
    def base(self) -> Recipe:
        """The recipe, with what this run has shown of the packages that the program uses."""
        run, inventory = self.result.run, self.patient.inventory
        scope = {*self.recipe.scope, *run.loaded, *run.packages_on_stack}
        kept = self.recipe.kept or {self.entry} & inventory.roots
        return replace(self.recipe, scope=frozenset(scope), kept=frozenset(filter(None, kept)))

    @property
    def is_at_the_users_call(self) -> bool:
        """The user's own line asks for a name or an argument that the package no longer has."""
        run = self.result.run
        if run.failure is None or not run.stack:
            return False
        lack = lack_in(run, run.failure)
        if lack and lack.asker:
            return lack.asker.is_users
        is_refused = "unexpected keyword argument" in run.failure.message
        return run.stack[-1].is_users or (is_refused and len(run.packages_on_stack) == 1)

    @property
    def runs_on_keras_3(self) -> bool:
        keras = self.versions.get("keras")
        run = self.result.run
        is_loaded = "keras" in run.loaded or not run.loaded
        return keras is not None and Version(keras).major >= KERAS_3 and is_loaded

    @property
    def is_about_keras(self) -> bool:
        """Or may be: the error of a package that is handed a Keras object does not say so."""
        run = self.result.run
        if run.failure is None:
            return True
        lack = lack_in(run, run.failure)
        if lack and lack.package not in ("keras", *self.result.inventory.tensorflows, self.entry):
            return False
        on_keras = {"keras", *self.result.inventory.tensorflows, *self.patient.users_own}
        is_anothers = run.uses and on_keras.isdisjoint(run.uses) and not run.packages_on_stack
        is_missing = any(
            f"named '{missing.name}'" in run.failure.message for missing in run.missing
        )
        has_another_cause = is_missing or is_anothers or run.failure.signal
        return "keras" in run.failure.story.lower() or not has_another_cause
