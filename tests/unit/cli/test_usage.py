"""Help, slips of the hand and bad usage."""

from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.snapshots import FIXTURES
from tfdoctor.cli.main import COMMANDS

SNAPSHOT = FIXTURES / "tf2.22-healthy.json"


def test_an_unknown_workload():
    outcome = invoke("bench", "--only", "matmull")
    assert outcome.code == 2
    assert "matmul, hmc" in outcome.stderr


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        (["chek"], "Did you mean 'check'?"),
        (["explain", "gpu"], "`tfdoctor rules gpu`"),
        (["watch", "--", "train.py"], "`python train.py`"),
        (
            ["plan", "tensorflow-probabilty", "--offline", "--snapshot", SNAPSHOT],
            "did you mean tensorflow-probability?",
        ),
    ],
)
def test_a_slip_gets_a_hint(typed, hint):
    Path("train.py").touch()
    outcome = invoke(*typed)
    assert hint in outcome.words + outcome.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(command):
    assert f"Example: tfdoctor {command} " in invoke(command, "--help").words


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--python", "nowhere"], "no such file, folder or command"),
        (["--python", ""], "--python is empty"),
        (["--python", "."], "a folder with no Python"),
        (["--python", "notes.txt"], "is not a program"),
        (["--python", "dangling"], "links to gone, which no longer exists"),
        (["--via", "no-such-engine exec"], "no command named no-such-engine"),
        (["--via", "env 'unclosed"], "cannot be read as a command"),
        (["--via", " "], "--via is empty"),
        (["--timeout", "0"], "more than 0 seconds"),
        (["--timeout", "nan"], "more than 0 seconds"),
        (["--snapshot", "notes.txt", "--python", "python"], "--snapshot is the target"),
    ],
)
def test_a_target_that_is_given_wrongly_exits_2(arguments, message):
    Path("notes.txt").write_text("hello")
    Path("dangling").symlink_to("gone")
    outcome = invoke("check", *arguments)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert message in outcome.stderr


def test_a_flag_does_not_swallow_the_option_after_it():
    trace = FIXTURES / "traces/crowded_pool.json"
    assert "run.oversubscribed" in invoke("watch", "-v", "--trace", trace, trace).stdout


def test_a_dash_is_standard_output_for_a_policy_too():
    assert "[require]" in invoke("policy", "--snapshot", SNAPSHOT, "--output", "-").stdout


def test_a_hostfile_is_not_dropped_in_silence():
    Path("hosts").write_text("n1\n")
    outcome = invoke("scale", "--launcher", "local", "--hostfile", "hosts")
    assert (outcome.code, "--hostfile is for" in outcome.stderr) == (2, True)


def test_a_marker_that_cannot_be_evaluated_keeps_its_line():
    Path("r.txt").write_text('gym==0.15.4; os_name ~= "posix"\n')
    outcome = invoke("plan", "-r", "r.txt", "--offline", "--snapshot", SNAPSHOT)
    assert (outcome.code, "gym==0.15.4" in outcome.stdout) == (0, True)
