"""`fix` is killed at any step, the user goes on working, and `fix` runs again."""

import itertools
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.patients import Patient
from tests.support.repairs import INSTALLS_NUMPY, REMOVES_NUMPY, SUCCEEDS, fix, make_ill

# A step is any change to a file in the environment, by the doctor or by its installer.
DIES_AT_A_STEP = """
import os, signal, sys
def count_step(event, arguments, is_counting=[]):
    changes = ("os.link", "os.mkdir", "os.remove", "os.rename", "os.rmdir", "shutil.rmtree")
    is_change = event in changes or (event == "open" and str(arguments[1])[0] in "wa")
    if is_change and not is_counting and "STEPS" in os.environ:
        is_counting.append(True)
        with open(os.environ["STEPS"], "ab") as steps:
            steps.write(b".")
            is_last = steps.tell() == int(os.environ["DIE_AT"])
        is_counting.clear()
        if is_last:
            os.kill(int(os.environ["DOCTOR"]), signal.SIGKILL)
            os.kill(os.getpid(), signal.SIGKILL)
os.environ.setdefault("DOCTOR", str(os.getpid()))
sys.addaudithook(count_step)
"""
DOOMED = (sys.executable, "-c", f"{DIES_AT_A_STEP}from tfdoctor.__main__ import main; main()")
INSTALLERS = {"helps": SUCCEEDS, "does-not-help": REMOVES_NUMPY + INSTALLS_NUMPY.format(major=3)}
MOST_STEPS = 130


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_text(text)
    return {path: text}


def installs_a_package(patient):
    metadata = patient.site_packages / "mine-1.dist-info" / "METADATA"
    module = patient.site_packages / "mine" / "__init__.py"
    return write(metadata, "Name: mine\nVersion: 1\n") | write(module, "mine = 1")


def upgrades_a_package(patient):
    shutil.rmtree(patient.site_packages / "built-1.dist-info")
    patient.add_metadata("built", "2")
    return write(patient.site_packages / "built" / "__init__.py", "built = 2")


def writes_a_script(patient):
    return write(patient.folder / "bin" / "run-job", "#!/bin/sh")


def edits_a_script(patient):
    return write(patient.folder / "bin" / "activate", "export MINE=1")


LATER_CHANGES = [installs_a_package, upgrades_a_package, writes_a_script, edits_a_script]


def is_killed_and_loses_nothing(step, installer, changes):
    """False if the repair has fewer steps."""
    with tempfile.TemporaryDirectory() as folder:
        patient = Patient(Path(folder, "env"))
        patient.add_metadata("built", "1")
        users = write(patient.site_packages / "built" / "__init__.py", "built = 1")
        make_ill(patient, DIES_AT_A_STEP + INSTALLERS[installer])
        first = fix(patient, "--yes", program=DOOMED, STEPS=Path(folder, "steps"), DIE_AT=step)
        for change in changes:
            users |= change(patient)
        second = fix(patient, "--yes")
        assert second.code in (0, 1), second.stderr
        assert {path: path.exists() and path.read_text() for path in users} == users
        assert not (patient.folder / ".tfdoctor-backup").exists()
        # Unless it was replaced by one that works, the NumPy from before is still somewhere.
        numpys = {file.read_text() for file in patient.folder.rglob("numpy/__init__.py")}
        assert numpys & {"major = 1", "major = 2"}
        return first.code == -signal.SIGKILL


@settings(max_examples=10, phases=[Phase.generate])
@given(
    st.sampled_from(range(1, MOST_STEPS)),
    st.sampled_from(sorted(INSTALLERS)),
    st.lists(st.sampled_from(LATER_CHANGES), min_size=1, unique=True),
)
def test_no_file_of_the_users_is_lost(step, installer, changes):
    is_killed_and_loses_nothing(step, installer, changes)


@pytest.mark.slow
@pytest.mark.parametrize("installer", INSTALLERS)
def test_no_file_of_the_users_is_lost_at_any_step(installer):
    steps = itertools.count(1)
    last = next(n for n in steps if not is_killed_and_loses_nothing(n, installer, LATER_CHANGES))
    assert MOST_STEPS / 2 < last <= MOST_STEPS
