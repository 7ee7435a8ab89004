"""A simulated script that fires each rule of `tune`. A new rule needs one entry in CASES."""

import random

from tests.support.judging import tuned, tuning_result
from tests.support.machines import BARE


def gains_from_one_thread(change):
    return 2 if ("OMP_NUM_THREADS", "1") in change.variables else 4


def gains_from_nothing(change):
    return 10


# The rule: (the script's seconds under a change of settings, the budget in seconds).
CASES = {
    "tune.settings": (gains_from_one_thread, 10_000),
    "tune.slurm": (gains_from_one_thread, 10_000),
    "tune.default": (gains_from_nothing, 10_000),
    "tune.undecided": (gains_from_nothing, 40),
}


def findings_of(case):
    seconds, budget = case
    tuner, _ = tuned(BARE, seconds, random.Random(0), noise=0.001, budget=budget)
    return tuning_result(tuner, BARE).findings
