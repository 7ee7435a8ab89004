"""`check` and `snapshot` on the real TensorFlow that is installed beside the tests."""

import importlib.metadata
import json
import platform
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.host import CPUS, IGNORING_THIS_MACHINE, needs, needs_x86
from tests.support.patients import tampering
from tests.support.program import check_json, clean_variables, doctor

VERSION = importlib.metadata.version("tensorflow")


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    saved = tmp_path_factory.mktemp("out") / "check.json"
    outcome = doctor(
        "check", *IGNORING_THIS_MACHINE, "--output", saved, cwd=home, HOME=home, TMPDIR=home
    )
    return outcome, saved, home


def test_a_healthy_install_fits_one_screen_with_no_alarm(healthy):
    outcome, _, _ = healthy
    lines = outcome.stdout.splitlines()
    assert outcome.code == 0
    assert lines[-1] == "TensorFlow works, on the CPU only: no error, no warning."
    assert [line.split()[1] for line in lines if line.startswith("ok ")] == [
        "Platform",
        "TensorFlow",
        "CPU",
        "GPU",
        "Threads",
        "Storage",
    ]
    assert len(lines) <= 24


def test_the_facts_agree_with_other_sources(healthy):
    report = json.loads(healthy[1].read_text())
    machine, environment = report["snapshot"]["machine"], report["snapshot"]["environment"]
    assert (report["schema_version"], report["kind"], report["findings"]) == (1, "check", [])
    assert machine["cpu"]["logical"] == psutil.cpu_count()
    assert machine["cpu"]["physical"] == psutil.cpu_count(logical=False)
    assert machine["memory"]["total_mib"] == psutil.virtual_memory().total >> 20
    assert report["snapshot"]["allocation"]["cpus"] == len(CPUS)
    assert environment["python"]["executable"] == sys.executable
    assert environment["python"]["version"] == platform.python_version()
    assert {package["name"]: package["version"] for package in environment["packages"]}[
        "numpy"
    ] == importlib.metadata.version("numpy")
    assert [
        (attempt["module"], attempt["version"], attempt["failure"])
        for attempt in environment["live"]["imports"]
    ] == [
        ("tensorflow", VERSION, None),
        ("keras", importlib.metadata.version("keras"), None),
        ("tf_keras", importlib.metadata.version("tf-keras"), None),
        ("tensorflow_probability", importlib.metadata.version("tensorflow-probability"), None),
    ]
    assert environment["live"]["devices"][0] == {
        "name": "CPU:0",
        "description": None,
        "failure": None,
        "further_ops": {"training": None},
    }


def test_a_check_leaves_nothing_behind(healthy):
    assert list(healthy[2].iterdir()) == []  # Keras would have made ~/.keras.


def test_a_saved_check_is_diagnosed_to_the_same_screen(healthy):
    outcome, saved, home = healthy
    again = doctor("check", *IGNORING_THIS_MACHINE, "--snapshot", saved, HOME=home)
    assert again.stdout == outcome.stdout


def test_quick_does_not_import_and_does_not_call_it_fine(tmp_path):
    outcome = doctor("check", "--quick", **tampering(tmp_path / "site", "open('imported', 'w')"))
    assert outcome.code == 0
    assert f"unknown TensorFlow {VERSION} was not imported" in outcome.words
    assert "works" not in outcome.stdout
    assert not Path("imported").exists()


def test_the_doctor_itself_loads_nothing_heavy():
    code = (
        "import sys; from tfdoctor.cli.main import run; run(['check', '--quick', '--output', 'o']);"
        "print(*{'tensorflow', 'numpy', 'cpuinfo', 'pynvml'} & set(sys.modules), file=sys.stderr)"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, env=clean_variables()
    )
    assert (done.returncode, done.stderr.strip()) == (0, "")


def test_threads_are_judged_against_the_affinity_behind_via():
    arguments = ["--quick", *IGNORING_THIS_MACHINE, "--via", f"taskset -c {CPUS[0]}"]
    outcome = check_json(*arguments, TF_NUM_INTRAOP_THREADS=2)
    assert (outcome.code, outcome.rules) == (0, ["threads.oversubscribed"])
    assert outcome.finding["fix"]["commands"] == ["export TF_NUM_INTRAOP_THREADS=1"]
    assert check_json(*arguments, "--fail-on", "warning", TF_NUM_INTRAOP_THREADS=2).code == 1
    assert check_json(*arguments, "--fail-on", "warning", TF_NUM_INTRAOP_THREADS=1).code == 0


