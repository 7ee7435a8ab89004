"""Intervals, and when a difference in speed counts."""

import random

import pytest
from msgspec.structs import replace

from tests.support.runs import measured
from tfdoctor.model.bench_figures import cases_in_doubt
from tfdoctor.model.speed import (
    compare_in_run,
    median_with_interval,
    ratio_interval,
    running_median,
)


@pytest.mark.parametrize(
    ("count", "expected"), [(6, (3.5, 1, 6)), (9, (5, 2, 8)), (12, (6.5, 3, 10))]
)
def test_intervals_match_the_sign_tests_table(count, expected):
    assert median_with_interval(range(count, 0, -1)) == expected


@pytest.mark.parametrize("count", [6, 12])
def test_intervals_hold_the_true_median_of_skewed_timings(count):
    generator = random.Random(0)
    runs = [[generator.lognormvariate(0, 1) for _ in range(count)] for _ in range(4000)]
    held = [low <= 1 <= high for _, low, high in map(median_with_interval, runs)]
    assert 0.95 <= sum(held) / len(held) <= 0.98


@pytest.mark.parametrize(
    ("value", "spread", "verdict"),
    [(150, 0.02, "faster"), (50, 0.02, "slower"), (105, 0.001, "same"), (150, 0.5, "cannot tell")],
)
def test_a_difference_must_be_both_clear_and_large(value, spread, verdict):
    assert compare_in_run(measured(value, spread=spread), measured(100)) == verdict


def test_a_drift_that_hits_both_cancels_and_five_samples_decide_nothing():
    drift = (100, 130, 70, 110, 60, 90)
    slow, fast = (
        replace(measured(100 * gain, spread=0.4), samples=tuple(speed * gain for speed in drift))
        for gain in (1, 1.2)
    )
    assert compare_in_run(fast, slow) == "faster"
    fast, slow = (replace(timed, samples=timed.samples[:5]) for timed in (fast, slow))
    assert compare_in_run(fast, slow) == "cannot tell"


def test_a_running_interval_holds_whenever_the_sampling_stops():
    generator, misses = random.Random(0), 0
    for _ in range(1000):
        samples = [generator.lognormvariate(0, 1) for _ in range(60)]
        intervals = (running_median(samples[:count]) for count in range(6, 61))
        misses += any(not low <= 1 <= high for _, low, high in intervals)
    assert 25 <= misses <= 60


def test_a_running_interval_narrows():
    assert [running_median(range(count))[1] for count in (6, 12, 24, 48)] == [0, 1, 4, 12]


@pytest.mark.parametrize("counts", [(6, 6), (6, 60), (40, 40)])
def test_the_interval_of_a_ratio_across_runs_holds_the_true_one(counts):
    generator = random.Random(0)

    def run(count, speed):
        samples = [speed * generator.lognormvariate(0, 0.5) for _ in range(count)]
        return replace(measured(1), **running_median(samples)._asdict())

    intervals = [ratio_interval(run(counts[0], 3), run(counts[1], 1)) for _ in range(1000)]
    assert sum(low <= 3 <= high for low, high in intervals) >= 950


def test_only_the_cases_in_doubt_get_more_samples():
    steady, noisy = measured(10, spread=0.01), measured(100, mode="xla", spread=0.2)
    close = measured(95, mode="graph", spread=0.01)
    assert cases_in_doubt([steady, noisy], precision=None) == set()
    assert cases_in_doubt([steady, noisy], precision=0.03) == {noisy.case}
    assert cases_in_doubt([steady, noisy, close], precision=None) == {noisy.case, close.case}
