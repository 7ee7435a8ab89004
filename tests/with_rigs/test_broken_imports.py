"""A TensorFlow that is absent, raises, dies or hangs, in a real environment of its own."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.program import (
    TFDOCTOR,
    check_json,
    clean_variables,
    doctor,
    eventually,
    has_ended,
)


def test_without_tensorflow_nothing_is_measured(patient):
    outcome = doctor("bench", "--python", patient.python)
    assert outcome.code == 1
    assert "packages.tensorflow-missing" in outcome.stdout
    assert outcome.stdout.endswith("Nothing was measured: 1 error.\n")


# It starts one child in its own process group and one outside it, and records all three ids.
STARTS_CHILDREN = """
import ctypes, os, signal, subprocess, time
children = [subprocess.Popen(["sleep", "3600"], start_new_session=new) for new in (False, True)]
with open("pids.partial", "w") as file:
    print(os.getpid(), *(child.pid for child in children), file=file)
os.rename("pids.partial", "pids")
"""
HANGS = STARTS_CHILDREN + "time.sleep(3600)"
HANGS_HOLDING_THE_GIL = (
    STARTS_CHILDREN
    + "signal.signal(signal.SIGTERM, signal.SIG_IGN); ctypes.PyDLL(None).sleep(3600)"
)


def recorded_pids():
    return [int(pid) for pid in Path("pids").read_text().split()]


def test_no_tensorflow(patient):
    outcome = check_json("--python", patient.folder, PATH="")  # Without uv.
    assert (outcome.code, outcome.rules) == (1, ["packages.tensorflow-missing"])
    assert outcome.finding["fix"]["commands"] == [
        f"{patient.python} -m ensurepip",
        f"{patient.python} -m pip install tensorflow",
    ]
    assert check_json("--python", patient.folder, "--fail-on", "never").code == 0


def test_the_empty_folder_of_an_uninstall_is_not_tensorflow(patient):
    (patient.site_packages / "tensorflow").mkdir()
    patient.add_metadata("tensorflow", "2.19.0")
    outcome = check_json("--python", patient.python)
    assert (
        outcome.finding["title"]
        == "tensorflow 2.19.0 is listed as installed, but its files are gone"
    )


def test_a_tensorflow_py_is_not_mistaken_for_an_install(patient):
    Path("tensorflow.py").write_text("open('ran', 'w')")
    outcome = check_json("--python", patient.python)
    assert outcome.rules == ["python.shadowing-file", "packages.tensorflow-missing"]
    assert not Path("ran").exists()


def test_no_standard_module_in_the_current_folder_breaks_the_doctor_or_the_worker(patient):
    # Python 3.13.0 itself imports linecache for `-c`, before any of our code runs.
    for name in sys.stdlib_module_names - {"linecache"}:
        Path(f"{name}.py").write_text("raise SystemExit('a stray file ran')")
    patient.add_tensorflow("raise ValueError('reached')")
    script = Path(sys.executable).with_name("tfdoctor")
    outcome = check_json("--python", patient.python, program=[script])
    assert outcome.findings[-1]["title"].endswith("ValueError: reached")


@pytest.mark.parametrize("pythonpath", [":/nowhere", "."])
def test_strays_are_not_run_when_pythonpath_leads_here_too(patient, pythonpath):
    patient.add_tensorflow("import json; raise ValueError('reached')")
    for name in ("tensorflow", "json"):
        Path(f"{name}.py").write_text("open('ran', 'w')")
    outcome = check_json("--python", patient.python, PYTHONPATH=pythonpath)
    assert outcome.rules == ["python.shadowing-file"] * 2 + ["import.failed"]
    assert not Path("ran").exists()


def test_folders_and_vendored_libraries_are_not_strays(patient):
    patient.add_tensorflow("import six; raise ValueError(six.origin)")
    (patient.site_packages / "six.py").write_text("origin = 'installed'")
    Path("six.py").write_text("origin = 'vendored'")
    Path("tensorflow").mkdir()
    Path("logging").mkdir()
    assert check_json("--python", patient.python).finding["title"].endswith("vendored")


@pytest.mark.parametrize(
    ("source", "rule", "title"),
    [
        ("raise ImportError('libfoo.so: no such file')", "import.failed", "ImportError: libfoo.so"),
        ("def broken(:", "import.failed", "SyntaxError"),
        ("raise SystemExit(0)", "import.failed", "SystemExit"),
        ("raise KeyboardInterrupt", "import.failed", "KeyboardInterrupt"),
        ("input()", "import.failed", "EOFError"),
        ("raise ValueError('\\udcff')", "import.failed", "ValueError"),
        ("raise ValueError('x' * 10**7)", "import.failed", "ValueError"),
        ("import ctypes; ctypes.string_at(0)", "import.crashed", "dies of SIGSEGV"),
        ("import os; os.kill(os.getpid(), 4)", "import.crashed", "dies of SIGILL"),
        ("import os; os.abort()", "import.crashed", "dies of SIGABRT"),
        ("import os; os.kill(os.getpid(), 9)", "import.crashed", "dies of SIGKILL"),
        ("import os; os._exit(0)", "import.crashed", "ends the process"),
        ("", "runtime.start-failed", "cannot start its devices"),
    ],
)
def test_each_way_to_fail_is_one_error(patient, source, rule, title):
    patient.add_tensorflow(source)
    outcome = check_json("--python", patient.python)
    assert (outcome.code, outcome.rules) == (1, [rule])
    assert title in outcome.finding["title"]
    assert outcome.json["snapshot"]["machine"]["cpu"]["logical"] >= 1
    assert list(Path().iterdir()) == []
    assert list(patient.folder.rglob("__pycache__")) == []


def test_the_real_error_is_taken_out_of_tensorflows_wrapper(patient):
    patient.add_tensorflow("""
        import traceback
        try:
            raise OSError("invalid ELF header")
        except OSError:
            raise ImportError(traceback.format_exc() + "Failed to load the native runtime.")
    """)
    finding = check_json("--python", patient.python).finding
    assert finding["title"].endswith("OSError: invalid ELF header")
    assert finding["evidence"][:1] == [f"At {patient.site_packages}/tensorflow/__init__.py:4"]


def test_a_crash_after_a_flood_keeps_the_last_words(patient):
    patient.add_tensorflow(
        "import os; print('x' * 30_000_000); print('F0000 oops', flush=True); os.abort()"
    )
    outcome = check_json("--python", patient.python)
    assert outcome.rules == ["import.crashed", "import.noisy"]
    assert "Last printed: F0000 oops" in outcome.findings[0]["evidence"]
    assert len(outcome.stdout) < 50_000


def test_a_crash_is_seen_although_a_child_keeps_the_pipes_open(patient):
    patient.add_tensorflow(
        "import os, time\nif os.fork() == 0: time.sleep(3600)\nos.kill(os.getpid(), 11)"
    )
    assert check_json("--python", patient.python).rules == ["import.crashed"]


def test_an_old_tensorflow_is_too_old_to_check_in_full(patient):
    patient.add_tensorflow("__version__ = '1.15.5'", version="1.15.5")
    outcome = check_json("--python", patient.python)
    assert (outcome.code, outcome.finding["severity"]) == (0, "info")
    assert outcome.finding["title"] == "tensorflow 1.15.5 is too old to check in full"


@pytest.mark.parametrize("source", [HANGS, HANGS_HOLDING_THE_GIL], ids=["sleeping", "stuck"])
def test_a_hang_ends_at_the_timeout_with_everything_it_started(patient, source):
    patient.add_tensorflow(source)
    outcome = check_json("--python", patient.python, "--timeout", 4)
    assert (outcome.code, outcome.rules) == (1, ["import.timed-out"])
    assert outcome.finding["evidence"][-1].startswith("No module had loaded")
    assert "--timeout" in outcome.finding["fix"]["summary"]
    assert "Still waiting for `import tensorflow`" in outcome.stderr
    eventually(lambda: all(map(has_ended, recorded_pids())))


def test_a_slow_import_is_not_called_hung(patient):
    patient.add_tensorflow("""
        import itertools, sys, time
        for number in itertools.count():
            sys.modules[f"part{number}"] = sys
            time.sleep(0.05)
    """)
    outcome = doctor("check", "--python", patient.python, "--timeout", 5)
    assert "it is slow, not hung" in outcome.words
    assert "Could not tell whether TensorFlow works" in outcome.words


def test_endless_output_ends_at_the_timeout(patient):
    patient.add_tensorflow("while True: print('y' * 10_000, end='')")
    assert check_json("--python", patient.python, "--timeout", 3).rules[0] == "import.timed-out"


@pytest.mark.parametrize("command", ["check", "bench"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_a_signal_to_the_doctor_ends_the_workers(patient, command, number):
    patient.add_tensorflow(HANGS_HOLDING_THE_GIL)
    running = start(command, "--python", patient.python)
    os.killpg(running.pid, number)  # As a terminal does.
    _, stderr = running.communicate(timeout=60)
    assert running.returncode == 128 + number
    assert "Traceback" not in stderr
    eventually(lambda: all(map(has_ended, recorded_pids())))


def test_a_worker_ends_itself_when_the_doctor_is_killed(patient):
    patient.add_tensorflow(HANGS)
    running = start("check", "--python", patient.python)
    running.kill()
    running.communicate(timeout=60)
    worker, child_in_its_group, escaped = recorded_pids()
    os.kill(escaped, signal.SIGKILL)
    eventually(lambda: has_ended(worker) and has_ended(child_in_its_group))


@pytest.mark.skipif(not shutil.which("setsid"), reason="needs setsid")
def test_a_worker_out_of_the_doctors_reach_ends_when_its_input_closes(patient, tmp_path):
    patient.add_tensorflow(
        "import os, time; open('pids', 'w').write(str(os.getpid())); time.sleep(3600)"
    )
    engine = tmp_path / "engine"  # Like a container engine, it is not the worker's parent.
    engine.write_text('#!/bin/sh\nsetsid --fork "$@"\nexec sleep 3600\n')
    engine.chmod(0o755)
    outcome = check_json("--via", engine, "--python", patient.python, "--timeout", 3)
    assert outcome.rules == ["import.timed-out"]
    eventually(lambda: has_ended(*recorded_pids()))


def start(*arguments):
    """Returns once the fake import is under way."""
    running = subprocess.Popen(
        [*TFDOCTOR, *map(str, arguments)],
        env=clean_variables(),
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts background jobs with SIGINT ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    eventually(Path("pids").exists)
    return running
