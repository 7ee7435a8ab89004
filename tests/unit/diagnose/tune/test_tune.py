"""The search of `tune`, on simulated scripts."""

import random

import pytest

from tests.support.judging import tuned, tuning_result
from tests.support.machines import BARE, GPU_NODE, with_cpus
from tests.support.snapshots import with_variables
from tests.unit.diagnose.tune.cases import gains_from_one_thread
from tfdoctor.collect.tune.knobs import AS_IT_IS, knobs_for
from tfdoctor.collect.tune.steps import kind_to_time, rate_of
from tfdoctor.model.trace import Spot
from tfdoctor.model.tuning import FirstRun


def test_it_keeps_to_a_small_budget_and_does_not_call_the_default_best():
    tuner, runs = tuned(with_cpus(BARE, 64), lambda _: 10, random.Random(0), budget=100)
    assert sum(runs) <= 100
    assert tuning_result(tuner, BARE).findings[0].rule == "tune.undecided"


def test_an_erratic_default_is_beaten_all_the_same():
    for seed in range(20):
        generator = random.Random(seed)

        def seconds(change, generator=generator):
            is_uncrowded = ("OMP_NUM_THREADS", "1") in change.variables
            return 2 if is_uncrowded else generator.choice([4, 15, 90])

        tuner, _ = tuned(with_cpus(BARE, 2), seconds, generator)
        assert ("OMP_NUM_THREADS", "1") in tuner.best.variables
        assert tuner.gain > 1.5
        assert AS_IT_IS not in tuner.dropped


def test_a_budget_too_small_to_confirm_still_tries_something():
    tuner, runs = tuned(with_cpus(BARE, 8), lambda _: 40, random.Random(0), budget=150)
    assert sum(runs) <= 150
    assert tuner.values.keys() - {AS_IT_IS}


def test_the_axes_follow_the_machine_and_the_users_settings(tmp_path, monkeypatch):
    (tmp_path / "numactl").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    *_, gpu, numa = axes = knobs_for(
        with_variables(GPU_NODE, OMP_NUM_THREADS="999"), FirstRun()
    ).axes
    assert gpu[1].variables == (("CUDA_VISIBLE_DEVICES", "-1"),)
    assert numa[1].prefix == ("numactl", "--interleave=all")
    assert axes[2][-1] == AS_IT_IS


@pytest.mark.parametrize(
    ("command", "last_line"),
    [
        ("t.py --tokenizer bert --max-tokens 512", "t.py --tokenizer bert --max-tokens 512"),
        ("t.py --password hunter2", "# Then your own command. It has a secret in it."),
    ],
)
def test_the_lines_to_paste_run_as_they_stand(command, last_line):
    tuner, _ = tuned(BARE, gains_from_one_thread, random.Random(0), noise=0.001)
    assert tuning_result(tuner, BARE, command.split()).findings[0].fix.commands[-1] == last_line


def settings_in_order(seconds, budget, seen=None, seed=0):
    order = []

    def noting(change):
        order.append(" ".join(name for name, _ in change.variables))
        return seconds(change)

    tuner, _ = tuned(with_cpus(BARE, 64), noting, random.Random(seed), budget=budget, seen=seen)
    return tuner, order


def saw(*spots, **facts):
    return FirstRun(spots, **{"uses_tensorflow": True, "uses_onednn": True, **facts})


@pytest.mark.parametrize("switch", ["TF_ENABLE_ONEDNN_OPTS", "TF_XLA_FLAGS"])
def test_twelve_runs_try_each_switch_first_and_find_a_gain_of_a_fifth(switch):
    def seconds(change):
        return 15 / 1.2 if switch in dict(change.variables) else 15

    outcomes = [
        settings_in_order(seconds, 180, saw(Spot("compiled", None, 9)), seed) for seed in range(20)
    ]
    assert all(order[1:3] == ["TF_ENABLE_ONEDNN_OPTS", "TF_XLA_FLAGS"] for _, order in outcomes)
    assert sum(bool(own.gain) and switch in dict(own.best.variables) for own, _ in outcomes) >= 19


@pytest.mark.parametrize(
    ("seen", "skipped"),
    [
        (saw(Spot("compiled", None, 9)), []),
        (saw(Spot("eager", None, 9)), ["XLA"]),
        (saw(Spot("compiled", None, 9, is_xla=True)), ["XLA"]),
        (
            saw(Spot("python", None, 99), Spot("compiled", None, 1)),
            ["TensorFlow's threads", "oneDNN", "XLA"],
        ),
        (saw(Spot("waiting", None, 9), uses_tensorflow=False), []),  # Its child may use it.
        (FirstRun(), []),
    ],
)
def test_the_first_run_rules_out_what_cannot_matter(seen, skipped):
    assert [entry.what for entry in knobs_for(BARE, seen).skipped] == skipped


def test_another_back_end_of_keras_is_tried():
    def seconds(change):
        return 5 if ("KERAS_BACKEND", "jax") in change.variables else 10

    tuner, _ = settings_in_order(seconds, 200, saw(other_backends=["jax", "torch"]))
    assert ("KERAS_BACKEND", "jax") in tuner.best.variables


def test_a_rate_leaves_out_the_first_steps_and_a_pause():
    times = [
        0,
        3,
        6,
        *(6 + step / 4 for step in range(1, 9)),
        *(11 + step / 4 for step in range(9)),
    ]
    marks = list(enumerate(times))
    assert (rate_of(marks[:8]), rate_of(marks)) == (None, 4)
    assert (
        kind_to_time({"calls of `prepare`": marks, "gradients": [(n, 20 + t) for n, t in marks]})
        == "gradients"
    )


def test_a_setting_that_only_seemed_faster_is_named_and_not_claimed():
    tuner, _ = tuned(BARE, gains_from_one_thread, random.Random(0), noise=0.001)
    tuner.pairs = [(9.9, 10.3), (8.7, 16.9), (13.6, 15.1)]
    result = tuning_result(tuner, BARE)
    (finding,) = result.findings
    assert (finding.rule, result.winner) == ("tune.undecided", None)
    assert "OMP_NUM_THREADS=1" in " ".join(finding.fix.commands)


def test_twelve_runs_leave_enough_to_confirm_a_switch_in_a_slow_spell():
    slowness = iter([1, 1, 1, 1])

    def seconds(change):
        own = 10 if "TF_ENABLE_ONEDNN_OPTS" in dict(change.variables) else 15
        return own * next(slowness, 1.5)

    seen = FirstRun(uses_onednn=False)
    tuner, runs = tuned(BARE, seconds, random.Random(0), budget=180, seen=seen)
    assert "TF_ENABLE_ONEDNN_OPTS" in dict(tuner.best.variables)
    assert tuner.gain == pytest.approx(1.5, rel=0.1)
    assert sum(runs) <= 180
