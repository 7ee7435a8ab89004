"""Runs tfdoctor as a user does, in a process of its own."""

import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from tfdoctor.collect.probes import schedulers
from tfdoctor.knowledge.variables import RECORDED_VARIABLES

REPOSITORY = Path(__file__).parents[2]
TFDOCTOR = (sys.executable, "-m", "tfdoctor")
# Only a hang takes this long. No test asserts a speed.
PATIENCE_SECONDS = 600
# Notes that depend on where the tests run, and on no test.
ABOUT_THIS_MACHINE = (
    "cpu.many-cores",
    "cpu.rebuild-notice",
    "gpu.amd",
    "platform.wsl-memory",
    "bench.busy-machine",
    "bench.login-node",
)


@dataclass
class Outcome:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def findings(self):
        return [one for one in self.json["findings"] if one["rule"] not in ABOUT_THIS_MACHINE]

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
    """Without the settings of whoever runs the tests, which would change the findings."""
    dropped = {
        *RECORDED_VARIABLES,
        *schedulers.VARIABLES,
        "PYTHONDONTWRITEBYTECODE",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        "FORCE_COLOR",
        "NO_COLOR",
    }
    dropped.discard("LD_LIBRARY_PATH")  # A Python from a cluster's modules needs it.
    kept = {name: value for name, value in os.environ.items() if name not in dropped}
    return {**kept, **{name: str(value) for name, value in extra.items()}}


def doctor(*arguments, cwd=None, program=TFDOCTOR, stdin=subprocess.DEVNULL, **variables):
    done = subprocess.run(
        [*map(str, program), *map(str, arguments)],
        cwd=cwd,
        env=clean_variables(**variables),
        stdin=stdin,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert "Internal error" not in done.stderr, done.stderr
    return Outcome(done.returncode, done.stdout, done.stderr)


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
