"""The search of `tune`, on simulated scripts."""

import random

import pytest

from tests.support.judging import tuned, tuning_result
from tests.support.machines import BARE, GPU_NODE, with_cpus
from tests.support.snapshots import with_variables
from tests.unit.diagnose.tune.cases import gains_from_one_thread
from tfdoctor.collect.tune.knobs import AS_IT_IS, axes_for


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
    *_, gpu, _, _, numa = axes = axes_for(with_variables(GPU_NODE, OMP_NUM_THREADS="999"))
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
