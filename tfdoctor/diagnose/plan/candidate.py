"""The plan for a project: the first candidate of `fix --create`, with its reasons."""

import datetime
from collections.abc import Iterator, Mapping
from dataclasses import replace

from msgspec import structs
from packaging.version import Version

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.cure.advice import new_environment_commands
from tfdoctor.diagnose.cure.recipe import Recipe
from tfdoctor.diagnose.engine import in_order, new_finding
from tfdoctor.diagnose.fitting import keras_2_of, limits_for
from tfdoctor.diagnose.plan import RULES, Choice, Problem, Remedy, Severity
from tfdoctor.diagnose.plan.folder import on_its_names
from tfdoctor.diagnose.remedies import CREATE, Install
from tfdoctor.diagnose.revival.calendar import of_series
from tfdoctor.diagnose.revival.claims import Claims
from tfdoctor.diagnose.revival.reasons import departures, for_the_first
from tfdoctor.diagnose.revival.settling import Settler
from tfdoctor.diagnose.revival.starts import starting_points
from tfdoctor.diagnose.wheel_resolver import has_a_wheel
from tfdoctor.knowledge.matrix.solve import as_requirements
from tfdoctor.model.findings import Finding, Unchecked
from tfdoctor.model.plans import Plan
from tfdoctor.model.resolving import NoIndex, NoSolution, any_patch
from tfdoctor.model.snapshot import Snapshot

_CANDIDATE = RULES.declare(
    "plan.first-candidate",
    Severity.INFO,
    "The date, the Python and the TensorFlow that a project's code, files and history point to.\n\n"
    "`fix --create` starts from the same, but counts only the code that its command reaches.",
    Remedy(
        "Nothing was run. In the project, this tries it, and searches on if the command fails.",
        lines=[f"{CREATE} -- CMD"],
    ),
)
_MOST_NAMED = 3


def plan_for_a_project(
    settler: Settler,
    base: Recipe,
    as_of: datetime.date | None,
    snapshot: Snapshot,
    paths: Mapping[str, str],
) -> Plan:
    """`paths` are those of the machine's other Pythons, by version."""
    calendar = settler.calendar
    claims, index = calendar.claims, calendar.resolver
    recipe = next(starting_points(base, calendar)).recipe
    recipe = replace(recipe, as_of=as_of or recipe.as_of)
    evidence, left_out = list(for_the_first(calendar)), list(_left_out(claims))
    findings = on_its_names(claims.fit, claims.checkout.code)
    try:
        if isinstance(index, NoIndex):
            python, title, requirements = _unresolved(recipe, settler)
            doubts = [Unchecked("whether these install together", index.why)]
        else:
            _, cure = settler.settle(recipe)
            if as_of and cure.as_of and cure.as_of > as_of:
                raise NoSolution(f"the first that fits is of {cure.as_of}, after your --as-of")
            python, title, requirements = str(cure.python), cure.outline, cure.pins
            evidence += departures(settler.unfollowed(cure), cure)
            unbuilt = [own for own in cure.pins if not has_a_wheel(own, any_patch(python), index)]
            why = "only a build shows it, and `plan` builds nothing"
            doubts = [Unchecked(f"what {listing(unbuilt)} may need", why)] if unbuilt else []
    except NoSolution as error:
        problem = Problem(f"There is no candidate: {error}", evidence, ["tensorflow"])
        findings.append(new_finding(_CANDIDATE, replace(problem, severity=Severity.ERROR)))
        return _plan(findings, left_out, [], settler, snapshot)
    is_the_targets = python == snapshot.environment.python.minor_version
    if not is_the_targets:
        evidence.append(
            f"It takes Python {python}, and this is {snapshot.environment.python.version}."
        )
    findings.insert(0, new_finding(_CANDIDATE, Problem(title, evidence, ["tensorflow", "python"])))
    other = None if is_the_targets else paths.get(python, f"python{python}")
    return structs.replace(
        _plan(findings, left_out, doubts, settler, snapshot),
        requirements=tuple(requirements),
        commands=_commands(requirements, other, settler, snapshot),
        is_resolved=is_the_targets and not doubts,
        python=None if is_the_targets else python,
    )


def _plan(
    findings: list[Finding],
    left_out: list[Unchecked],
    doubts: list[Unchecked],
    settler: Settler,
    snapshot: Snapshot,
) -> Plan:
    return Plan(
        matrix_date=settler.matrix.date,
        requirements=(),
        commands=(),
        findings=in_order(findings),
        unknown=(*doubts, *left_out),
        snapshot=snapshot,
        left_out=tuple(left_out),
    )


def _unresolved(recipe: Recipe, settler: Settler) -> tuple[str, str, list[str]]:
    """The Python, a title, and the ranges that are known without an index."""
    calendar = settler.calendar
    for release in settler.releases_for(recipe):
        for python in calendar.pythons_for(release, None):
            wishes = calendar.claims.on(python)
            asked = {wish.name for wish in wishes if not wish.is_constraint}
            ranges = {wish.name: wish.requirement.specifier for wish in reversed(wishes)}
            ranges = {name: ranges[name] for name in sorted(asked - {"tensorflow", "keras"})}
            if "keras" in asked and release.version < Version("2.5"):
                ranges |= keras_2_of(str(release.version))
            for name, versions in limits_for(str(release.version), settler.matrix, {}).items():
                if name != "keras":
                    ranges[name] = ranges.get(name, versions) & versions
            ranges = {**ranges, **recipe.wanted}
            ranges.pop("tensorflow", None)
            pins = [f"tensorflow{of_series(release)}", *as_requirements(ranges)]
            return python, f"TensorFlow {release} on Python {python}", pins
    raise NoSolution("no TensorFlow fits that")


def _commands(
    requirements: list[str], python: str | None, settler: Settler, snapshot: Snapshot
) -> tuple[str, ...]:
    if python is None:
        change = Choice([], snapshot, settler.matrix).change(requirements, "tensorflow")
        return Install("", change).as_fix(snapshot).commands
    commands = new_environment_commands(python, requirements, snapshot)
    # A package without a wheel may need more than is listed.
    words = ([word for word in command if word != "--no-deps"] for command in commands)
    return tuple(map(snapshot.environment.os.shell.command, words))


def _left_out(claims: Claims) -> Iterator[Unchecked]:
    if claims.strangers:
        why = "no table says which package supplies it, and tfdoctor guesses no name"
        yield Unchecked(f"the import of {listing(claims.strangers)}", why)
    unread = claims.checkout.code.unread
    yield from (*unread[:_MOST_NAMED], *claims.checkout.declared.left_out)
    if more := len(unread[_MOST_NAMED:]):
        yield Unchecked(f"{more} more files or cells", "they could not be read")
