"""What gives each finding of `fix -- CMD`. tests/with_rigs/test_fix_command.py runs the search."""

from tests.support.snapshots import HEALTHY
from tfdoctor.diagnose.cure import advice
from tfdoctor.model.cures import Cure

LEGACY = Cure(variables={"TF_USE_LEGACY_KERAS": "1"})

CASES = {
    "fix.cure": lambda: [advice.cure_to_finish("It passed", [], LEGACY, (), HEALTHY)],
    "fix.partial-cure": lambda: [advice.partial_cure(LEGACY, "KeyError", (), HEALTHY)],
    "fix.broken-range": lambda: advice.costs_of(Cure(broken_ranges=("a 1 declares b<2",)), (), ()),
    "fix.side-effect": lambda: advice.costs_of(LEGACY, (), ["jax"]),
}


def findings_of(case):
    return list(case())
