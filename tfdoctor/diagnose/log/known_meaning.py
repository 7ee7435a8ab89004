"""What the signatures know of a failure that `check` has met."""

from dataclasses import replace

from tfdoctor.diagnose.log.causes import Cause
from tfdoctor.diagnose.log.fixes import fix_for_target
from tfdoctor.diagnose.log.scanning import scan
from tfdoctor.diagnose.log.weighing import weigh
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, Trait
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.live import Failure
from tfdoctor.model.snapshot import Snapshot


def with_known_meaning(
    problem: Problem, failure: Failure, snapshot: Snapshot, matrix: Matrix
) -> Problem:
    seen = scan([_as_log(failure, snapshot)])
    causes = (cause for cause in weigh(seen, matrix, snapshot) if cause.stops)
    cause = next(filter(_adds_to_what_check_sees, causes), None)
    if cause is None:
        return problem
    if cause.is_left_to_fix:  # `fix` would have no rule's finding to act on.
        cause.fix, cause.is_left_to_fix = cause.general_fix, False
    fix = fix_for_target(cause, snapshot, matrix)
    return replace(
        problem,
        evidence=[*problem.evidence, f"{cause.title}.", *cause.evidence],
        culprits=list(dict.fromkeys([*cause.culprits, *problem.culprits])),
        # Not an Install: `tfdoctor fix` carries out only what a rule has verified.
        fix=Remedy(fix.summary, lines=fix.commands, code=fix.code),
    )


def _adds_to_what_check_sees(cause: Cause) -> bool:
    """`check` knows who owns each file, and a log's reader only guesses."""
    is_a_guess = cause.signature.name.startswith(("foreign-name", "foreign-own-name", "module-"))
    return Trait.NAMES_NO_CAUSE not in cause.rule.traits and not is_a_guess


def _as_log(failure: Failure, snapshot: Snapshot) -> bytes:
    """An import's exception speaks for itself; an op's often points at what was printed."""
    is_an_import = failure in snapshot.environment.live.failed_imports.values()
    printed = "" if is_an_import and failure.how == "raised" else failure.output
    stack = [f'File "{path}", line 1' for path in reversed(failure.files)]
    return "\n".join([printed, *stack, failure.story]).encode(errors="replace")
