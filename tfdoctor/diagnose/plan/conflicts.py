"""Which of the user's lines cannot be met together, and the smallest change that ends that."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from packaging.requirements import Requirement
from packaging.version import Version

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.fitting import constrained
from tfdoctor.diagnose.plan.asking import Asker, older_python_with_a_wheel
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem
from tfdoctor.diagnose.wheel_resolver import has_a_wheel
from tfdoctor.knowledge.matrix.query import minor
from tfdoctor.model.packages import normalised
from tfdoctor.model.requirements import lowest
from tfdoctor.model.resolving import NoSolution, any_patch
from tfdoctor.model.wishes import Wish

_MOST_CONFLICTS = 5
_OLDEST_PYTHON = Version("3.7")


def conflicts_among(wishes: Sequence[Wish], asker: Asker) -> Iterator[Problem]:
    """Each is taken as mended, to find the next."""
    remaining = list(wishes)
    for number in range(_MOST_CONFLICTS):
        try:
            asker.answer(asker.question(remaining))
            return
        except NoSolution as error:
            core = _smallest_clash(remaining, str(error), asker)
        is_one_line = len(core) < 2
        if _clashes_with_every_tensorflow(core, asker):
            core = [*_own_tensorflow(remaining, asker), *core]
        changed, replacement = _smallest_change(core, remaining, asker)
        may_be_the_python = number == 0 and (is_one_line or replacement is None)
        if may_be_the_python and (other_python := _python_that_fits(wishes, asker)):
            advice = f"Use Python {other_python}, where all of it fits."
            yield _problem(core, changed, advice, asker)
            return
        if changed is None:
            advice = "Use another Python or system, or a later --as-of."
            yield _problem(core, None, advice, asker)
            return
        advice = (
            f"Change {changed} to {replacement.text}."
            if replacement
            else f"Correct or remove {changed}."
        )
        problem = _problem(core, changed, advice, asker)
        if any(wish not in wishes for wish in core):
            evidence = ["This takes the change above as made.", *problem.evidence]
            problem = replace(problem, evidence=evidence)
        yield problem
        remaining = _with(remaining, changed, replacement)


def _with(wishes: Sequence[Wish], old: Wish, new: Wish | None) -> list[Wish]:
    return list(filter(None, (new if wish is old else wish for wish in wishes)))


def _smallest_clash(wishes: Sequence[Wish], account: str, asker: Asker) -> list[Wish]:
    """Without any one of these, the others can be met."""
    named = {
        "tensorflow",
        "numpy",
        "protobuf",
        "keras",
        *map(normalised, re.findall(r"[\w.-]*\w", account)),
    }
    core = [wish for wish in wishes if wish.name in named]
    if asker.can_meet(core):
        core = list(wishes)
    for wish in reversed(core):
        if not asker.can_meet(without := _with(core, wish, None)):
            core = without
    return core


def _smallest_change(
    core: Sequence[Wish], wishes: Sequence[Wish], asker: Asker
) -> tuple[Wish | None, Wish | None]:
    """A line, and what it should say. Best is one after which everything fits."""
    # A change of TensorFlow, or of a package that the user runs, is the larger one.
    low_first = sorted(
        core,
        key=lambda wish: (wish.name == "tensorflow", _is_a_dependent(wish, core, asker)),
    )
    changes = [(wish, new) for wish in low_first if (new := _nearest(wish, core, asker))]
    complete = (change for change in changes if asker.can_meet(_with(wishes, *change)))
    fallback = changes[0] if changes else (next(iter(low_first), None), None)
    return next(complete, fallback)


def _is_a_dependent(wish: Wish, core: Sequence[Wish], asker: Asker) -> bool:
    """Whether it brings in the package of another of the lines."""
    with contextlib.suppress(NoSolution):
        question = replace(asker.question([wish]), requirements=[wish.text])
        return any(
            other.name in asker.resolver.resolve(question)
            for other in core
            if other.name != wish.name
        )
    return False


def _nearest(wish: Wish, core: Sequence[Wish], asker: Asker) -> Wish | None:
    """The release next to the wanted one that fits the other lines."""
    if not (versions := wish.requirement.specifier):
        return None
    ceilings = (Version(bound.version) for bound in versions if bound.operator in ("<", "<="))
    wanted = Version(min(ceilings, default=lowest(versions)).public)
    others = asker.question(_with(core, wish, None))
    found = []
    # An older release than the first with a wheel would only be built from source.
    first = asker.resolver.upload(
        wish.spelled(f">={wanted}"), asker.python, oldest=True, only_wheels=True
    )
    for bound, wants_oldest in (
        (f"<={wanted}", False),
        (f">={first.version if first else wanted}", True),
    ):
        lines = [wish.spelled(bound), *others.requirements]
        with contextlib.suppress(NoSolution):
            answer = asker.answer(replace(others, requirements=lines, wants_oldest=wants_oldest))
            found.append(Version(answer[wish.name]))
    with contextlib.suppress(NoSolution):  # The oldest may be too old for something else.
        lines = [wish.spelled(""), *others.requirements]
        found.append(Version(asker.answer(replace(others, requirements=lines))[wish.name]))
    nearest = min(found, key=lambda version: _distance(version, wanted), default=None)
    return None if nearest is None else _pinned(wish, str(nearest))


def _pinned(wish: Wish, version: str) -> Wish:
    return replace(wish, requirement=Requirement(wish.spelled(f"=={version}")))


def _distance(version: Version, other: Version) -> tuple[int, int, int]:
    return (
        abs(version.major - other.major),
        abs(version.minor - other.minor),
        abs(version.micro - other.micro),
    )


def _python_that_fits(wishes: Sequence[Wish], asker: Asker) -> Version | None:
    """The one that a file asks for, or else the nearest. Best is one that compiles nothing."""
    own = Version(asker.python)
    wheels = (wheels for release in asker.matrix.releases for wheels in release.wheels.values())
    known = {python for each in wheels for python in each.python if python >= _OLDEST_PYTHON}

    def unlikeliness(python: Version) -> tuple[bool, int, Version]:
        is_asked_for = all(
            versions.contains(any_patch(str(python))) for versions in asker.wanted_pythons
        )
        return not is_asked_for, abs(python.minor - own.minor), python

    fitting = None
    for python in sorted(known - {minor(own)}, key=unlikeliness):
        there = replace(asker, python=any_patch(str(python)))
        if there.can_meet(wishes):
            if not _misses_a_wheel(wishes, there):
                return python
            fitting = fitting or python
    return fitting


def _misses_a_wheel(wishes: Sequence[Wish], asker: Asker) -> bool:
    return any(
        not has_a_wheel(wish.text, asker.python, asker.resolver)
        and older_python_with_a_wheel(wish.text, asker.python, asker.resolver)
        for wish in wishes
        if wish.requirement.specifier and not wish.is_constraint
    )


def _problem(core: Sequence[Wish], changed: Wish | None, advice: str, asker: Asker) -> Problem:
    question, lead = asker.question(core), []
    if _clashes_with_every_tensorflow(core, asker) and (
        oldest := asker.resolver.upload("tensorflow", asker.python, oldest=True, only_wheels=True)
    ):
        # The resolver's account of all releases is unreadable, so it is asked about one.
        question = constrained(question, f"tensorflow=={oldest.version}")
        lead = [f"No TensorFlow for this Python goes with it. The oldest is {oldest.version}."]
    title = f"{listing(map(str, core))} cannot be installed together"
    if len(core) < 2:
        title = f"{core[0] if core else 'TensorFlow'} cannot be installed here"
    try:
        versions = asker.resolver.resolve(question)
    except NoSolution as error:
        steps = _in_brief(str(error))
        evidence = [*lead, steps[0]] if lead else steps
    else:  # Only the matrix stands against it.
        title = f"{listing(map(str, core))} would install, but not work"
        evidence = list(_limits_crossed(versions, asker))
    culprits = list(dict.fromkeys(wish.name for wish in (*filter(None, [changed]), *core)))
    return Problem(
        title,
        evidence,
        culprits or ["tensorflow"],
        Remedy(advice),
        location=changed.place if changed else None,
    )


def _clashes_with_every_tensorflow(core: Sequence[Wish], asker: Asker) -> bool:
    if not core or any(wish.name == "tensorflow" for wish in core):
        return False
    question = asker.question(core)
    try:
        asker.resolver.resolve(replace(question, requirements=question.requirements[:-1]))
    except NoSolution:
        return False
    return True


def _own_tensorflow(wishes: Sequence[Wish], asker: Asker) -> list[Wish]:
    """The user's line for it, if that narrows the choice and can be met."""
    own = (wish for wish in wishes if wish.name == "tensorflow" and wish.requirement.specifier)
    return [wish for wish in own if has_a_wheel(wish.text, asker.python, asker.resolver)][:1]


def _limits_crossed(versions: dict[str, str], asker: Asker) -> Iterator[str]:
    release = max(Version(versions["tensorflow"]), asker.matrix.oldest_tensorflow)
    for name, limit in asker.matrix.limits_of(release, versions).items():
        if name in versions and not limit.versions.contains(versions[name], prereleases=True):
            yield f"TensorFlow {versions['tensorflow']} needs {name}{limit.versions}. {limit.why}"


def _in_brief(account: str) -> list[str]:
    """The resolver's first step, and its last."""
    reasoning = account.partition("hint:")[0].partition("Because ")[2] or account
    steps = [
        step.partition(", we can conclude")[0]
        for step in re.split(r"\s(?:And b|B)ecause ", reasoning)
    ]
    return [
        f"The resolver finds that {quote(step).rstrip('.')}."
        for step in dict.fromkeys([steps[0], steps[-1]])
    ]
