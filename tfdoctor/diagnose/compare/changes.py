"""It worked last week: what changed?"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tfdoctor.base.wording import count, value_or_none
from tfdoctor.diagnose.compare.differences import differences
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.bench_figures import NOTHING, advice
from tfdoctor.model.findings import Finding, Fix, Severity
from tfdoctor.model.measurements import Difference
from tfdoctor.model.snapshot import Snapshot


def in_words(difference: Difference, name: str) -> str:
    before, after = map(value_or_none, difference.values)
    return f"{difference.what}: {before} in A, {after} in {name}."


def explain_changes(
    first: Snapshot, other: Snapshot, name: str, matrix: Matrix, has_timings: bool
) -> Iterator[Finding]:
    """The problems that only the later one has, each with the changes to its culprits."""
    changed = differences([first, other])
    before, after = (_problems(snapshot, matrix) for snapshot in (first, other))
    new = [finding for key, finding in after.items() if key not in before]
    for finding in new:
        causes = (one for one in changed if _concerns(one, finding.culprits))
        evidence = (*(f"Changed: {in_words(one, name)}" for one in causes), *finding.evidence)
        yield replace(finding, title=f"New in {name}: {finding.title}", evidence=evidence)
    if gone := [finding.title for key, finding in before.items() if key not in after]:
        title = f"{name} does not show {count(len(gone), 'problem')} that A has"
        yield advice("compare.problems-gone", title, gone, NOTHING)
    if not new and not has_timings:
        title = f"{name} has no problem that A lacks"
        was_run = other.environment.live.imported("tensorflow")
        evidence = (
            f"They differ in {count(len(changed), 'fact')}."
            if changed
            else "No recorded fact differs.",
            *(() if was_run else (f"TensorFlow was not seen to import in {name}.",)),
        )
        fix = Fix(
            "If it behaves differently, try undoing the differences one at a time."
            if changed
            else "Look at the script and its data."
        )
        yield advice("compare.no-new-problem", title, evidence, fix)


def _problems(snapshot: Snapshot, matrix: Matrix) -> dict[object, Finding]:
    findings = diagnose(snapshot, matrix).findings
    return {(one.rule, one.culprits): one for one in findings if one.severity is not Severity.INFO}


def _concerns(difference: Difference, culprits: Sequence[str]) -> bool:
    what = difference.what
    is_driver = what in ("NVIDIA's driver", "kernel") and "nvidia-driver" in culprits
    # TensorFlow is the other party to every clash of versions.
    return is_driver or what.partition(" ")[2] in (*culprits, "tensorflow")
