"""`compare` on two runs of a simulated model."""

import re

import pytest
from msgspec.structs import replace

from tests.support.judging import compared
from tests.support.machines import BARE, GPU_NODE, with_cpus
from tests.support.model_runs import searched, with_onednn
from tests.support.snapshots import with_package

LAPTOP = with_cpus(BARE, 4)


def finding_of(rule, *runs):
    return next(finding for finding in compared(*runs).findings if finding.rule == rule)


def with_numbers(error, snapshot=LAPTOP, **facts):
    return searched(lambda case: 1000, snapshot, lambda case: [1 + error], **facts)


def test_a_faster_core_beats_more_cores_and_it_says_why():
    def speed(of_a_core):
        return lambda case: of_a_core * (1 if case.intra_op == 1 else 1.2)

    runs = searched(speed(3000), LAPTOP), searched(speed(1000), with_cpus(BARE, 192))
    finding = finding_of("compare.model", *runs)
    assert finding.title == "Training suits A, which is 3.0x as fast at its best"
    gain = re.search(r"B's 192 CPUs give ([\d.]+)x", finding.evidence[-2])[1]
    assert float(gain) == pytest.approx(1.2, abs=0.02)
    assert finding.evidence[-1].startswith("On one CPU, B is")


def test_each_machine_may_win_at_other_sizes():
    def speed(overhead, each):
        return lambda case: 1e5 * case.size / (overhead + each * case.size)

    runs = searched(speed(10, 1), LAPTOP), searched(speed(300, 0.01), GPU_NODE)
    expected = "A wins with batches of 32 and batches of 128; B wins with batches of 512."
    assert finding_of("compare.model", *runs).evidence[-1] == expected


@pytest.mark.parametrize(
    ("other", "title", "reason"),
    [
        (with_numbers(0), "computed the same numbers", "last digit"),
        (with_numbers(1e-7, with_onednn(LAPTOP)), "but for rounding", "No difference"),
        (with_numbers(1e-3, GPU_NODE), "differ by 1e-03", "TensorFloat-32"),
        (with_numbers(1e-6, with_onednn(LAPTOP, False)), "but for rounding", "oneDNN"),
        (with_numbers(0.25, with_package(LAPTOP, "keras", "3.1.0")), "by 20%", "versions"),
        (with_numbers(0.25, sum_of_weights=51), "not known", "other weights"),
    ],
)
def test_whether_the_numbers_are_the_same_and_why_not(other, title, reason):
    finding = finding_of("compare.model-numbers", with_numbers(0, with_onednn(LAPTOP)), other)
    assert (title in finding.title, reason in finding.evidence[0]) == (True, True)
    assert (finding.severity == "warning") is ("20%" in title)


def test_a_reason_that_one_run_shows_outranks_a_guess():
    def numbers(case):
        return [1.0 if case.onednn is False else 1.0001]

    other = searched(lambda case: 1000, with_onednn(LAPTOP), numbers)
    finding = finding_of(
        "compare.model-numbers", with_numbers(0, with_onednn(LAPTOP, False)), other
    )
    assert "oneDNN off, B gives exactly the numbers of A" in finding.evidence[0]


def test_different_models_are_not_compared():
    comparison = compared(with_numbers(0), with_numbers(0, parameters=7), most_percent=10)
    assert {own.rule for own in comparison.findings} == {
        "compare.unverified",
        "compare.not-comparable",
    }
    assert not any(case.figures[1] for case in comparison.cases)


def test_a_search_that_was_cut_short_picks_no_machine():
    slow = searched(lambda case: 1000, LAPTOP)
    (outcome,) = slow.model.outcomes
    slow = replace(slow, model=replace(slow.model, outcomes=(replace(outcome, tried=("mode",)),)))
    finding = finding_of("compare.model", slow, searched(lambda case: 100 * case.size, LAPTOP))
    assert finding.evidence[0] == "A ran out of time before it tried the batch."
