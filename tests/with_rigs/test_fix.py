"""`fix` against a stand-in for pip, which can fail, do harm or be interrupted on cue."""

import os
import signal
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.support.patients import Patient
from tests.support.program import (
    TFDOCTOR,
    check_json,
    clean_variables,
    doctor,
    eventually,
    has_ended,
)

WORKS_WITH_NUMPY_1 = """
from unittest.mock import MagicMock
import numpy
assert numpy.major == 1
config, keras, device, constant, matmul = (MagicMock() for _ in range(5))
config.list_logical_devices.return_value = [MagicMock()]
config.list_logical_devices.return_value[0].name = matmul.return_value.device = "/device:CPU:0"
matmul.return_value.numpy.return_value.tolist.return_value = [[7.0, 10.0], [15.0, 22.0]]
"""
REMOVES_NUMPY = """
import os, pathlib, shutil, sys, time
site = pathlib.Path(__file__).parents[1]
shutil.rmtree(site / "numpy")
shutil.rmtree(site / "numpy-2.2.6.dist-info")
pathlib.Path(sys.prefix, "bin", "f2py").write_text("new")
with open(site / "easy-install.pth", "a") as file:
    file.write("# edited in place")
"""
INSTALLS_NUMPY = """
(site / "numpy").mkdir()
(site / "numpy" / "__init__.py").write_text("major = {major}")
(site / "numpy-1.26.4.dist-info").mkdir()
"""
STALLS = """
pathlib.Path(os.environ["STALLED"] + ".partial").write_text(str(os.getpid()))
os.rename(os.environ["STALLED"] + ".partial", os.environ["STALLED"])
time.sleep(3600)
"""
SUCCEEDS = REMOVES_NUMPY + INSTALLS_NUMPY.format(major=1)


def make_ill(patient, pip):
    patient.add_tensorflow(WORKS_WITH_NUMPY_1, version="2.10.1")
    for name, version, file, source in (
        ("numpy", "2.2.6", "__init__", "major = 2"),
        ("pip", "25", "__main__", pip),
    ):
        patient.add_metadata(name, version)
        (patient.site_packages / name).mkdir()
        (patient.site_packages / name / f"{file}.py").write_text(textwrap.dedent(source))
    (patient.site_packages / "easy-install.pth").write_text("# as it was\n")
    return contents(patient)


def contents(patient):
    return {
        str(path): os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes()
        for path in patient.folder.rglob("*")
    }


def fix(patient, *arguments, **variables):
    arguments = ("fix", "--python", patient.python, "--format", "json", *arguments)
    return doctor(*arguments, PYTHONDONTWRITEBYTECODE=1, **variables)


def test_a_repair_is_verified_and_leaves_no_backup(patient):
    make_ill(patient, SUCCEEDS)
    outcome = fix(patient, "--yes")
    assert (outcome.code, outcome.json["outcome"], outcome.rules) == (0, "repaired", [])
    assert outcome.json["changes"] == ["numpy 2.2.6 -> 1.26.4"]
    assert outcome.json["commands"] == outcome.json["before"]["findings"][0]["fix"]["commands"]
    assert not (patient.folder / ".tfdoctor-backup").exists()
    assert fix(patient, "--yes").json["outcome"] == "nothing-to-do"


@pytest.mark.parametrize(("answer", "changes"), [("", False), ("n\n", False), ("Y\r\n", True)])
def test_it_shows_the_plan_and_asks(patient, answer, changes):
    before = make_ill(patient, SUCCEEDS)
    command = [*TFDOCTOR, "fix", "--python", patient.python]
    done = subprocess.run(
        command, input=answer, capture_output=True, text=True, env=clean_variables()
    )
    assert "pip install 'numpy<2'" in done.stderr
    assert "[y/N]" in done.stderr
    assert (contents(patient) != before, done.returncode) == (changes, 0 if changes else 1)


@pytest.mark.parametrize(
    ("pip", "reason"),
    [
        (REMOVES_NUMPY + "sys.exit('No space left on device')", "No space left on device"),
        (REMOVES_NUMPY + INSTALLS_NUMPY.format(major=3), "no better"),
        (REMOVES_NUMPY + "os.remove(sys.executable)", "could not be examined"),
    ],
    ids=["fails-halfway", "does-not-help", "destroys-python"],
)
def test_a_repair_that_does_not_work_is_undone(patient, pip, reason):
    before = make_ill(patient, pip)
    outcome = fix(patient, "--yes")
    assert (outcome.code, outcome.json["outcome"], outcome.json["changes"]) == (
        1,
        "rolled-back",
        [],
    )
    assert reason in outcome.json["reason"]
    assert contents(patient) == before


def start_a_stalled_repair(patient):
    before, stalled = make_ill(patient, REMOVES_NUMPY + STALLS), Path("stalled").absolute()
    running = subprocess.Popen(
        [*TFDOCTOR, "fix", "--yes", "--python", patient.python],
        env=clean_variables(STALLED=stalled, PYTHONDONTWRITEBYTECODE=1),
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually(stalled.exists)
    return before, running, int(stalled.read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_an_interrupted_install_is_ended_and_undone(patient, number):
    before, running, installer = start_a_stalled_repair(patient)
    running.send_signal(number)
    assert running.wait(60) == 128 + number
    assert has_ended(installer)
    assert contents(patient) == before


def test_after_a_kill_the_next_fix_restores_first(patient):
    before, running, installer = start_a_stalled_repair(patient)
    try:
        assert "Another `tfdoctor fix`" in fix(patient, "--yes").stderr
    finally:
        running.kill()
        running.wait()
        os.kill(installer, signal.SIGKILL)
    assert "python.unfinished-repair" in check_json("--python", patient.python).rules

    command = [*TFDOCTOR, "fix", "--python", patient.python]
    subprocess.run(command, input="y\nn\n", capture_output=True, text=True, env=clean_variables())
    assert contents(patient) == before


@pytest.mark.parametrize(
    ("folder", "lock", "step"),
    [
        (".venv", "uv.lock", "uv add --project"),
        (".venv", "poetry.lock", "poetry add --directory"),
        (".pixi/envs/default", "pixi.lock", "pixi add --manifest-path"),
    ],
)
def test_a_managed_project_is_left_alone(tmp_path, folder, lock, step):
    patient = Patient(tmp_path / "project" / folder)
    (tmp_path / "project" / lock).touch()
    before = make_ill(patient, SUCCEEDS)
    outcome = fix(patient, "--yes")
    assert (outcome.code, outcome.json["outcome"]) == (1, "left-to-you")
    assert outcome.finding["fix"]["commands"][0].startswith(f"{step} {tmp_path}/project ")
    assert contents(patient) == before


def test_a_module_and_an_image_are_left_alone(patient, tmp_path):
    before = make_ill(patient, SUCCEEDS)
    user = Patient(tmp_path / "user")
    from_module = fix(user, "--yes", PYTHONPATH=patient.site_packages)
    assert "module" in from_module.json["reason"]
    assert from_module.finding["fix"]["commands"][0].endswith("-m venv tf-env")
    assert "--via" in fix(patient, "--yes", "--via", "env").json["reason"]
    assert contents(patient) == before


def test_a_system_python_is_left_alone(patient, tmp_path):
    system = (patient.python.resolve(),)
    outcome = doctor("fix", "--yes", "--format", "json", "--python", *system, PIP_NO_INDEX=1)
    assert outcome.json["outcome"] in ("left-to-you", "nothing-to-do")
    assert outcome.json["commands"] == []
