"""It worked last week: what changed? These rules judge a pair of snapshots."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tfdoctor.base.wording import count
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.differences import DRIVER, KERNEL, Fact, differences, in_words
from tfdoctor.model.findings import Finding, Severity
from tfdoctor.model.measurements import Difference
from tfdoctor.model.snapshot import Snapshot


class Changes(NamedTuple):
    name: str  # The later snapshot's letter.
    later: Snapshot
    facts: dict[Fact, Difference]
    new: list[Finding]
    gone: list[Finding]
    has_timings: bool


RULES = RuleSet[Changes](__name__, "compare")
rule = RULES.rule


def explain_changes(
    first: Snapshot, later: Snapshot, name: str, matrix: Matrix, has_timings: bool
) -> Iterator[Finding]:
    """The problems that only the later one has, each with the changes to its culprits."""
    facts = differences([first, later])
    before, after = (_problems(snapshot, matrix) for snapshot in (first, later))
    new = [finding for key, finding in after.items() if key not in before]
    gone = [finding for key, finding in before.items() if key not in after]
    for finding in new:
        causes = (facts[fact] for fact in facts if _concerns(fact, finding.culprits))
        evidence = (*(f"Changed: {in_words(cause, name)}" for cause in causes), *finding.evidence)
        yield replace(finding, title=f"New in {name}: {finding.title}", evidence=evidence)
    changes = Changes(name, later, facts, new, gone, has_timings)
    yield from judge(RULES.all(), changes, matrix).findings


@rule("compare.problems-gone", Severity.INFO)
def problems_gone(changes: Changes, matrix: Matrix) -> Iterator[Problem]:
    """The problems that only the first snapshot has."""
    if gone := [finding.title for finding in changes.gone]:
        title = f"{changes.name} does not show {count(len(gone), 'problem')} that A has"
        yield Problem(title, gone)


@rule("compare.no-new-problem", Severity.INFO)
def no_new_problem(changes: Changes, matrix: Matrix) -> Iterator[Problem]:
    """The later snapshot has no error or warning that the first lacks."""
    if changes.new or changes.has_timings:
        return
    evidence = ["No recorded fact differs."]
    fix = Remedy("Look at the script and its data.")
    if changes.facts:
        evidence = [f"They differ in {count(len(changes.facts), 'fact')}."]
        fix = Remedy("If it behaves differently, try undoing the differences one at a time.")
    if not changes.later.environment.live.imported("tensorflow"):
        evidence.append(f"TensorFlow was not seen to import in {changes.name}.")
    yield Problem(f"{changes.name} has no problem that A lacks", evidence, fix=fix)


def _problems(snapshot: Snapshot, matrix: Matrix) -> dict[object, Finding]:
    return {
        (finding.rule, finding.culprits): finding
        for finding in diagnose(snapshot, matrix).findings
        if finding.severity is not Severity.INFO
    }


def _concerns(fact: Fact, culprits: Sequence[str]) -> bool:
    if fact in (DRIVER, KERNEL):
        return "nvidia-driver" in culprits
    # TensorFlow is the other party to every clash of versions.
    return bool(fact.kind) and fact.name in (*culprits, "tensorflow")
