"""What fires each rule of `scale`. A new rule needs one entry in CASES."""

from tests.support.judging import scaling_in, scaling_with
from tests.support.logs import galaxy
from tfdoctor.diagnose.scale import judge_scaling
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.scaling import FailedRun, Series

_QUEUED = Series([], "mirrored", [FailedRun(8, "It was still in the queue.", has_started=False)])

# The rule: a function that gives the result.
CASES = {
    "scale.limit": lambda: scaling_in(galaxy(1, 20), galaxy(2, 11)),
    "scale.run-failed": lambda: scaling_with(python="./no-such-python"),
    "scale.not-started": lambda: judge_scaling(
        scaling_in(galaxy(1, 20)), [_QUEUED], shipped_matrix()
    ),
}


def findings_of(case):
    return case().findings
