"""What fires each rule of `scale`. A new rule needs one entry in CASES."""

from tests.support.judging import scaling_in, scaling_with
from tests.support.logs import galaxy

# The rule: a function that gives the result.
CASES = {
    "scale.limit": lambda: scaling_in(galaxy(1, 20), galaxy(2, 11)),
    "scale.run-failed": lambda: scaling_with(python="./no-such-python"),
}


def findings_of(case):
    return case().findings
