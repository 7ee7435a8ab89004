"""`compare` on made-up figures and real snapshots."""

import pytest

from tests.support.in_process import invoke
from tests.support.judging import compared
from tests.support.machines import BARE, with_cpus
from tests.support.runs import measured, product, result_of, save
from tests.support.snapshots import FIXTURES, HEALTHY, edit, saved, with_package, with_variables
from tests.unit.diagnose.compare.cases import LAPTOP, SERVER
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.live import Failure
from tfdoctor.model.measurements import FailedCase

BENCH = FIXTURES / "bench-tf2.15.json"


def findings(first, other):
    comparison = compared(first, other)
    return {finding.rule: finding for finding in comparison.findings}


def test_ratios_with_intervals():
    a = result_of(measured(100), measured(1000, mode="xla"), measured(50, mode="graph"))
    b = result_of(measured(25), measured(1010, mode="xla"), measured(7, "GPU:0"))
    files = save("a.json", a), save("b.json", b)
    outcome = invoke("compare", *files)
    assert outcome.code == 0
    assert "CPU:0 eager 100 25.0 4.0x slower (3.9-4.1x)" in outcome.words
    assert "GPU:0 eager - 7.00" in outcome.words
    assert outcome.words.endswith(
        "in 2 cases: 0 faster, 1 slower, 1 the same, 0 too noisy to tell."
    )
    figures = [
        case["figures"][1] for case in invoke("compare", *files, "--format", "json").json["cases"]
    ]
    assert [figure and (figure["ratio"], figure["verdict"]) for figure in figures] == [
        (0.25, "slower"),
        (1.01, "same"),
        None,
        (None, None),
    ]


def test_compare_fits_80_columns():
    assert max(map(len, invoke("compare", BENCH, BENCH).stdout.splitlines())) <= 80


def test_taskset_is_named():
    held = result_of(product(50), snapshot=with_cpus(BARE, 2, allowed=1))
    first = next(iter(findings(result_of(product(100), snapshot=BARE), held).values()))
    assert (first.rule, first.title) == ("compare.cpu-count", "B could use 1 CPU, and A 2")
    assert "by its affinity" in first.evidence[0]
    assert first.evidence[1] == "In large ops, B is 2.0x slower."


@pytest.mark.parametrize(
    ("value", "effect"), [(40, "B is 2.5x slower in matmul"), (99, "No figure")]
)
def test_a_setting_is_named_with_its_effect(value, effect):
    capped = result_of(product(value), snapshot=with_variables(HEALTHY, TF_ENABLE_ONEDNN_OPTS="0"))
    finding = findings(result_of(product(100)), capped)["compare.settings"]
    assert (finding.culprits, finding.fix.commands) == (
        ("TF_ENABLE_ONEDNN_OPTS",),
        ("unset TF_ENABLE_ONEDNN_OPTS",),
    )
    assert finding.evidence[1].startswith(effect)


def test_why_the_server_loses_to_the_laptop_and_which_suits_what():
    found = findings(LAPTOP, SERVER)
    names = "cpu-count hardware one-core scaling memory suits"
    assert list(found) == [f"compare.{name}" for name in names.split()]
    assert found["compare.one-core"].title.startswith(
        "On one core, B is 2.0x slower in Python code"
    )
    assert found["compare.suits"].evidence == (
        "A suits: HMC on an A/B test (2.0x).",
        "B suits: Matrix product (2.6x).",
    )


@pytest.mark.parametrize(
    ("other", "why"),
    [
        (result_of(), "no case in common"),
        (result_of(measured(1, variant="plain TensorFlow")), "one in plain TensorFlow"),
        (result_of(measured(1), load_of_others=0.5), "was busy"),
        (result_of(measured(1), was_interrupted=True), "was interrupted"),
    ],
)
def test_runs_that_cannot_be_compared(other, why):
    assert why in " ".join(
        findings(result_of(measured(1)), other)["compare.not-comparable"].evidence
    )


