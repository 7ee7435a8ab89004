"""Which interpreter is examined, and how it is reached."""

import os
import sys
from pathlib import Path

import pytest

from tests.support.patients import Patient
from tests.support.program import check_json, doctor, examined, executable


def test_a_folder_with_awkward_characters(tmp_path):
    patient = Patient(tmp_path / "my env; $(touch x) [bold] é")
    outcome = doctor("check", "--python", patient.folder, "--quick", PATH="")
    assert f"    '{patient.python}' -m pip install tensorflow\n" in outcome.stdout


@pytest.mark.parametrize(
    ("program", "message"),
    [
        ("#!/bin/sh\n", "did not answer as a Python interpreter"),
        ('#!/bin/sh\nexec sh "$@"\n', "did not answer as a Python interpreter"),
        ("#!/bin/sh\nexec sh\n", "did not answer as a Python interpreter"),
        ("#!/bin/sh\nexec cat\n", "--timeout"),
        ("#!/bin/sh\nexec yes\n", "--timeout"),
        ("#!/bin/sh\necho 'libpython: not found' >&2; exit 127\n", "libpython: not found"),
        ("not a program", "Cannot start"),
    ],
)
def test_a_program_that_is_no_python_exits_3_and_runs_none_of_the_worker(program, message):
    outcome = doctor("check", "--python", executable("fake", program), "--timeout", 2)
    assert (outcome.code, outcome.stdout) == (3, "")
    assert message in outcome.stderr
    assert len(outcome.stderr) < 3000
    assert os.listdir() == ["fake"]


def test_a_python_that_is_too_old_says_so(patient):
    (patient.site_packages / "old.pth").write_text(
        "import sys; sys.version_info = (3, 6, 15); sys.version = '3.6.15 (default)'"
    )
    outcome = doctor("check", "--python", patient.python)
    assert outcome.code == 3
    assert "is Python 3.6.15, too old to check in full" in outcome.stderr


@pytest.mark.parametrize(
    "prefix",
    [
        'exec "$@"',
        'exec sh -c "$*"',  # As ssh does.
        'printf "Welcome to node17, no newline"; exec "$@"',
        '"$@" | sed -u "s/^/0: /; s/$/\\r/"',  # A rank label, and a terminal's line ends.
    ],
)
def test_behind_a_prefix_the_python_on_its_path_is_examined_in_one_start(patient, prefix):
    path = f"{patient.python.parent}:$PATH"
    engine = executable("engine", f'#!/bin/sh\necho start >> log\nPATH="{path}"\n{prefix}\n')
    outcome = check_json("--via", engine, OMP_NUM_THREADS=1)
    assert examined(outcome) == f"{patient.python}3"
    assert outcome.json["snapshot"]["via"] == str(engine)
    assert Path("log").read_text() == "start\n"


def test_variables_and_folders_are_those_of_the_far_side(patient):
    root = patient.folder.parent
    engine = executable(
        "engine", f'#!/bin/sh\nexport OMP_NUM_THREADS=9999; cd "{root}"; exec "$@"\n'
    )
    outcome = check_json("--via", engine, "--python", "./env")
    assert Path(examined(outcome)) == patient.python
    assert "threads.oversubscribed" in outcome.rules


def test_a_crash_is_named_although_the_prefix_hides_the_status(patient):
    patient.add_tensorflow("import ctypes; ctypes.string_at(0)")
    engine = executable("engine", '#!/bin/sh\n"$@"\nexit 255\n')
    assert "SIGSEGV" in check_json("--via", engine, "--python", patient.python).finding["title"]


def test_a_prefix_that_ends_is_not_blamed_on_tensorflow(patient):
    patient.add_tensorflow("import time; time.sleep(3600)")
    outcome = doctor("check", "--via", "timeout 4", "--python", patient.python)
    assert outcome.code == 3
    assert "The --via command ended while waiting for" in outcome.stderr


def test_a_prefix_that_drops_standard_input():
    engine = executable("engine", '#!/bin/sh\nexec "$@" </dev/null\n')
    outcome = doctor("check", "--via", engine, "--python", sys.executable)
    assert outcome.code == 3
    assert "must pass standard input on" in outcome.stderr


def test_a_deleted_current_folder(patient):
    patient.add_tensorflow("raise ValueError('reached')")
    Path.cwd().rmdir()
    outcome = check_json("--python", patient.python)
    assert outcome.finding["title"].endswith("reached")
    assert outcome.json["snapshot"]["environment"]["packages"][0]["name"] == "tensorflow"


def test_a_prefix_gets_time_to_clean_up(patient):
    engine = executable("engine", '#!/bin/sh\ntouch unpacked\n"$@"\nsleep 4\nrm unpacked\n')
    assert check_json("--via", engine, "--python", patient.python).rules
    assert os.listdir() == ["engine"]


def test_a_path_with_a_space_is_quoted_for_the_far_shell(tmp_path):
    patient = Patient(tmp_path / "a b")
    ssh = executable("ssh", '#!/bin/sh\nshift\nexec sh -c "$*"\n')
    for python in (patient.python, f"'{patient.python}'"):
        assert (
            Path(examined(check_json("--via", f"{ssh} n1", "--python", python))) == patient.python
        )


def test_a_secret_in_a_prefix_is_hidden(patient):
    engine = executable("engine", '#!/bin/sh\nshift 2\nexec "$@"\n')
    outcome = check_json("-v", "--via", f"{engine} --password hunter2", "--python", patient.python)
    assert outcome.json["snapshot"]["via"].endswith("--password '***'")
    assert "hunter2" not in outcome.stdout + outcome.stderr


def test_another_python_on_path_with_its_own_tensorflow(patient, tmp_path):
    module = Patient(tmp_path / "module")
    module.add_tensorflow("raise ImportError('broken')")
    patient.add_tensorflow()
    options = ("check", "--quick", "--format", "json")
    path = {"PATH": module.python.parent, "VIRTUAL_ENV": patient.folder}
    chosen = doctor(*options, **path)
    assert Path(examined(chosen)) in (patient.python, Path(sys.executable))
    (warning,) = (finding for finding in chosen.findings if finding["severity"] == "warning")
    assert warning["fix"]["commands"] == [f"tfdoctor check --python {module.folder}"]
    named = doctor(*options, "--python", patient.python, **path)
    assert "python.wrong-interpreter" not in named.rules


@pytest.mark.parametrize(("source", "is_needed"), [("import lent", True), ("", False)])
def test_an_image_is_also_judged_without_the_hosts_user_site(patient, tmp_path, source, is_needed):
    patient.add_tensorflow(source)
    settings = patient.folder / "pyvenv.cfg"  # Only then does a venv search the user's site.
    settings.write_text(settings.read_text().replace("packages = false", "packages = true"))
    site = tmp_path / "home" / patient.site_packages.relative_to(patient.folder)
    site.mkdir(parents=True)
    (site / "lent.py").touch()
    engine = executable("apptainer", '#!/bin/sh\nshift 2\nexec "$@"\n')
    options = ("--via", f"{engine} exec tf.sif", "--python", patient.python)
    outcome = check_json(*options, PYTHONUSERBASE=tmp_path / "home")
    live = outcome.json["snapshot"]["environment"]["live"]
    failure = live["without_host_site"]["failure"] or {"message": ""}
    assert ("'lent'" in failure["message"]) is is_needed
    assert ("python.host-site-needed" in outcome.rules) is is_needed
