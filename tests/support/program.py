"""Runs tfdoctor as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.support.host import ABOUT_A_HIDDEN_GPU, ABOUT_THIS_MACHINE, HIDING_THE_GPU
from tfdoctor.collect.probes import schedulers
from tfdoctor.knowledge.variables import RECORDED_VARIABLES

REPOSITORY = Path(__file__).parents[2]
TFDOCTOR = (sys.executable, "-m", "tfdoctor")
RULE_CRASHED = "doctor.rule-crashed"
# Only a hang takes this long. No test asserts a speed.
PATIENCE_SECONDS = 600


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str
    ignored: tuple[str, ...] = ()  # Rules that `findings` leaves out.

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        return [finding for finding in self.json["findings"] if finding["rule"] not in self.ignored]

    @property
    def rules(self):
        return [finding["rule"] for finding in self.findings]

    @property
    def finding(self):
        (finding,) = self.findings
        return finding

    @property
    def words(self):
        """Standard output without its line breaks."""
        return " ".join(self.stdout.split())


def clean_variables(**extra):
    """Without the settings of whoever runs the tests, which would change the findings.

    The machine's own GPU is hidden. A value of None unsets a variable.
    """
    dropped = {
        *RECORDED_VARIABLES,
        *schedulers.VARIABLES,
        "PYTHONDONTWRITEBYTECODE",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "FORCE_COLOR",
        "NO_COLOR",
        "TFDOCTOR_POLICY",
    }
    dropped.discard("LD_LIBRARY_PATH")  # A Python from a cluster's modules needs it.
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    variables = {**kept, **HIDING_THE_GPU, **extra}
    return {name: str(value) for name, value in variables.items() if value is not None}


def doctor(
    *arguments,
    cwd=None,
    program=TFDOCTOR,
    stdin=subprocess.DEVNULL,
    timeout=PATIENCE_SECONDS,
    **variables,
):
    done = subprocess.run(
        [*map(str, program), *map(str, arguments)],
        cwd=cwd,
        env=clean_variables(**variables),
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=timeout,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert "Internal error" not in done.stderr, done.stderr
    assert RULE_CRASHED not in done.stdout or "rules" in arguments, done.stdout
    hides_a_gpu = HIDING_THE_GPU and "CUDA_VISIBLE_DEVICES" not in variables
    ignored = (*ABOUT_THIS_MACHINE, *ABOUT_A_HIDDEN_GPU) if hides_a_gpu else ABOUT_THIS_MACHINE
    return Outcome(done.returncode, done.stdout, done.stderr, ignored)


def check_json(*arguments, **options):
    return doctor("check", "--format", "json", *arguments, **options)


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def executable(name, text):
    path = Path(name).absolute()
    path.write_text(text)
    path.chmod(0o755)
    return path


def examined(outcome):
    """The interpreter that a check looked at."""
    return outcome.json["snapshot"]["environment"]["python"]["executable"]