UNVERIFIED = ["compare.unverified"]
CRASHED = FailedCase("hmc", 1000, "CPU:0", "xla", "float32", Failure("crashed", "it died"))


@pytest.mark.parametrize(
    ("other", "rules"),
    [
        (result_of(measured(60)), ["compare.slower"]),
        (result_of(measured(85)), []),
        (result_of(measured(60, spread=0.5)), UNVERIFIED),
        (result_of(measured(85, spread=0.5), measured(7.7, mode="xla", spread=0.5)), []),
        (result_of(measured(69, spread=0.5), measured(6, mode="xla", spread=0.5)), UNVERIFIED),
        (
            result_of(measured(100), unknown=(Unchecked(str(measured(9, mode="xla")), ""),)),
            UNVERIFIED,
        ),
        (result_of(measured(900)), []),
        (result_of(), UNVERIFIED),
        (result_of(measured(100), failures=(CRASHED,)), UNVERIFIED),
    ],
    ids=[
        "slower",
        "within",
        "noisy",
        "drift",
        "all-noisy",
        "left-out",
        "faster",
        "nothing",
        "crashed",
    ],
)
def test_the_gate(other, rules):
    files = save("a.json", result_of(measured(100), measured(9, mode="xla"))), save("b.json", other)
    outcome = invoke("compare", *files, "--fail-if-slower", "20%", "--format", "json")
    errors = [finding["rule"] for finding in outcome.findings if finding["severity"] == "error"]
    assert (outcome.code, errors) == (int(bool(rules)), rules)


@pytest.mark.parametrize(
    ("other", "code"),
    [
        (result_of(product(100)), 0),  # It was not asked for more.
        (result_of(product(100), unknown=(Unchecked("hmc", "it needs TFP"),)), 1),
        (result_of(product(100), measured(100, variant="plain TensorFlow")), 1),
    ],
)
def test_a_workload_that_was_asked_for_must_have_run(other, code):
    files = save("a.json", result_of(product(100), measured(100))), save("b.json", other)
    assert invoke("compare", *files, "--fail-if-slower", "10").code == code


@pytest.mark.parametrize(
    ("eager", "xla", "fails"), [(100, 68, False), (100, 50, True), (80, 80, True)]
)
def test_one_case_alone_must_be_far_slower_to_fail_the_gate(eager, xla, fails):
    runs = [
        result_of(measured(speed), measured(other, mode="xla"))
        for speed, other in ((100, 100), (eager, xla))
    ]
    rules = [finding.rule for finding in compared(*runs, most_percent=10).findings]
    assert ("compare.slower" in rules) is fails


def test_it_worked_last_week():
    broken = saved("tf2.10-numpy2")
    working = edit(
        with_package(broken, "numpy", "1.26.4"), environment__live=HEALTHY.environment.live
    )
    outcome = invoke("compare", save("a.json", working), save("b.json", broken))
    assert outcome.code == 1
    assert "New in B: tensorflow 2.10.1 cannot run with numpy 2.2.6" in outcome.words
    assert "Changed: package numpy: 1.26.4 in A, 2.2.6 in B." in outcome.words
    assert "No recorded fact differs" in invoke("compare", "a.json", "a.json").words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([BENCH], "Give 2 to 26 files"),
        ([BENCH, FIXTURES / "tf2.22-healthy.json", "--fail-if-slower", 5], "not a bench result"),
        ([BENCH, BENCH, "--fail-if-slower", "nan"], "not a percentage"),
        ([BENCH, BENCH, "--html", BENCH], "is also an input"),
        ([BENCH, BENCH, "--html", "a", "--output", "./a"], "Give two names"),
    ],
)
def test_bad_usage(arguments, message):
    outcome = invoke("compare", *arguments)
    assert (outcome.code, message in outcome.stderr) == (2, True)
