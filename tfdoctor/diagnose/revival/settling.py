"""Turns a date and a TensorFlow into exact versions, with the project's claims that fit."""

import datetime
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.cure.recipe import ANY, FLAVOURS, LEGACY_KERAS, Recipe
from tfdoctor.diagnose.fitting import constrained, is_within, keras_2_of, limits_for
from tfdoctor.diagnose.names.installed import keras_of
from tfdoctor.diagnose.revival.calendar import Calendar, last_day_as_newest, of_series
from tfdoctor.diagnose.wheel_resolver import WheelResolver
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.knowledge.names.libraries import Release
from tfdoctor.model.cures import Cure
from tfdoctor.model.requirements import overlap
from tfdoctor.model.resolving import NoSolution, Question, Resolver, any_patch
from tfdoctor.model.wishes import Wish

_DAYS_LATER = (0, 120, 365, 1000)  # For a wish that the date cannot meet.
_MOST_RELEASES, _MOST_PYTHONS = 3, 3
_NEVER_BUILT = ("tensorflow", "numpy", "scipy", "h5py", "grpcio", "pandas", "scikit-learn")
_FOR_ONE_TENSORFLOW = ("tensorflow-", "tf-", "dm-sonnet", "keras-")
_AHEAD_OF_TENSORFLOW = datetime.timedelta(14)  # Some companions come out before it does.
_FIRST_WITH_ITS_KERAS = Version("2.5")
HEADLESS_OPENCV = "opencv-python-headless"


