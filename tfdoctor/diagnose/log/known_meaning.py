"""What the signatures know of a failure that `check` has met."""

from dataclasses import replace

from tfdoctor.diagnose.explain.confirmation import Target
from tfdoctor.diagnose.log.fixes import fix_for_target
from tfdoctor.diagnose.log.scanning import scan
from tfdoctor.diagnose.log.weighing import weigh
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.live import Failure
from tfdoctor.model.snapshot import Snapshot

# Their signatures say no more than the rules of those names.
_NO_CAUSE = ("runtime.op-failed", "import.companion-failed")


def with_known_meaning(
    problem: Problem, failure: Failure, snapshot: Snapshot, matrix: Matrix
) -> Problem:
    tensorflow = Target(snapshot, matrix).tensorflow
    causes = weigh(scan([_as_log(failure, snapshot)]), matrix, tensorflow)
    cause = next((one for one in causes if one.stops and one.rule not in _NO_CAUSE), None)
    if cause is None:
        return problem
    if "tfdoctor fix" in cause.commands:  # It has no rule's finding to act on.
        cause.fix, cause.commands = cause.signature.fix.format(**cause.values), []
    fix = fix_for_target(cause, snapshot, matrix)
    return replace(
        problem,
        evidence=[*problem.evidence, f"{cause.title}.", *cause.evidence],
        culprits=list(dict.fromkeys([*cause.culprits, *problem.culprits])),
        # Not an Install: `tfdoctor fix` carries out only what a rule has verified.
        fix=Remedy(fix.summary, lines=fix.commands),
    )


def _as_log(failure: Failure, snapshot: Snapshot) -> bytes:
    """An import's exception speaks for itself; an op's often points at what was printed."""
    is_an_import = failure in snapshot.environment.live.failed_imports.values()
    printed = "" if is_an_import and failure.how == "raised" else failure.output
    stack = [f'File "{path}", line 1' for path in reversed(failure.files)]
    return "\n".join([printed, *stack, failure.story]).encode(errors="replace")
