"""The search from a project that has no environment yet."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from msgspec import structs

from tfdoctor.diagnose.cure.by_name import change_behind
from tfdoctor.diagnose.cure.candidates import named_by_the_failure
from tfdoctor.diagnose.cure.going_back import earlier_releases
from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.progress import Progress, gist, progress, suspects, would_lack_it_too
from tfdoctor.diagnose.cure.recipe import ANY, LEGACY_KERAS, Recipe
from tfdoctor.diagnose.cure.search import Outcome, Search, Step, Tier
from tfdoctor.diagnose.cure.situation import Candidate, Rank, Situation
from tfdoctor.diagnose.fitting import is_within
from tfdoctor.diagnose.program_faults import missing_module
from tfdoctor.diagnose.revival.claims import BY_ITS_NAMES
from tfdoctor.diagnose.revival.dead_ends import dead_end, program_missed_by, unknown_import
from tfdoctor.diagnose.revival.settling import HEADLESS_OPENCV, Settler
from tfdoctor.knowledge.names.libraries import PYTHON
from tfdoctor.knowledge.names.spelling import as_written
from tfdoctor.knowledge.programs import missing_in
from tfdoctor.knowledge.warnings import tensorflows_without
from tfdoctor.model.cures import CannotTry, Cure, DoesNotBuild, Laboratory, SearchOver
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import IndexUnusable, any_patch
from tfdoctor.model.snapshot import Snapshot

_NO_SCREEN = re.compile(
    r"no display name|connect to (?:the )?display|'headless' is currently|_tkinter"
)


class RevivalSearch(Search):
    def __init__(self, settler: Settler, laboratory: Laboratory, machine: Snapshot) -> None:
        super().__init__(laboratory)
        self._settler, self._machine = settler, machine
        self.failed_builds: list[DoesNotBuild] = []

    def run(self, starts: Iterable[Candidate]) -> Outcome:
        """Its reason is None too where the candidates simply ran out."""
        reason = None
        try:
            self.offer(None, starts)
            self.find()
        except (SearchOver, IndexUnusable) as ending:
            reason = str(ending)
        return Outcome(self.best, self.farthest, None if self.best else reason)

    def tier_of(self, recipe: Recipe) -> Tier:
        return Tier.OTHER_PYTHON

    def settle(self, recipe: Recipe) -> tuple[Recipe, Cure]:
        return self._settler.settle(recipe)

    def situation(self, step: Step) -> Situation:
        environment, settler = self._machine.environment, self._settler
        python = structs.replace(environment.python, version=any_patch(str(step.cure.python)))
        environment = structs.replace(environment, interpreter=python)
        snapshot = structs.replace(self._machine, environment=environment)
        patient = Patient(snapshot, step.result.inventory, settler.matrix, settler.resolver)
        return Situation(step.recipe, step.result, patient)

    def warnings_of(self, step: Step) -> list[str]:
        """Its authors saw the others too."""
        return [line for line in step.result.run.reinterpretations if tensorflows_without(line)]

    def is_pointless(self, cure: Cure, origin: Step) -> bool:
        return would_lack_it_too(cure, origin.result, self.tried, {})

    def after_a_refusal(self, recipe: Recipe, refusal: CannotTry) -> Iterator[Candidate]:
        if isinstance(refusal, DoesNotBuild):
            self.failed_builds.append(refusal)
            recipe = replace(recipe, unbuildable=recipe.unbuildable | {refusal.package})
            yield Candidate(Rank.NAMED, f"a wheel of {refusal.package}, or none of it", recipe)

    def learn_from(self, step: Step, origin: Step | None) -> None:
        if self.farthest is None or progress(self.farthest.result, step.result) is Progress.LATER:
            self.farthest = step
        situation = self.situation(step)
        named = [*self._for_the_project(situation), *_named(situation)]
        named = [own for own in named if _adds_to(own.recipe, step)]
        if program := program_missed_by(step.result.run):  # A package of its name only calls it.
            named = [
                own
                for own in named
                if program.debian not in own.recipe.wanted.keys() - step.recipe.wanted.keys()
            ]
        reason = dead_end(step.result, has_a_lead=bool(named))
        reason = reason or (None if named else unknown_import(step.result))
        if reason and self.best is None:
            self.farthest = step
            raise SearchOver(reason)
        alike = sum(gist(result.run) == gist(step.result.run) for _, result in self.tried)
        if origin is None or gist(step.result.run) != gist(origin.result.run):
            self.offer(step, named)
        if alike == 1:
            self.offer(step, self._without_pins(situation))
            self.offer(step, earlier_releases(situation))

    def _for_the_project(self, situation: Situation) -> Iterator[Candidate]:
        run, recipe = situation.result.run, situation.recipe
        if run.failure is None:
            return
        story, checkout = run.failure.story, self._settler.calendar.claims.checkout
        if module := missing_module(run, run.failure):
            home = checkout.homes.get(module.partition(".")[0])
            if home and not any(missing.requirement for missing in run.missing):
                linked = replace(recipe, links=recipe.links | {str(home)})
                yield Candidate(Rank.NAMED, f"the project's own {module} on the path", linked)
            yield from self._left_out(module, situation)
        if _NO_SCREEN.search(story) and "matplotlib" in (*run.loaded, *run.packages_on_stack):
            without = recipe.setting({"MPLBACKEND": "Agg"})
            yield Candidate(Rank.NAMED, "MPLBACKEND=Agg, for plots without a screen", without)
        if "opencv-python" in situation.versions and missing_in(story) and ".so" in story:
            yield Candidate(Rank.NAMED, HEADLESS_OPENCV, recipe.wanting({HEADLESS_OPENCV: ANY}))

    def _without_pins(self, situation: Situation) -> Iterator[Candidate]:
        """A pin may be too old for this Python, or never have been tried."""
        wishes, recipe = self._settler.calendar.claims.wishes, situation.recipe
        written = (wish for wish in wishes if wish.place != BY_ITS_NAMES)
        pinned = {wish.name for wish in written if wish.requirement.specifier} - {"tensorflow"}
        blamed = [
            name for name in suspects(situation.result.run) if name in pinned - recipe.unpinned
        ]
        for name in blamed[:1]:
            freed = replace(recipe, unpinned=recipe.unpinned | {name})
            yield Candidate(Rank.SWITCH, f"{name} of that day, in place of its pin", freed)
        if pinned - recipe.unpinned:
            freed = replace(recipe, unpinned=frozenset(pinned))
            yield Candidate(Rank.EARLIER_RELEASE, "the releases of that day, with no pins", freed)

    def _left_out(self, module: str, situation: Situation) -> Iterator[Candidate]:
        """What the project's files list, and was not asked for or could not be had at its date."""
        claims, word = self._settler.calendar.claims, normalised(module.partition(".")[0])
        listed = (wish for wish in claims.checkout.declared.packages if not wish.is_condas_name)
        asked = (wish for wish in claims.wishes if not wish.is_constraint)
        for name in dict.fromkeys(wish.name for wish in (*listed, *asked)):
            if word in name and name not in situation.versions:
                recipe = situation.recipe.wanting({name: ANY})
                yield Candidate(Rank.NAMED, f"{name}, for the module {module}", recipe)


def _named(situation: Situation) -> Iterator[Candidate]:
    verdict = change_behind(situation.result)
    if verdict and verdict.library.name != PYTHON:
        name, lacking = verdict.library.name, as_written(verdict.history.name)
        recipe = situation.recipe.wanting({name: verdict.versions})
        yield Candidate(Rank.NAMED, f"{name}{verdict.versions}, which has {lacking}", recipe)
    for candidate in named_by_the_failure(situation):
        # The release that the authors had comes before a switch on a later one.
        is_a_switch = candidate.recipe.variables.get(LEGACY_KERAS)
        yield replace(candidate, rank=Rank.FAR_BACK) if is_a_switch else candidate


def _adds_to(recipe: Recipe, step: Step) -> bool:
    """Whether it asks for anything that this step did not have."""
    installed = step.cure.install
    has_all = recipe.wanted.keys() <= installed.keys() and is_within(installed, recipe.wanted)
    return not has_all or (recipe.variables, recipe.links) != (
        step.recipe.variables,
        step.recipe.links,
    )
