"""The search itself. An error that comes later is progress, so faults are peeled one by one."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from tfdoctor.diagnose.cure.candidates import from_rules, named_by_the_failure
from tfdoctor.diagnose.cure.going_back import (
    by_date,
    earlier_releases,
    on_other_pythons,
    without_warnings,
)
from tfdoctor.diagnose.cure.hopeless import why_no_install_helps, why_none_passed
from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.progress import Progress, gist, progress, would_lack_it_too
from tfdoctor.diagnose.cure.recipe import Recipe
from tfdoctor.diagnose.cure.settling import settle
from tfdoctor.diagnose.cure.shrinking import shrunk
from tfdoctor.diagnose.cure.situation import Candidate, Situation
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.model.cures import CannotTry, Cure, Laboratory, Result, SearchOver
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.resolving import IndexUnusable, NoSolution


class Tier(IntEnum):
    """A later one is tried only when the earlier ones have nothing left."""

    WITHIN_RANGES = 0
    BREAKING_A_RANGE = 1
    OTHER_PYTHON = 2


_MOST_TRIALS = {Tier.WITHIN_RANGES: 14, Tier.BREAKING_A_RANGE: 5, Tier.OTHER_PYTHON: 12}
_MOST_TRIALS_FOR_A_CLEANER_CURE = 4
_WORTH_OF_PROGRESS = 2  # In ranks.


@dataclass(frozen=True)
class Step:
    """A cure that was tried, and the way to it."""

    recipe: Recipe
    cure: Cure
    result: Result
    depth: int = 0  # How many faults it has got past.
    overcome: tuple[ProgramRun, ...] = ()


@dataclass(frozen=True)
class Outcome:
    proven: Step | None
    farthest: Step | None  # If none is proven: one that got past the first fault.
    reason: str | None  # Why the search ended without one.


@dataclass
class _Pending:
    origin: Step
    candidate: Candidate
    tier: Tier
    settled: tuple[Recipe, Cure] | None = None

    @property
    def priority(self) -> tuple[int, int]:
        return self.tier, self.candidate.rank - _WORTH_OF_PROGRESS * self.origin.depth


@dataclass
class Search:
    patient: Patient
    laboratory: Laboratory
    start: Step  # The failure, as it was reproduced.
    _pending: list[_Pending] = field(default_factory=list)
    _results: dict[tuple[object, ...], Result | None] = field(default_factory=dict)
    _tried: list[tuple[Cure, Result]] = field(default_factory=list)
    _spent: Counter[Tier] = field(default_factory=Counter)
    _best: Step | None = None
    _farthest: Step | None = None

    def run(self, remedies: Sequence[Remedy]) -> Outcome:
        """`remedies` are those of the errors that `check` found."""
        self._results[Cure().key] = self.start.result
        self._tried.append((Cure(), self.start.result))
        try:
            self._offer(self.start, from_rules(remedies, self._situation(self.start)))
            self._expand(self.start)
            self._find()
            self._shrink()
            reason = why_none_passed(
                self.patient, len(self._results) - 1, self.laboratory.other_pythons()
            )
        except (SearchOver, IndexUnusable) as ending:
            reason = str(ending)
        return Outcome(self._best, self._farthest, None if self._best else reason)

    def _find(self) -> None:
        further_trials = 0
        while further_trials < _MOST_TRIALS_FOR_A_CLEANER_CURE and (pending := self._next()):
            further_trials += self._best is not None
            step = self._try(pending)
            if step is None:
                continue
            if not step.result.has_passed:
                self._learn_from(step, pending.origin)
                continue
            if self._best is None or self._flaws(step) < self._flaws(self._best):
                self._best = step
            if not any(self._flaws(step)):
                return
            if warnings := self._new_warnings(step):
                self._pending.clear()
                self._offer(step, without_warnings(warnings, self._situation(step)))

    def _shrink(self) -> None:
        best = self._best
        if best is None or best.recipe.as_of is None or best.cure.python is not None:
            return
        smaller = shrunk(
            best.recipe, best.cure, best.result, best.overcome, self.patient, self._trial
        )
        if smaller is not None:
            self._best = Step(best.recipe, *smaller, best.depth, best.overcome)

    def _next(self) -> _Pending | None:
        """The most promising one that resolves to something new."""
        while self._pending:
            pending = min(self._pending, key=lambda pending: pending.priority)
            self._pending.remove(pending)
            is_worse = self._best is not None and pending.tier > _tier_of(self._best.cure)
            if is_worse or self._spent[pending.tier] >= _MOST_TRIALS[pending.tier]:
                continue
            try:
                pending.settled = pending.settled or settle(pending.candidate.recipe, self.patient)
            except NoSolution:
                continue
            cure = pending.settled[1]
            if _tier_of(cure) > pending.tier:
                pending.tier = _tier_of(cure)
                self._pending.append(pending)
            elif cure.key not in self._results and not self._is_pointless(cure, pending.origin):
                return pending
        return None

    def _is_pointless(self, cure: Cure, origin: Step) -> bool:
        return would_lack_it_too(cure, origin.result, self._tried, self.patient.versions)

    def _try(self, pending: _Pending) -> Step | None:
        assert pending.settled is not None
        recipe, cure = pending.settled
        origin = pending.origin
        self._spent[pending.tier] += 1
        try:
            result = self._trial(cure, pending.candidate.what)
        except CannotTry:
            return None
        self._tried.append((cure, result))
        gain = Progress.LATER if result.has_passed else progress(origin.result, result)
        if gist(result.run) == gist(origin.result.run):
            gain = Progress.EARLIER  # So that its siblings come before what follows from it.
        return Step(
            recipe, cure, result, origin.depth + gain, (*origin.overcome, origin.result.run)
        )

    def _trial(self, cure: Cure, what: str) -> Result:
        if cure.key not in self._results:
            self._results[cure.key] = None
            self._results[cure.key] = self.laboratory.trial(cure, what)
        if (result := self._results[cure.key]) is None:
            raise CannotTry
        return result

    def _learn_from(self, step: Step, origin: Step) -> None:
        is_past_the_fault = progress(self.start.result, step.result) is Progress.LATER
        if is_past_the_fault and (self._farthest is None or step.depth > self._farthest.depth):
            self._farthest = step
        if why := why_no_install_helps(step.result.run):
            if is_past_the_fault and self._best is None:
                self._farthest = step
                raise SearchOver(f"past the first fault, {why}")
        elif (
            gist(step.result.run) != gist(origin.result.run)
            or step.cure.python != origin.cure.python
        ):
            self._expand(step)

    def _expand(self, step: Step) -> None:
        situation = self._situation(step)
        self._offer(step, named_by_the_failure(situation))
        self._offer(step, by_date(situation))
        self._offer(step, earlier_releases(situation))
        self._offer(step, on_other_pythons(situation, self.laboratory.other_pythons()))

    def _offer(self, origin: Step, candidates: Iterable[Candidate]) -> None:
        for candidate in candidates:
            tier = Tier.OTHER_PYTHON if candidate.recipe.python else Tier.WITHIN_RANGES
            self._pending.append(_Pending(origin, candidate, tier))

    def _situation(self, step: Step) -> Situation:
        return Situation(step.recipe, step.result, self.patient)

    def _flaws(self, step: Step) -> tuple[bool, bool, int]:
        result = step.result
        return bool(result.run.hidden_errors), result.lost_gpu, len(self._new_warnings(step))

    def _new_warnings(self, step: Step) -> list[str]:
        return new_warnings(step.result.run, self.start.result.run)


def new_warnings(run: ProgramRun, before: ProgramRun) -> list[str]:
    return [line for line in run.reinterpretations if line not in before.reinterpretations]


def _tier_of(cure: Cure) -> Tier:
    if cure.python is not None:
        return Tier.OTHER_PYTHON
    return Tier.BREAKING_A_RANGE if cure.broken_ranges else Tier.WITHIN_RANGES
