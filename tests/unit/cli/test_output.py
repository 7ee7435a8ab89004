"""--output and --format."""

import os
from pathlib import Path

import pytest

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
