"""`explain` on a pipe, and against a live environment."""

import json

from tests.support.logs import LOGS, log_file
from tests.support.program import doctor
from tests.support.snapshots import (
    FIXTURES,
)


def test_a_pipe_with_a_saved_result_and_a_snapshot(tmp_path):
    options = ["--output", tmp_path / "a.json", "--snapshot", FIXTURES / "tf2.10-numpy2.json"]
    with log_file(LOGS["rebuild"] + LOGS["numpy-1-binary"]).open() as pipe:
        outcome = doctor("explain", "-", *options, stdin=pipe)
    document = json.loads((tmp_path / "a.json").read_text())
    assert (outcome.code, document["kind"], document["log"]) == (1, "explanation", "standard input")
    assert [finding["rule"] for finding in document["findings"]] == [
        "packages.numpy-abi",
        "cpu.rebuild-notice",
    ]
    assert "Confirmed in that environment" in outcome.words
    assert "Harmless: the advice to rebuild TensorFlow (line 1)" in outcome.words


def test_a_live_target(patient):
    log = log_file(LOGS["tensorflow-missing"])
    outcome = doctor("explain", log, "--python", patient.python, "--format", "json")
    assert "Confirmed in that environment." in outcome.finding["evidence"]
