"""Candidates from the past: the dependencies of a date, an earlier release, an older Python."""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.cure.progress import suspects
from tfdoctor.diagnose.cure.recipe import ANY, FOUNDATIONS, Recipe, as_resolved
from tfdoctor.diagnose.cure.settling import first_tensorflow_date
from tfdoctor.diagnose.cure.situation import KERAS_3, Candidate, Rank, Situation
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.knowledge.warnings import tensorflows_without

_YEARS_BACK = (1, 2, 4, 6, 8)
_SERIES_BACK = (3, 7, 15)
_MOST_SUSPECTS = 2
_NEWER_LANGUAGE = re.compile(
    r"SyntaxError|object is not subscriptable|operand type\(s\) for \||from '(?:typing|functools)'"
    r"|'(?:str|int)' object has no attribute|module '(?:typing|functools|math|importlib)"
)
_DAY = datetime.timedelta(1)


def by_date(situation: Situation) -> Iterator[Candidate]:
    python = situation.recipe.python or situation.patient.python
    first = first_tensorflow_date(python, situation.patient)
    for rank, what, recipe in _dated_recipes(situation):
        if first and recipe.as_of and recipe.as_of < first:
            what = f"as of {first}, when this Python first had a TensorFlow"
        yield Candidate(rank, f"the dependencies {what}", recipe)


def on_other_pythons(situation: Situation, versions: Sequence[str]) -> Iterator[Candidate]:
    """For each date, the newest Python for which there was a TensorFlow then."""
    patient = situation.patient
    own = patient.snapshot.environment.python.minor_version
    firsts = {name: first_tensorflow_date(name, patient) for name in (*versions, own)}
    dates = {name: first for name, first in firsts.items() if first}
    for rank, what, recipe in _dated_recipes(situation):
        assert recipe.as_of is not None
        ready = [name for name, first in dates.items() if first <= recipe.as_of]
        python = max(ready, key=Version, default=min(dates, key=Version, default=own))
        if python in (own, situation.recipe.python):
            continue
        if Version(python) < Version(own) or _may_need_a_newer_python(situation):
            yield Candidate(
                rank,
                f"Python {python}, with the dependencies {what}",
                replace(recipe, python=python),
            )


def _may_need_a_newer_python(situation: Situation) -> bool:
    failure = situation.result.run.failure
    return failure is not None and _NEWER_LANGUAGE.search(failure.message) is not None


def _dated_recipes(situation: Situation) -> Iterator[tuple[Rank, str, Recipe]]:
    patient, base = situation.patient, situation.base.without_legacy_keras()
    # A range that was found for today's versions says nothing of another date's.
    added = {
        name: ANY for name in base.wanted if name not in patient.versions or name == "setuptools"
    }
    base = replace(base, wanted=added)
    newest = None
    for package in _packages_to_date(situation):
        version = patient.versions[package]
        upload = patient.resolver.upload(f"{package}=={version}", patient.python)
        if upload is None or upload.date is None:
            continue
        newest = newest or upload.date
        if package not in FOUNDATIONS:
            recipe = replace(base, as_of=upload.date, kept=base.kept | {package})
            rank = Rank.DATE if newest == upload.date else Rank.FAR_BACK
            yield rank, f"as of {upload.date}, when {package} {version} came out", recipe
    if newest is None:
        return
    may_be_keras_3 = situation.runs_on_keras_3 and situation.is_about_keras
    if may_be_keras_3 and (last_day := _last_day_of_keras_2(situation)) and last_day < newest:
        yield Rank.FAR_BACK, f"as of {last_day}, before Keras 3", replace(base, as_of=last_day)
    for years in _YEARS_BACK:
        date = newest - years * 365 * _DAY
        yield Rank.FARTHEST, f"as of {date}", replace(base, as_of=date)


def _packages_to_date(situation: Situation) -> list[str]:
    """The one that the user called, those in which it failed, and else TensorFlow itself."""
    patient, run = situation.patient, situation.result.run
    own = sorted(patient.users_own.intersection(run.loaded))
    called = [*sorted(situation.base.kept), *filter(None, [situation.entry]), *own]
    names = [
        name for name in (*called, *reversed(run.packages_on_stack)) if name not in FOUNDATIONS
    ]
    if "tensorflow" in map(as_resolved, (*run.loaded, *run.packages_on_stack)):
        names.append("tensorflow")
    return [
        name for name in dict.fromkeys(names) if name in patient.versions.keys() - patient.immovable
    ]


def _last_day_of_keras_2(situation: Situation) -> datetime.date | None:
    patient = situation.patient
    first = min(release.version for release in patient.matrix.releases if release.keras == KERAS_3)
    upload = patient.resolver.upload(
        f"tensorflow>={minor(first)}", patient.python, oldest=True, only_wheels=True
    )
    if upload is None or upload.date is None or minor(Version(upload.version)) != minor(first):
        return None
    return upload.date - 30 * _DAY  # Its companions and release candidates came out first.


def earlier_releases(situation: Situation) -> Iterator[Candidate]:
    """Of the packages that a failure points at. It needs no dates."""
    base, versions = situation.base, situation.versions
    fixed = set(situation.patient.immovable)
    if not situation.is_at_the_users_call:
        fixed |= {*base.kept, *situation.patient.users_own}
    movable = [name for name in suspects(situation.result.run) if name in versions.keys() - fixed]
    for number, name in enumerate(movable[:_MOST_SUSPECTS]):
        series = _earlier_series(name, Version(versions[name]), situation)
        older_majors = [
            version for version in series if version.major < Version(versions[name]).major
        ]
        steps = [series[back - 1] for back in _SERIES_BACK if back <= len(series)]
        # The oldest comes early: if that fails in the same way, those between are passed over.
        order = [*(older_majors or steps or series)[:1], *series[-1:], *steps, *series[:1]]
        for step, version in enumerate(dict.fromkeys(order)):
            rank = Rank.EARLIER_RELEASE + number + min(step, 1)
            recipe = base.wanting({name: SpecifierSet(f"<={version}")})
            yield Candidate(rank, f"an earlier {name}, {version}", recipe)


def _earlier_series(name: str, installed: Version, situation: Situation) -> list[Version]:
    """The last release of each minor version that can be had for this Python, the newest first."""
    patient, found = situation.patient, [installed]
    python = situation.recipe.python or patient.python
    while len(found) <= _SERIES_BACK[-1]:
        below = f"{name}<{minor(found[-1])}"
        upload = patient.resolver.upload(below, python, only_wheels=name in patient.compiled)
        if upload is None:
            break
        found.append(Version(upload.version))
    return found[1:]


def without_warnings(warnings: Sequence[str], situation: Situation) -> Iterator[Candidate]:
    """For a run that has passed, but not as it is written."""
    base = situation.base.without_legacy_keras()
    known = list(filter(None, map(tensorflows_without, warnings)))
    for versions in known:
        yield Candidate(
            Rank.NAMED,
            f"tensorflow{versions}, which heeds it",
            base.wanting({"tensorflow": versions}),
        )
    if not known:
        if situation.runs_on_keras_3:
            recipe = base.wanting({"keras": SpecifierSet(f"<{KERAS_3}")})
            yield Candidate(Rank.NAMED, "the last TensorFlow that came with Keras 2", recipe)
        yield from by_date(situation)