@dataclass(frozen=True)
class Settler:
    calendar: Calendar
    resolver: Resolver
    matrix: Matrix
    has_python: Callable[[str], bool]  # It may fetch it.
    has_a_gpu: bool = False
    local: tuple[str, ...] = ()  # pip's words for what the user adds from outside the index.

    def settle(self, recipe: Recipe) -> tuple[Recipe, Cure]:
        """Raises NoSolution. The recipe comes back with its TensorFlow, Python and date."""
        on_offer = (
            own for own in self.releases_for(recipe) if self.calendar.pythons_for(own, None)
        )
        for release in itertools.islice(on_offer, _MOST_RELEASES):
            if answers := list(self._on_each_python(self._for(release, recipe), release)):
                return min(answers, key=lambda answer: len(self.unfollowed(answer[1])))
        raise NoSolution("no TensorFlow can be installed with that")

    def unfollowed(self, cure: Cure) -> list[Wish]:
        """The claims that these versions do not meet."""
        return [
            wish
            for wish in self.calendar.claims.on(cure.python or "")
            if not is_within(cure.install, {wish.name: wish.requirement.specifier})
            or not (wish.is_constraint or wish.name in cure.install)
        ]

    def releases_for(self, recipe: Recipe) -> list[Release]:
        calendar, wanted = self.calendar, recipe.wanted.get("tensorflow", ANY)
        keras, first = recipe.wanted.get("keras", ANY), Version(recipe.series or "0").release

        def distance(release: Release) -> tuple[bool, int]:
            own, number = release.version.release[:2], calendar.releases.index(release)
            return own > first, number if own > first else -number

        fitting = [
            own
            for own in calendar.releases
            if overlap(wanted, of_series(own)) and overlap(keras, _keras_of(own))
        ]
        with_names = [own for own in fitting if own in calendar.with_its_names]
        its_own = [own for own in fitting if own.series == recipe.series]
        return list(dict.fromkeys([*its_own, *sorted(with_names or fitting, key=distance)]))

    def _for(self, release: Release, recipe: Recipe) -> Recipe:
        if release.series != recipe.series:
            as_of = recipe.as_of and self.calendar.in_its_time(release, recipe.as_of)
            recipe = replace(recipe, series=release.series, as_of=as_of, python=None)
        has_keras_2 = self.matrix.keras_generation(release.version) != 3
        needs_no_switch = has_keras_2 and recipe.variables.get(LEGACY_KERAS)
        return recipe.without_legacy_keras() if needs_no_switch else recipe

    def _on_each_python(self, recipe: Recipe, release: Release) -> Iterator[tuple[Recipe, Cure]]:
        """An older Python may have wheels for more of the pins."""
        uploads = self.calendar.pythons_for(release, recipe.as_of)
        found = 0
        for python in sorted(uploads, key=lambda name: name != recipe.python):
            if found and (found == _MOST_PYTHONS or python not in self.calendar.installed):
                return
            uploaded = uploads[python].date  # None where the index gives no dates.
            as_of = recipe.as_of and uploaded and max(recipe.as_of, uploaded)
            core = self._core(replace(recipe, python=python, as_of=as_of), release)
            if core is None or not self.has_python(python):
                continue
            try:
                versions = self.resolver.resolve(self._with_claims(core, python, recipe, release))
            except NoSolution:
                continue
            links = tuple(sorted(recipe.links))
            cure = Cure(versions, (), recipe.variables, python, self.local, links=links)
            cure = replace(cure, as_of=core.as_of, is_from_nothing=True)
            yield replace(recipe, python=python, as_of=core.as_of), cure
            found += 1
            if python == recipe.python or not self._would_gain(cure):
                return

    def _would_gain(self, cure: Cure) -> bool:
        return any(wish.name != "tensorflow" for wish in self.unfollowed(cure))

    def _core(self, recipe: Recipe, release: Release) -> Question | None:
        """What must hold. It builds nothing, since that Python may not be here yet."""
        assert recipe.python is not None
        limits = {
            **limits_for(str(release.version), self.matrix, recipe.variables),
            **keras_2_of(str(release.version)),
        }
        extra = self.matrix.cuda_extra
        extras = f"[{extra.name}]" if self.has_a_gpu and release.version in extra.tensorflow else ""
        question = Question(
            [f"tensorflow{extras}{of_series(release)}", *as_requirements(recipe.wanted)],
            any_patch(recipe.python),
            constraints=as_requirements(limits),
            excluded=[*FLAVOURS, *(["opencv-python"] if HEADLESS_OPENCV in recipe.wanted else [])],
            only_wheels=sorted(
                {
                    *_NEVER_BUILT,
                    *recipe.unbuildable,
                    *self._compiled([*recipe.wanted], recipe.python),
                }
            ),
        )
        for days in _DAYS_LATER if recipe.as_of else (0,):
            dated = replace(
                question, as_of=recipe.as_of and recipe.as_of + datetime.timedelta(days)
            )
            if _resolves(dated, WheelResolver(self.resolver)):
                return dated
        return None

    def _compiled(self, names: Sequence[str], python: str) -> Iterator[str]:
        """Building an old release of one of these seldom ends well, and may take an hour."""
        for name in names:
            upload = self.resolver.upload(name, any_patch(python), only_wheels=True)
            if upload and upload.is_compiled:
                yield name

    def _with_claims(
        self, core: Question, python: str, recipe: Recipe, release: Release
    ) -> Question:
        wishes = self._heeded(core, python, release)
        asked = {wish.name: wish.spelled("") for wish in reversed(wishes) if not wish.is_constraint}
        asked.pop("tensorflow", None)
        if release.version >= _FIRST_WITH_ITS_KERAS:
            asked.pop("keras", None)
        core = replace(core, only_wheels=[*core.only_wheels, *self._compiled([*asked], python)])
        steps = [_Step(name, text, True) for name, text in reversed(asked.items())]
        steps += [
            _Step(wish.name, f"{wish.name}{wish.requirement.specifier}", False)
            for wish in wishes
            if wish.requirement.specifier and wish.name not in recipe.unpinned
        ]
        steps += self._of_its_day(asked, core, release)
        # Most misfits show without the dependencies, for which no source has to be built.
        alone = self._taking(replace(core, with_dependencies=False), steps, recipe)
        kept = [step for step in steps if step.text in (*alone.requirements, *alone.constraints)]
        return self._taking(replace(core, only_wheels=alone.only_wheels), kept, recipe)

    def _heeded(self, core: Question, python: str, release: Release) -> list[Wish]:
        """A file that pins another TensorFlow also pins the dependencies of that one."""
        claims, series = self.calendar.claims, of_series(release)
        ranges = (wish.requirement.specifier for wish in claims.of_tensorflow[:1])
        is_for_another = not overlap(series, *ranges)
        its_own = WheelResolver(self.resolver).resolve(core) if is_for_another else {}
        stale = [*core.excluded, *(name for name in its_own if not claims.is_imported(name))]
        return [wish for wish in claims.on(python, release) if wish.name not in stale]

    def _taking(self, question: Question, steps: Sequence["_Step"], recipe: Recipe) -> Question:
        """As many as can be met, the earlier ones first."""
        wider = question
        for step in steps:
            wider = step.added_to(wider)
        if not steps or _resolves(wider, self.resolver):
            return wider
        if steps[1:]:
            half = len(steps) // 2
            return self._taking(self._taking(question, steps[:half], recipe), steps[half:], recipe)
        name = steps[0].name
        if not steps[0].is_asked or name in (*_NEVER_BUILT, *recipe.unbuildable):
            return question
        if not question.with_dependencies:  # It had no wheel at that date.
            lenient = replace(wider, only_wheels=[own for own in wider.only_wheels if own != name])
        elif name not in question.only_wheels:
            # Its setup script may import NumPy, which is there only once the rest is installed.
            lenient = replace(wider, unbuilt=[*wider.unbuilt, name])
        else:
            return question
        return lenient if _resolves(lenient, self.resolver) else question

    def _of_its_day(
        self, asked: Mapping[str, str], question: Question, release: Release
    ) -> Iterator["_Step"]:
        """A companion declares no TensorFlow, and its later releases refuse an older one."""
        last_day = last_day_as_newest(release)
        if last_day is None or question.as_of is None or question.as_of < last_day:
            return
        for name in (name for name in asked if name.startswith(_FOR_ONE_TENSORFLOW)):
            alone = Question([name], question.python, with_dependencies=False)
            try:
                then = self.resolver.resolve(replace(alone, as_of=last_day - _AHEAD_OF_TENSORFLOW))
            except NoSolution:
                continue
            yield _Step(name, f"{name}<={then[name]}", False)


@dataclass(frozen=True)
class _Step:
    name: str
    text: str
    is_asked: bool  # Otherwise it only limits the package.

    def added_to(self, question: Question) -> Question:
        if self.is_asked:
            return replace(question, requirements=[*question.requirements, self.text])
        return constrained(question, self.text)


def _keras_of(release: Release) -> SpecifierSet:
    if keras_of(release) == 3:
        return SpecifierSet(">=3")
    return keras_2_of(str(release.version)).get("keras", of_series(release))


def _resolves(question: Question, resolver: Resolver) -> bool:
    try:
        resolver.resolve(question)
    except NoSolution:
        return False
    return True
