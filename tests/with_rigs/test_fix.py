"""`fix` against a stand-in for pip, which can fail, do harm or be interrupted on cue."""

import os
import signal
import subprocess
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
from tests.support.repairs import (
    INSTALLS_NUMPY,
    REMOVES_NUMPY,
    STALLS,
    SUCCEEDS,
    contents,
    fix,
    make_ill,
)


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
        running.kill()
        running.wait()
        assert f"installer (process {installer})" in fix(patient, "--yes").stderr
    finally:
        running.kill()
        os.kill(installer, signal.SIGKILL)
    assert "python.unfinished-repair" in check_json("--python", patient.python).rules

    command = [*TFDOCTOR, "fix", "--python", patient.python]
    subprocess.run(command, input="y\nn\n", capture_output=True, text=True, env=clean_variables())
    numpy = {path: content for path, content in before.items() if "numpy" in path}
    assert numpy.items() <= contents(patient).items()
    # These may be the killed installer's work or the user's, so they stay.
    assert (patient.folder / "bin" / "f2py").read_text() == "new"
    assert "edited in place" in (patient.site_packages / "easy-install.pth").read_text()
    assert "python.unfinished-repair" not in check_json("--python", patient.python).rules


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


def test_an_environment_below_a_folder_on_pythonpath_is_repaired(patient):
    make_ill(patient, SUCCEEDS)
    assert fix(patient, "--yes", PYTHONPATH=patient.folder.parent).json["outcome"] == "repaired"
