"""Turns a recipe into exact versions, keeping as much of the environment as the resolver can."""

import contextlib
import datetime
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from packaging.specifiers import SpecifierSet
from packaging.version import Version

from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.recipe import ANY, FLAVOURS, LEGACY_KERAS, Recipe, as_resolved
from tfdoctor.diagnose.fitting import (
    Ranges,
    constrained,
    is_within,
    keras_2_of,
    limits_for,
    resolve_within,
)
from tfdoctor.knowledge.matrix.query import paired_versions
from tfdoctor.model.cures import Cure
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.resolving import NoSolution, Question

# How much later to look where a date has no wheels for this Python.
_DAYS_LATER = (0, 45, 120, 270, 540)
_KERAS_OF_2_5 = "keras-nightly"  # It shares the folder of `keras`.


def settle(recipe: Recipe, patient: Patient) -> tuple[Recipe, Cure]:
    """Raises NoSolution. The recipe comes back without what has turned out to be needless."""
    if recipe.as_of is None:
        versions = _around(recipe.wanted, recipe, patient)
    elif recipe.python is None:
        dated = _as_of_its_date(recipe, patient)
        versions = _around(exactly(dated), recipe, patient)
    else:
        versions = _as_of_its_date(recipe, patient)
    tensorflow = versions.get("tensorflow")
    has_keras_2 = tensorflow and patient.matrix.keras_generation(Version(tensorflow)) != 3
    if has_keras_2 and recipe.variables.get(LEGACY_KERAS):
        return settle(
            recipe.without_legacy_keras().wanting(exactly({"tensorflow": str(tensorflow)})), patient
        )
    if recipe.python is not None:
        return recipe, _new_environment(versions, recipe, patient)
    return recipe, _as_change(versions, recipe, patient)


def exactly(versions: Mapping[str, str]) -> Ranges:
    return {name: SpecifierSet(f"=={version}") for name, version in versions.items()}


def first_tensorflow_date(python: str, patient: Patient) -> datetime.date | None:
    """The day on which TensorFlow first had a wheel for that Python."""
    first = patient.resolver.upload("tensorflow>=1.13", python, oldest=True, only_wheels=True)
    return first.date if first else None


def _held(recipe: Recipe, patient: Patient) -> set[str]:
    return {*patient.immovable, *({*recipe.kept, *patient.users_own} - recipe.wanted.keys())}


def _question(
    free: Iterable[str],
    wanted: Mapping[str, SpecifierSet],
    group: set[str],
    recipe: Recipe,
    patient: Patient,
) -> Question:
    """`group` has the installed packages whose declared ranges count."""
    held = _held(recipe, patient)
    for name in patient.immovable & wanted.keys():
        if not is_within(patient.versions, {name: wanted[name]}):
            raise NoSolution(f"{name} is not from an index, and stays as it is")
    has_pips_cuda = any("nvcc" in name for name in patient.versions)
    names = [name for name in sorted(free) if name not in TENSORFLOW_DISTRIBUTIONS]
    requirements = [
        "tensorflow[and-cuda]" if has_pips_cuda else "tensorflow",
        *(f"{name}{versions}" for name, versions in wanted.items()),
        *patient.requirements_of(held & group),
        *names,
    ]
    return Question(
        requirements,
        recipe.python or patient.python,
        excluded=[*sorted(held), *FLAVOURS],
        only_wheels=patient.compiled,
    )


def _around(wanted: Mapping[str, SpecifierSet], recipe: Recipe, patient: Patient) -> dict[str, str]:
    """Everything else stays, unless a declared range or the matrix moves it."""
    if not wanted and recipe.variables and not recipe.reinstalled:
        return {}
    refusal = NoSolution()
    for question in _from_strict_to_lenient(wanted, recipe, patient):
        try:
            near = replace(question, preferred=patient.versions, own_builds=patient.condas_builds)
            return _resolved(near, recipe, patient)
        except NoSolution as error:
            refusal = error
    raise refusal


def _from_strict_to_lenient(
    wanted: Mapping[str, SpecifierSet], recipe: Recipe, patient: Patient
) -> Iterator[Question]:
    used = _used(recipe, patient) | patient.with_dependencies(wanted)
    # A bystander whose ranges are broken already is not for this cure to mend.
    untidy = {holder for holder, _ in patient.unmet} - used
    everything = patient.versions.keys() - untidy
    tensorflow = patient.versions.get("tensorflow")
    for group in (everything, used):
        question = _question(group, wanted, group, recipe, patient)
        if tensorflow and "tensorflow" not in wanted:
            yield constrained(question, f"tensorflow=={tensorflow}")
        yield question
    at_odds = {as_resolved(normalised(requirement.name)) for _, requirement in patient.unmet}
    as_today = {name: patient.versions[name] for name in at_odds & patient.versions.keys()}
    forced = {**exactly(as_today), **{name: spec for name, spec in wanted.items() if spec != ANY}}
    yield replace(question, overrides=[f"{name}{versions}" for name, versions in forced.items()])


