"""`tune` on real commands."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.host import on_cpus
from tests.support.program import TFDOCTOR, clean_variables, doctor

# Its figure is best with one intra-op thread. oneDNN off crashes it, and XLA hangs it.
FUSSY = """
import os, time
if os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0":
    os.abort()
if "TF_XLA_FLAGS" in os.environ:
    time.sleep(600)
print("speed 1")
print("speed", "2,000.5" if os.environ.get("TF_NUM_INTRAOP_THREADS") == "1" else "1,000")
"""


def test_a_real_command_with_a_printed_figure_a_crash_and_a_hang():
    Path("my job.py").write_text(FUSSY)
    command = ("--", sys.executable, "my job.py")
    options = ("--yes", "--maximize", r"speed (\S+)", "--format", "json")
    two_cpus = (*on_cpus(2), *TFDOCTOR)  # Among many counts of threads, no search finds that one.
    result = doctor("tune", *options, *command, program=two_cpus, TF_NUM_INTRAOP_THREADS=2).json
    assert result["winner"]["variables"] == {"TF_NUM_INTRAOP_THREADS": "1"}
    assert result["gain"] == pytest.approx(2.0005)
    dropped = " ".join(trial["dropped"] or "" for trial in result["trials"])
    assert ("SIGABRT" in dropped, "stopped after" in dropped) == (True, True)
    for finding in result["findings"]:
        lines = "\n".join(finding["fix"]["commands"])
        pasted = subprocess.run(lines, shell=True, env=clean_variables(), capture_output=True)
        assert b"2,000.5" in pasted.stdout


def test_the_default_may_be_best():
    shown = doctor("tune", "--yes", "--minimize", r"(\d+) ms", "--", "echo", "12 ms")
    assert (shown.code, "The default is already best" in shown.stdout) == (0, True)


def test_ctrl_c_is_not_taken_for_the_end_of_the_budget():
    interrupts = "[ -e ran ] && kill -INT $PPID; touch ran"
    outcome = doctor("tune", "--yes", "--", "sh", "-c", interrupts)
    assert (outcome.code, "it was interrupted" in outcome.words) == (130, True)


def test_it_runs_nothing_unasked():
    assert doctor("tune", "--", "touch", "ran").code == 2
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--", "sh", "-c", "echo no data >&2; exit 4"], 3, "no data"),
        (["--budget", "1", "--", "sleep", "60"], 3, "--budget"),
        (["--maximize", "(x)", "--", "true"], 3, "no number"),
        (["--maximize", "x", "--", "true"], 2, "one group"),
        (["--minimize", "(", "--", "true"], 2, "regular expression"),
        (["--", "no-such-program"], 127, "Cannot start"),
    ],
)
def test_what_cannot_be_tuned(arguments, code, words):
    refused = doctor("tune", "--yes", *arguments)
    assert (refused.code, words in refused.stderr) == (code, True)
