"""Takes from a date's whole set of versions only what the program needs."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.progress import suspects
from tfdoctor.diagnose.cure.recipe import Recipe, as_resolved
from tfdoctor.diagnose.cure.settling import exactly, settle
from tfdoctor.model.cures import CannotTry, Cure, Result
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.resolving import NoSolution

_MOST_TRIALS = 5
_USUAL_SUSPECTS = ("tensorflow", "keras", "numpy")


def shrunk(
    recipe: Recipe,
    cure: Cure,
    passed: Result,
    failures: Sequence[ProgramRun],
    patient: Patient,
    trial: Callable[[Cure, str], Result],
) -> tuple[Cure, Result] | None:
    """`failures` are those that the cure has overcome. Each new one says what else to take."""
    proven = {as_resolved(name): version for name, version in cure.install.items()}
    needed = set(recipe.wanted) & proven.keys()
    for run in failures:
        needed.update(_among(suspects(run), proven)[:1])
    needed = needed or set(_among(_USUAL_SUSPECTS, proven)[:1])
    for _ in range(_MOST_TRIALS):
        try:
            smaller = _with_what_follows(needed, proven, recipe, patient)
        except NoSolution:
            return None
        if len(smaller.install) >= len(cure.install):
            return None
        needed |= set(map(as_resolved, smaller.install)) & proven.keys()
        rest = {name: version for name, version in proven.items() if name not in needed}
        blamed: list[str] = []
        if len(smaller.broken_ranges) <= len(cure.broken_ranges):
            try:
                result = trial(smaller, "fewer changes")
            except CannotTry:
                return None
            if _is_as_good(result, passed):
                return smaller, result
            blamed = _among(suspects(result.run), rest)[:1]
        # With nobody to blame, half of the rest: first what the program loads.
        by_use = sorted(
            rest, key=lambda name: (name not in _USUAL_SUSPECTS, name not in passed.run.loaded)
        )
        needed.update(blamed or by_use[: len(by_use) // 2 + 1])
    return None


def _among(names: Iterable[str], versions: Mapping[str, str]) -> list[str]:
    return [name for name in names if name in versions]


def _with_what_follows(
    needed: set[str], proven: Mapping[str, str], recipe: Recipe, patient: Patient
) -> Cure:
    """Whatever has to move with those goes to its proven version, not to some untried one."""
    anchors = set(needed)
    while True:
        wanted = exactly({name: proven[name] for name in anchors})
        _, cure = settle(replace(recipe, as_of=None, wanted=wanted), patient)
        moved = set(map(as_resolved, cure.install)) & proven.keys()
        if moved <= anchors:
            return cure
        anchors |= moved


def _is_as_good(result: Result, passed: Result) -> bool:
    has_new_warnings = set(result.run.reinterpretations) - set(passed.run.reinterpretations)
    is_as_far = result.run.ending in ("passed", passed.run.ending)
    return is_as_far and not has_new_warnings and result.lost_gpu <= passed.lost_gpu