def _resolved(question: Question, recipe: Recipe, patient: Patient) -> dict[str, str]:
    variables = {**patient.snapshot.environment.variables, **recipe.variables}

    def limits(versions: dict[str, str]) -> Ranges:
        if ("tensorflow", versions["tensorflow"]) in question.own_builds:
            return {}
        return limits_for(versions["tensorflow"], patient.matrix, variables)

    versions = resolve_within(patient.resolver, question, limits)
    pairs = _pairs(versions, question.python, patient) if recipe.as_of is None else {}
    if not is_within(versions, pairs):
        ranges = {**limits(versions), **pairs, **exactly({"tensorflow": versions["tensorflow"]})}
        with contextlib.suppress(NoSolution):  # A companion that is out of step often works.
            lines = (f"{name}{spec}" for name, spec in ranges.items())
            return patient.resolver.resolve(constrained(question, *lines))
    return versions


def _pairs(versions: Mapping[str, str], python: str, patient: Patient) -> Ranges:
    """For the companions that move, and for all if TensorFlow does."""
    if (tensorflow := versions.get("tensorflow")) is None:
        return {}
    moved = {name for name, version in versions.items() if patient.versions.get(name) != version}
    release = Version(Version(tensorflow).base_version)
    ranges = keras_2_of(tensorflow) if "tensorflow" in moved else {}
    for companion in patient.matrix.companions:
        if companion.package in versions and moved & {"tensorflow", companion.package}:
            for paired in paired_versions(companion, release, Version(python), None)[:1]:
                ranges[companion.package] = paired
    return ranges


def _as_of_its_date(recipe: Recipe, patient: Patient) -> dict[str, str]:
    """Of what the program uses. The date moves on if this Python had no wheels yet."""
    assert recipe.as_of is not None
    python = recipe.python or patient.python
    start = max(recipe.as_of, first_tensorflow_date(python, patient) or recipe.as_of)
    used = _used(recipe, patient)
    chosen = patient.inventory.roots - _held(recipe, patient) - {"pip", "wheel", "uv", "tf-keras"}
    # What the user installed beside it may not have existed yet, and then stays as it is.
    optional = chosen if recipe.python else chosen & used
    # Before 2.6, TensorFlow did not bring the Keras that `import keras` finds.
    optional |= {"keras"} & used - _held(recipe, patient)
    refusal = NoSolution()
    for days in _DAYS_LATER:
        question = _question((), recipe.wanted, used, recipe, patient)
        question = replace(question, as_of=start + datetime.timedelta(days))
        try:
            versions = _resolved(question, recipe, patient)
        except NoSolution as error:
            refusal = error
            continue
        has_it_already = {*versions, *TENSORFLOW_DISTRIBUTIONS}
        if _KERAS_OF_2_5 in versions:
            has_it_already.add("keras")
        for name in sorted(optional - has_it_already):
            with contextlib.suppress(NoSolution):
                wider = replace(question, requirements=[*question.requirements, name])
                versions, question = _resolved(wider, recipe, patient), wider
        return versions
    raise refusal


def _as_change(versions: Mapping[str, str], recipe: Recipe, patient: Patient) -> Cure:
    changed = {
        name: version
        for name, version in versions.items()
        if name in recipe.reinstalled or not _is_same(patient.versions.get(name), version)
    }
    broken = patient.ranges_broken_by(changed)
    tensorflows = patient.inventory.tensorflows
    install, remove = _in_its_flavour(changed, patient), []
    if "tensorflow" in changed and set(tensorflows) - install.keys():
        remove = tensorflows  # They share a folder, so all must go before one comes.
    if _KERAS_OF_2_5 in changed and "keras" in patient.versions.keys() - changed.keys():
        remove = [*remove, "keras"]
    return Cure(install, tuple(remove), recipe.variables, broken_ranges=broken)


def _new_environment(versions: Mapping[str, str], recipe: Recipe, patient: Patient) -> Cure:
    install, local = dict(versions), []
    for name in sorted(_held(recipe, patient) & _used(recipe, patient)):
        entry = patient.inventory.installed.get(name)
        if entry and entry.origin:
            local += entry.pips_words
        elif name in patient.versions:
            install[name] = patient.versions[name]
    return Cure(
        _in_its_flavour(install, patient), (), recipe.variables, recipe.python, tuple(local)
    )


def _used(recipe: Recipe, patient: Patient) -> set[str]:
    """An editable package counts, since its files cannot be told from the user's scripts."""
    installed = patient.inventory.installed
    editable = (name for name in installed if installed[name].is_editable and name != "tfdoctor")
    return patient.with_dependencies([*recipe.scope, *recipe.kept, *editable])


def _in_its_flavour(versions: Mapping[str, str], patient: Patient) -> dict[str, str]:
    flavour = next(iter(patient.inventory.tensorflows), "tensorflow")
    # Before 2.1, the plain one was the one for CPUs.
    if flavour not in FLAVOURS or Version(versions.get("tensorflow", "0")) < Version("2.1"):
        return dict(versions)
    return {flavour if name == "tensorflow" else name: text for name, text in versions.items()}


def _is_same(installed: str | None, resolved: str) -> bool:
    with contextlib.suppress(ValueError):
        return installed is not None and Version(installed) == Version(resolved)
    return False
