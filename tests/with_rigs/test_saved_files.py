"""Documents from a live environment, and through a pipe."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.docs import assert_fits_the_schema
from tests.support.program import doctor
from tests.support.snapshots import FIXTURES


@pytest.mark.parametrize(("command", "shown"), [("check", "no error"), ("policy", "[[floors]]")])
def test_a_bench_result_may_come_through_a_pipe(command, shown):
    Path("tfdoctor.toml").write_text('[[floors]]\nworkload = "matmul"\nat_least = 0.001\n')
    with subprocess.Popen(["cat", FIXTURES / "bench-tf2.15.json"], stdout=subprocess.PIPE) as cat:
        outcome = doctor(command, "--snapshot", "/dev/stdin", stdin=cat.stdout)
    assert (outcome.code, shown in outcome.stdout) == (0, True)


def test_snapshot_prints_json_or_saves_it(patient):
    assert doctor("snapshot", "--python", patient.python).json["kind"] == "snapshot"
    outcome = doctor("snapshot", "--python", patient.python, "--output", "s.json")
    assert (outcome.code, outcome.stdout[:18]) == (0, "tfdoctor snapshot:")
    assert "not installed" in doctor("check", "--snapshot", "s.json").stdout


@pytest.mark.parametrize(
    ("output", "message"),
    [(".", "is a folder"), ("no/a.json", "no folder"), ("a.HTML", "with --html")],
)
def test_a_bad_output_is_refused_before_the_work(patient, output, message):
    patient.add_tensorflow("open('imported', 'w')")
    outcome = doctor("bench", "--python", patient.python, "--output", output)
    assert (outcome.code, os.listdir()) == (2, [])
    assert message in outcome.stderr


def test_a_fresh_snapshot_fits_the_published_schema():
    assert_fits_the_schema(doctor("snapshot", "--quick", "--format", "json").json)