@needs_x86
@needs("qemu-x86_64")
def test_a_cpu_without_avx_kills_the_real_import():
    outcome = check_json("--via", "qemu-x86_64 -cpu Nehalem")
    assert outcome.code == 1
    assert outcome.finding["title"].startswith("This CPU lacks AVX")
    assert "SIGILL" in outcome.finding["consequences"][0]
    assert outcome.finding["culprits"] == ["cpu"]
    assert list(Path().iterdir()) == []  # No core file.


def test_stray_files_are_named_but_never_run_and_the_fix_works():
    for name in ("tensorflow", "json", "csv", "signal", "this"):
        Path(f"{name}.py").write_text("open('ran', 'w'); raise SystemExit(9)\n")
    outcome = check_json()
    assert outcome.code == 1
    assert [(finding["severity"], finding["culprits"]) for finding in outcome.findings] == [
        ("error", ["json.py"]),
        ("error", ["tensorflow.py"]),
        ("warning", ["csv.py"]),  # TensorFlow imports it, but never imports `this`.
        ("warning", ["signal.py"]),  # The worker has loaded this one for itself.
    ]
    assert outcome.json["snapshot"]["environment"]["live"]["imports"][0]["version"] == VERSION
    assert not Path("ran").exists()

    for finding in outcome.findings:
        subprocess.run(finding["fix"]["commands"][0], shell=True, check=True)
    assert check_json("--quick").rules == []


def test_a_json_py_on_pythonpath_breaks_tensorflow_but_not_the_doctor(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "json.py").write_text("raise RuntimeError('not the real json')\n")
    (tmp_path / "lib" / "rich.py").write_text("raise RuntimeError('not the real rich')\n")
    outcome = doctor("check", PYTHONPATH=tmp_path / "lib")
    assert outcome.code == 1
    assert "not the real json" in outcome.words
    assert "PYTHONPATH hides the environment's own json" in outcome.words


def test_megabytes_of_output_do_not_spoil_the_check(tmp_path):
    flood = "import os\nfor fd in (1, 2): os.write(fd, b'@tfdoctor:{junk\\xff\\n' * 1_000_000)"
    outcome = check_json(**tampering(tmp_path / "site", flood))
    assert (outcome.code, outcome.rules) == (0, ["import.noisy"])
    assert len(outcome.stdout) < 100_000
    assert outcome.stderr.count("junk") == 0


def test_a_crash_on_one_device_costs_no_other_result(tmp_path):
    two_cpus_the_first_of_which_crashes = """
        import os, signal
        (cpu,) = tf.config.list_physical_devices("CPU")
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        real = tf.matmul
        def matmul(a, b, **options):
            if a.device.endswith("CPU:0"):
                os.kill(os.getpid(), signal.SIGSEGV)
            return real(a, b, **options)
        tf.matmul = matmul
    """
    outcome = check_json(**tampering(tmp_path / "site", two_cpus_the_first_of_which_crashes))
    live = outcome.json["snapshot"]["environment"]["live"]
    assert (outcome.code, outcome.rules) == (1, ["runtime.op-failed"])
    assert outcome.finding["culprits"] == ["CPU:0"]
    assert live["devices"][0]["failure"]["signal"] == "SIGSEGV"
    assert (live["devices"][1]["name"], live["devices"][1]["failure"]) == ("CPU:1", None)
    assert live["imports"][1]["failure"] is None


def test_a_wrong_answer_is_a_failure(tmp_path):
    outcome = check_json(**tampering(tmp_path / "site", "tf.matmul = lambda a, b: a + b"))
    assert outcome.rules == ["runtime.op-failed"]
    assert "not [[7.0, 10.0], [15.0, 22.0]]" in outcome.finding["evidence"][0]
    (command,) = outcome.finding["fix"]["commands"]
    assert "tf.Tensor" in subprocess.run(command, shell=True, capture_output=True, text=True).stdout


def test_a_companion_that_fails_only_on_first_use(tmp_path):
    no_distutils = "import sys; sys.modules['distutils'] = sys.modules['distutils.version'] = None"
    outcome = check_json(**tampering(tmp_path / "site", no_distutils))
    assert (outcome.code, outcome.finding["culprits"]) == (1, ["tensorflow-probability"])
    assert "distutils" in outcome.finding["evidence"][0]
