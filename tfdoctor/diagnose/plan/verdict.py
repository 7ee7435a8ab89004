"""The plan for a snapshot's machine."""

import datetime
from collections.abc import Iterator
from dataclasses import replace

from packaging.requirements import Requirement

from tfdoctor.base.errors import CannotExamine
from tfdoctor.diagnose.engine import in_order, judge, new_finding
from tfdoctor.diagnose.plan import RULES, Choice, Matrix, Problem, Remedy, Severity
from tfdoctor.diagnose.plan.asking import Asker, is_only_source
from tfdoctor.diagnose.plan.notes import note
from tfdoctor.diagnose.plan.resolved import Answer, resolved_answer
from tfdoctor.diagnose.remedies import Install
from tfdoctor.diagnose.wheel_resolver import WheelResolver
from tfdoctor.model.facts import NotKnown
from tfdoctor.model.findings import Finding, Unchecked
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.plans import Plan
from tfdoctor.model.requirements import markers_of
from tfdoctor.model.resolving import IndexUnusable, NoIndex, Resolver
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.wishes import Wish, Wishes

_OTHER_PYTHON = RULES.declare(
    "plan.other-python",
    Severity.WARNING,
    "A file asks for another Python than the target's. The plan is for the target's.",
    Remedy("Make an environment with that Python, and name it with --python."),
)
# `tensorflow` is the same as each of these, or brings it.
_WITHIN_TENSORFLOW = ("tensorflow-gpu", "tensorflow-macos", "tensorflow-intel")
OFFLINE = NoIndex("--offline asks no index")


def make_plan(
    wishes: Wishes,
    snapshot: Snapshot,
    matrix: Matrix,
    resolver: Resolver = OFFLINE,
    as_of: datetime.date | None = None,
) -> Plan:
    left_out = list(wishes.left_out)
    try:
        try:
            choice, answer = _answer(wishes, left_out, snapshot, matrix, resolver, as_of)
        except IndexUnusable as error:
            left_out = list(wishes.left_out)
            choice, answer = _answer(wishes, left_out, snapshot, matrix, NoIndex(str(error)), as_of)
    except NotKnown as unknown:
        raise CannotExamine(f"No plan can be made: {unknown.why}.") from None
    change = choice.change(answer.requirements, answer.distribution)
    return Plan(
        matrix_date=matrix.date,
        requirements=tuple(answer.requirements),
        commands=Install("", change).as_fix(snapshot).commands if answer.requirements else (),
        findings=in_order(
            [
                *answer.findings,
                *_other_pythons(wishes, snapshot),
                *_renamings(wishes, answer, snapshot),
            ]
        ),
        unknown=(*choice.unknown(), *choice.typos(), *answer.unknown, *left_out),
        snapshot=snapshot,
        is_resolved=answer.is_resolved,
        left_out=tuple(left_out),
    )


def _answer(
    wishes: Wishes,
    left_out: list[Unchecked],
    snapshot: Snapshot,
    matrix: Matrix,
    resolver: Resolver,
    as_of: datetime.date | None,
) -> tuple[Choice, Answer]:
    python = snapshot.environment.python.version
    wanted = list(_for_this_target(wishes, left_out, snapshot, resolver))
    asked = [wish.requirement for wish in wanted if not wish.is_constraint]
    choice = Choice(asked, snapshot, matrix)
    has_files = any(wish.place for wish in wanted)
    is_hopeless = choice.fit is None and choice.releases and not has_files
    if isinstance(resolver, NoIndex) or is_hopeless or choice.lacks_instructions:
        diagnosis = judge(RULES.all(), choice, matrix)
        answer = Answer(choice.requirements(), choice.name, list(diagnosis.findings))
        answer.unknown += [*choice.strangers(), *diagnosis.unchecked]
        if isinstance(resolver, NoIndex) and answer.requirements:
            dated = f", and the versions as of {as_of}" if as_of else ""
            answer.unknown.append(Unchecked(f"whether these install together{dated}", resolver.why))
        return choice, answer
    date = as_of if as_of and _has_dates(resolver, python) else None
    choice = Choice(asked, snapshot, matrix, is_resolved=True)
    as_one = [
        _renamed(wish, "tensorflow") if wish.name == "tensorflow-cpu" else wish for wish in wanted
    ]
    asker = Asker(WheelResolver(resolver), matrix, python, date, list(wishes.pythons.values()))
    answer = resolved_answer(as_one, choice, asker)
    if date != as_of:
        answer.unknown.append(Unchecked(f"the versions as of {as_of}", "the index gives no dates"))
    return choice, answer


def _has_dates(resolver: Resolver, python: str) -> bool:
    upload = resolver.upload("tensorflow", python, only_wheels=True)
    return upload is None or upload.date is not None


def _for_this_target(
    wishes: Wishes, left_out: list[Unchecked], snapshot: Snapshot, resolver: Resolver
) -> Iterator[Wish]:
    python = snapshot.environment.python.version
    may_be_elsewhere = wishes.names_another_index and not isinstance(resolver, NoIndex)
    for wish in wishes.packages:
        if not wish.applies(markers_of(snapshot)):
            continue
        if wish.name in TENSORFLOW_DISTRIBUTIONS[2:] and wish.place:
            if wish.name in _WITHIN_TENSORFLOW:
                yield _renamed(wish, "tensorflow")
            else:
                left_out.append(Unchecked(str(wish), "the plan has the usual TensorFlow instead"))
        elif wish.is_condas_name and not resolver.upload(wish.text, python):
            left_out.append(Unchecked(wish.name, "conda's name for it may mean nothing to pip"))
        elif wish.is_built_by_conda and is_only_source(wish.text, python, resolver):
            left_out.append(Unchecked(str(wish), "pip would build it, so install it with conda"))
        elif (
            may_be_elsewhere
            and wish.name != "tensorflow"
            and not resolver.upload(wish.text, python)
        ):
            left_out.append(Unchecked(str(wish), "it may be in the file's own index"))
        else:
            yield wish


def _renamed(wish: Wish, name: str) -> Wish:
    return replace(wish, requirement=Requirement(name + wish.text.removeprefix(wish.name)))


def _renamings(wishes: Wishes, answer: Answer, snapshot: Snapshot) -> Iterator[Finding]:
    for wish in wishes.packages:
        is_renamed = wish.name in _WITHIN_TENSORFLOW and wish.place and answer.requirements
        if is_renamed and wish.applies(markers_of(snapshot)):
            title = f"tensorflow stands in for {wish.name}"
            evidence = ["It is the same build, or brings it."]
            yield new_finding(note, Problem(title, evidence, [wish.name], location=wish.place))


def _other_pythons(wishes: Wishes, snapshot: Snapshot) -> Iterator[Finding]:
    python = snapshot.environment.python.version
    for place, versions in wishes.pythons.items():
        if not versions.contains(python, prereleases=True):
            title = f"{place} asks for Python {versions}"
            problem = Problem(title, [f"This is Python {python}."], ["python"], location=place)
            yield new_finding(_OTHER_PYTHON, problem)
