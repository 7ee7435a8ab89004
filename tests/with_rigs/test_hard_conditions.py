"""Closed streams, tight limits and files that may not be read are no internal errors."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.program import TFDOCTOR, clean_variables, doctor, eventually, has_ended
from tests.support.snapshots import FIXTURES

DOCTOR = shlex.join(TFDOCTOR)
BROKEN = FIXTURES / "tf2.10-numpy2.json"
BOUND_BY_PERMISSIONS = TFDOCTOR
if os.geteuid() == 0:
    BOUND_BY_PERMISSIONS = ("setpriv", "--bounding-set=-dac_override,-dac_read_search", *TFDOCTOR)
# As under a low `ulimit -u`, which does not bind root.
REFUSES_THREADS = """
import threading
def refuse(thread):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
from tfdoctor.__main__ import main
main()
"""
WITHOUT_THREADS = (sys.executable, "-c", REFUSES_THREADS)


def in_a_shell(line):
    return subprocess.run(line, shell=True, env=clean_variables(), capture_output=True, text=True)


@pytest.mark.parametrize("closing", [">&-", "2>&-", ">&- 2>&- <&-", "2>/dev/full"])
def test_closed_streams_leave_the_exit_code_and_the_file(patient, closing):
    done = in_a_shell(f"{DOCTOR} check --python {patient.python} --output a.json {closing}")
    assert (done.returncode, done.stderr) == (1, "")
    assert json.loads(Path("a.json").read_text())["findings"]
    refused = in_a_shell(f"{DOCTOR} check --snapshot absent.json {closing}")
    assert (refused.returncode, refused.stdout) == (2, "")


def test_without_stderr_the_report_stays_out_of_the_jobs_output():
    done = in_a_shell(f"{DOCTOR} watch -- sh -c 'echo mine; [ ! -e /dev/fd/2 ] && exit 7' 2>&-")
    assert (done.returncode, done.stdout) == (7, "mine\n")


def test_without_threads_check_names_the_limit(patient):
    outcome = doctor("check", "--python", patient.python, program=WITHOUT_THREADS)
    assert (outcome.code, "ulimit -u" in outcome.stderr) == (3, True)


def test_without_threads_watch_still_waits_for_the_job():
    outcome = doctor("watch", "--", "sh", "-c", "sleep 1; exit 7", program=WITHOUT_THREADS)
    assert (outcome.code, "ulimit -u" in outcome.stderr) == (7, True)


@pytest.mark.parametrize("number", [signal.SIGQUIT, signal.SIGXCPU, signal.SIGUSR1])
def test_a_signal_to_tune_ends_its_trial(number):
    trial = "echo $$ > pid.partial; mv pid.partial pid; exec sleep 600"
    tuning = subprocess.Popen(
        [*TFDOCTOR, "tune", "--yes", "--", "sh", "-c", trial],
        env=clean_variables(),
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    )
    eventually(Path("pid").exists)
    tuning.send_signal(number)
    tuning.wait(60)
    assert has_ended(int(Path("pid").read_text()))


@pytest.mark.parametrize("name", ["env", "env/bin/python"])
@pytest.mark.parametrize("closed", ["env", "env/bin"])
def test_an_interpreter_that_may_not_be_read(patient, name, closed):
    folder = patient.folder.parent
    (folder / closed).chmod(0)
    try:
        outcome = doctor("check", "--python", folder / name, program=BOUND_BY_PERMISSIONS)
    finally:
        (folder / closed).chmod(0o755)
    assert (outcome.code, "you may not" in outcome.stderr) == (2, True), outcome.stderr


@pytest.mark.parametrize("name", ["tfdoctor.toml", "pyproject.toml"])
def test_a_policy_that_may_not_be_read(name):
    Path(name).touch(0)
    outcome = doctor("check", "--snapshot", BROKEN, program=BOUND_BY_PERMISSIONS)
    assert (outcome.code, "Permission denied" in outcome.stderr) == (2, True)
