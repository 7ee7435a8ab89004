"""The plan for a snapshot's machine."""

from collections.abc import Sequence

from tfdoctor.base.errors import CannotExamine
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.plan import RULES, Choice, Matrix
from tfdoctor.diagnose.plan.choice import parse_packages
from tfdoctor.diagnose.remedies import Install
from tfdoctor.model.facts import NotKnown
from tfdoctor.model.plans import Plan
from tfdoctor.model.snapshot import Snapshot


def make_plan(packages: Sequence[str], snapshot: Snapshot, matrix: Matrix) -> Plan:
    try:
        choice = Choice(parse_packages(packages), snapshot, matrix)
    except NotKnown as unknown:
        raise CannotExamine(f"No plan can be made: {unknown.why}.") from None
    requirements = choice.requirements()
    diagnosis = judge(RULES.all(), choice, matrix)
    commands = Install("", choice.change(requirements)).as_fix(snapshot).commands
    return Plan(
        matrix_date=matrix.date,
        requirements=tuple(requirements),
        commands=commands if requirements else (),
        findings=diagnosis.findings,
        unknown=(*choice.unknown(), *diagnosis.unchecked),
        snapshot=snapshot,
    )
