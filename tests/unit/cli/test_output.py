"""--output and --format."""

import os
from pathlib import Path

import pytest

from tests.support.documents import SITE
from tests.support.in_process import invoke
from tests.support.snapshots import FIXTURES

SNAPSHOT = FIXTURES / "tf2.22-healthy.json"
BENCH = FIXTURES / "bench-tf2.15.json"


@pytest.mark.parametrize(
    ("options", "saved_as_json", "shown"),
    [
        (["--output", "out.json"], True, True),
        (["--output", "out"], True, True),
        (["--output", "out.TXT"], False, True),
        (["--output", "out.txt", "--format", "JSON"], True, False),
        (["--output", "out.json", "--format", "text"], False, False),
    ],
)
def test_output_and_format(options, saved_as_json, shown):
    outcome = invoke("check", "--snapshot", SNAPSHOT, *options)
    assert Path(options[1]).read_text().startswith("{" if saved_as_json else "tfdoctor check:")
    assert outcome.stdout.startswith("tfdoctor check:") is shown
    assert os.listdir() == [options[1]]


def test_an_input_is_never_overwritten():
    Path("a.json").write_text(BENCH.read_text())
    assert invoke("compare", BENCH, "a.json", "--output", "./a.json").code == 2
    assert Path("a.json").read_text() == BENCH.read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_on_a_full_disk_the_result_is_still_shown():
    outcome = invoke("check", "--snapshot", SNAPSHOT, "--output", "/dev/full", "--format", "json")
    assert outcome.code == 2
    assert "No space left" in outcome.stderr
    assert "TensorFlow computes" in outcome.stdout


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "--snapshot", SNAPSHOT, "--matrix", "mine"),
        ("plan", "--offline", "--snapshot", SNAPSHOT, "--matrix", "mine"),
        ("fix", "--matrix", "mine"),
        ("cluster", "--hostfile", "mine"),
        ("scale", "--hostfile", "mine"),
        ("bench", "--via", "env --chdir=. sh mine"),
        ("snapshot", "--python", "mine"),
        ("watch", "sh", "-c", "python a.py --config=mine"),
    ],
)
def test_no_file_that_the_command_line_names_is_overwritten(arguments):
    Path("mine").write_text(SITE)
    outcome = invoke(arguments[0], "--output", "./mine", *arguments[1:])
    assert (outcome.code, "is also an input" in outcome.stderr) == (2, True)
    assert Path("mine").read_text() == SITE


def test_plan_keeps_a_copy_of_a_requirements_file():
    command = ("plan", "--offline", "--snapshot", SNAPSHOT, "--output", "requirements.txt")
    for text, copy in (("mine", "requirements.txt.bak"), ("edited", "requirements.txt.bak1")):
        Path("requirements.txt").write_text(text)
        assert f"is kept as {copy}." in invoke(*command).stderr
        assert Path(copy).read_text() == text
    assert invoke(*command).stderr == ""


@pytest.mark.parametrize("name", ["requirements.txt", "Environment.YML", "setup.py", "needs"])
def test_plan_takes_no_files_name_for_a_package(name):
    Path("needs").touch()
    outcome = invoke("plan", "--offline", name, "--snapshot", SNAPSHOT)
    assert (outcome.code, outcome.stdout) == (2, "")
    assert invoke("plan", "--offline", "ruamel.yaml", "--snapshot", SNAPSHOT).code == 0
