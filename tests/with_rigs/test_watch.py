"""The watched command must not notice."""

import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.host import needs_two_cpus
from tests.support.long_jobs import MPI_VARIABLES, MPIRUN
from tests.support.program import TFDOCTOR, clean_variables, doctor, eventually
from tests.support.watching import SPIN, job_file, watched

PYTHON = sys.executable
AWAITS_SIGNALS = """
import pathlib, signal, sys, time
got = []
signal.signal(int(sys.argv[1]), lambda *_: got.append(1))
pathlib.Path("ready").touch()
while not got:
    time.sleep(0.01)
time.sleep(1)
sys.exit(40 + len(got))
"""


def started(*arguments, **options):
    command = [*TFDOCTOR, "watch", "--output", "trace.json", *map(str, arguments)]
    return subprocess.Popen(command, env=clean_variables(), start_new_session=True, **options)


def test_streams_arguments_and_the_exit_status_pass_through():
    job = job_file(
        "import sys; sys.stdout.buffer.write(sys.stdin.buffer.read())\n"
        "print(sys.argv[1:], end='')\n"
        "sys.stderr.buffer.write(b'\\xff mine'); sys.exit(7)"
    )
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = started("--format", "json", PYTHON, job, "--html", "a b", "--", **pipes)
    stdout, stderr = process.communicate(b"\0\xfe\r\n")
    assert (stdout, stderr) == (b"\0\xfe\r\n['--html', 'a b', '--']", b"\xff mine")
    assert process.returncode == json.loads(Path("trace.json").read_text())["exit_status"] == 7


def test_the_report_goes_to_stderr():
    outcome = doctor("watch", "--", "echo", "mine")
    assert (outcome.code, outcome.stdout) == (0, "mine\n")
    assert "Could not tell" in outcome.stderr


@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGXCPU])
def test_a_signal_reaches_the_job_exactly_once(send, number):
    process = started("--", PYTHON, job_file(AWAITS_SIGNALS), int(number))
    eventually(Path("ready").exists)
    send(process.pid, number)
    assert process.wait(60) == 41


def test_under_nohup_the_job_still_decides_what_a_hangup_does():
    def ignore():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    process = started("--", PYTHON, job_file(AWAITS_SIGNALS), int(signal.SIGHUP), preexec_fn=ignore)
    eventually(Path("ready").exists)
    process.send_signal(signal.SIGHUP)
    assert process.wait(60) == 41
    deaf = job_file("import time; open('deaf', 'w'); time.sleep(1.5); exit(5)")
    process = started("--", PYTHON, deaf, preexec_fn=ignore)
    eventually(Path("deaf").exists)
    os.killpg(process.pid, signal.SIGHUP)
    assert process.wait(60) == 5


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_job_that_dies_gets_a_report_and_the_doctor_dies_likewise(number):
    job = job_file(f"{SPIN}\nspin(1.5); import os; os.kill(os.getpid(), {int(number)})")
    outcome, trace = watched(PYTHON, job)
    assert outcome.code == trace["exit_status"] == -number
    assert "python" in [spot["activity"] for spot in trace["spots"]]
    assert trace["findings"] == []


def test_a_job_that_is_killed_at_its_memory_limit():
    job = job_file(
        "import os, time\nheld = []\nfor _ in range(19):\n"
        "    held.append(b'x' * (20 << 20)); time.sleep(0.05)\n"
        "time.sleep(1.5); os.kill(os.getpid(), 9)"
    )
    _, trace = watched(PYTHON, job, SLURM_MEM_PER_NODE=400)
    finding = trace["findings"][0]
    assert (finding["rule"], finding["severity"]) == ("run.memory-pressure", "error")
    assert finding["location"].endswith("job.py:4")


def test_the_users_own_sitecustomize_and_modules_are_the_ones_that_run(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("MINE = True")
    probe = (
        "import sitecustomize, sys, json, random; print(sitecustomize.MINE, json.MINE, sys.path)"
    )
    for name in ("json.py", "random.py", "threading.py", "typing.py"):
        job_file("MINE = True", name)
    variables = clean_variables(PYTHONPATH=tmp_path)
    plain = subprocess.run([PYTHON, job_file(probe)], env=variables, capture_output=True, text=True)
    outcome, _ = watched(PYTHON, "job.py", PYTHONPATH=tmp_path)
    assert outcome.stdout == plain.stdout
    assert outcome.stdout.startswith("True True")


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_worker_processes_are_followed(method):
    job = job_file(
        f"{SPIN}\nimport multiprocessing\nif __name__ == '__main__':\n"
        f"    with multiprocessing.get_context('{method}').Pool(2) as pool:\n"
        "        pool.map(spin, [2, 2])"
    )
    _, trace = watched(PYTHON, job)
    assert max(moment["processes"] for moment in trace["timeline"]) >= 3
    assert trace["spots"][0]["location"].endswith(("job.py:5", "job.py:6"))


@pytest.mark.skipif(not Path("/proc/self/schedstat").exists(), reason="needs Linux's delays")
@pytest.mark.parametrize(("spinning", "sleeping"), [(1, 0), (1, 3), (4, 0)])
def test_threads_that_want_a_cpu_are_counted_however_few_they_get(spinning, sleeping):
    job = job_file(
        f"{SPIN}\nimport os\nos.sched_setaffinity(0, [min(os.sched_getaffinity(0))])\n"
        f"for work in [spin] * {spinning} + [time.sleep] * {sleeping}:\n"
        "    if not os.fork():\n        work(2.5); os._exit(0)\n"
        f"for _ in range({spinning + sleeping}): os.wait()"
    )
    _, trace = watched(PYTHON, "-I", job)
    wanting = statistics.median(moment["runnable"] for moment in trace["timeline"])
    assert wanting == pytest.approx(spinning, rel=0.3)


@pytest.mark.parametrize("module", ["tensorflow.ops", "tensorflow.iterator_ops", "mine"])
@pytest.mark.parametrize("work", ["spin", "time.sleep"])
def test_the_jobs_objects_die_when_they_would_have(module, work):
    """TensorFlow hangs at exit on a dataset's iterator that was left to the garbage collector."""
    job = job_file(
        f"{SPIN}\nimport gc, weakref\ngc.disable()\n"
        f"inside = {{'__name__': {module!r}}}\n"
        f"exec(compile({SPIN!r} + 'def op(held): {work}(1)', 'lib.py', 'exec'), inside)\n"
        "held = set(); alive = weakref.ref(held); inside['op'](held); del held\n"
        "time.sleep(0.5); print(alive())"
    )
    outcome, trace = watched(PYTHON, job)
    assert outcome.stdout == "None\n"
    assert {spot["activity"] for spot in trace["spots"]} - {"start-up"}


def test_a_fork_draws_no_warning():
    outcome, _ = watched(PYTHON, job_file("import os\nif os.fork(): os.wait()"))
    assert (outcome.code, "Warning" in outcome.stderr) == (0, False)


def test_a_python_that_the_sampler_cannot_enter_is_unknown_and_not_fine():
    outcome, trace = watched(PYTHON, "-I", job_file(f"{SPIN}\nspin(1.5)"))
    assert trace["timeline"]
    assert "-I" in trace["unknown"][0]["why"]
    assert "Could not tell" in outcome.stderr


def test_the_job_outlives_a_doctor_that_is_killed():
    job = job_file(f"{SPIN}\nopen('ready', 'w'); spin(2); open('done', 'w')")
    process = started("--", PYTHON, job)
    eventually(Path("ready").exists)
    process.kill()
    assert process.wait() == -signal.SIGKILL
    eventually(Path("done").exists)


def test_a_report_that_cannot_be_written_leaves_the_exit_status_alone():
    outcome = doctor("watch", "--output", "/dev/full", "--", "sh", "-c", "exit 5")
    assert outcome.code == 5
    assert "Cannot write" in outcome.stderr


@needs_two_cpus  # Python is not blamed while every CPU is busy.
def test_a_long_job_is_watched_for_a_stated_time_and_judged_elsewhere():
    job = job_file(f"{SPIN}\nimport os\nwhile not os.path.exists('trace.json'): spin(0.1)\nexit(3)")
    outcome, trace = watched(PYTHON, job, options=["--duration", 4])
    assert (outcome.code, trace["exit_status"]) == (3, None)
    Path("copy.json").write_text(json.dumps({**trace, "findings": []}), encoding="utf-16")
    again = doctor("watch", "--trace", "copy.json", "--format", "json", "--html", "run.html")
    assert again.rules == [finding["rule"] for finding in trace["findings"]] == ["run.python-bound"]
    assert "<polygon" in Path("run.html").read_text()


def test_the_gpus_load_is_recorded(driver):
    _, trace = watched("sleep", 3, NVML_PLAYS="busy", **driver)
    assert (trace["timeline"][-1]["gpu_percent"], trace["timeline"][-1]["gpu_mhz"]) == (99, 1410)


def test_a_driver_that_hangs_does_not_hold_up_the_report(driver):
    outcome, trace = watched("sleep", 1, NVML_PLAYS="hang", **driver)
    assert (outcome.code, trace["timeline"][-1]["gpu_percent"]) == (0, None)


def test_known_messages_are_read_from_an_exception_and_from_a_file_of_stderr():
    message = "Loaded runtime CuDNN library: 9.1.0 but source was compiled with: 9.3.0"
    with open("job.err", "w") as log:
        print(
            "ModuleNotFoundError: No module named 'tf_keras'", file=log, flush=True
        )  # An earlier job's.
        for command in (
            f"import sys; print({message!r}, file=sys.stderr); exit(1)",
            f"raise RuntimeError({message!r})",
        ):
            stream = log if "print" in command else subprocess.DEVNULL
            started("--", PYTHON, "-c", command, stderr=stream).wait()
            (finding,) = json.loads(Path("trace.json").read_text())["findings"]
            assert (finding["rule"], finding["severity"]) == ("gpu.cudnn-mismatch", "error")


def test_a_command_that_does_not_start():
    assert doctor("watch", "--", "no-such-program").code == 127
    assert doctor("watch", "--", f"./{job_file('')}").code == 126
    assert doctor("watch", "--output", "job.py", "--", PYTHON, "job.py").code == 2


def test_secrets_among_the_arguments_are_not_kept():
    watched("true", "--api-key", "hunter22", "--token=hunter22", "https://me:hunter22@host")
    assert "hunter22" not in Path("trace.json").read_text()


def test_each_gpu_is_recorded_with_its_memory(driver):
    _, trace = watched("sleep", 3, NVML_PLAYS="one-busy", **driver)
    assert [(gpu["percent"], gpu["memory_mib"]) for gpu in trace["gpus"]] == [(0, 1024), (99, 1024)]


def test_ops_of_a_job_without_tensorflow_are_unknown():
    outcome, trace = watched(PYTHON, job_file(f"{SPIN}\nspin(1)"), options=["--ops"])
    assert (outcome.code, trace["ops"]) == (0, [])
    assert "the time by op" in [entry["what"] for entry in trace["unknown"]]


def test_pytorch_is_said_not_to_be_judged():
    job_file("", "torch.py")
    outcome, trace = watched(PYTHON, job_file(f"import torch{SPIN}\nspin(3)"))
    assert (trace["framework"], trace["findings"]) == ("PyTorch", [])
    assert "was not judged" in outcome.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_waits_on_small_files_are_seen():
    job = job_file(
        "import os, time\nos.mkdir('data')\nfor number in range(60):\n"
        "    open(f'data/{number}.bin', 'w').write('x' * 2048)\n"
        "    with open(f'data/{number}.bin'): time.sleep(0.04)"
    )
    _, trace = watched(PYTHON, job)
    reads = trace["reads"]
    assert (reads["folder"], reads["median_kib"]) == (str(Path("data").absolute()), 2)
    assert reads["files"] >= 10


@pytest.mark.skipif(not shutil.which("mpirun"), reason="needs mpirun")
def test_each_rank_of_mpi_writes_a_trace_and_the_slow_one_is_named():
    job = job_file(
        "import time\nfrom mpi4py import MPI\ncomm = MPI.COMM_WORLD\nfor _ in range(20):\n"
        "    time.sleep(0.2 * comm.rank)\n    comm.allreduce(1)"
    )
    words = ("watch", "--output", "t.json", "--html", "t.html", "--", PYTHON, job)
    assert doctor(*words, program=(*MPIRUN, *TFDOCTOR), **MPI_VARIABLES).code == 0
    assert sorted(map(str, Path().glob("t.*"))) == [
        f"t.rank{rank}.{form}" for rank in (0, 1) for form in ("html", "json")
    ]
    assert doctor("watch", "--trace", "t.rank0.json", "--format", "json").rules == []
    together = doctor("watch", "--trace", "t.rank0.json", "t.rank1.json", "--format", "json")
    slow = together.findings[0]
    assert (slow["rule"], slow["culprits"]) == ("run.slow-rank", ["rank 1"])
    assert slow["location"].endswith("job.py:5")


def test_a_hung_job_that_is_slow_to_die_has_not_moved_on():
    tidies_up = "import os, time\ntry:\n    os.read(0, 1)\nfinally:\n    time.sleep(3)"
    launches = (
        "import subprocess, sys, time\n"
        "subprocess.run([sys.executable, '-c', 'import os; os.read(0, 1)'])\n"
        "time.sleep(3)\nsys.exit(1)"
    )
    doctors = {}
    for name, source in {"interrupted": tidies_up, "bereft": launches}.items():
        Path(name).mkdir()
        Path(name, "job.py").write_text(source)
        with Path(name, "job.err").open("w") as log:
            doctors[name] = started(
                "--", PYTHON, "job.py", cwd=name, stdin=subprocess.PIPE, stderr=log
            )
    eventually(lambda: all("run.stalled" in Path(own, "job.err").read_text() for own in doctors))
    os.killpg(doctors["interrupted"].pid, signal.SIGINT)
    family = psutil.Process(doctors["bereft"].pid).children(recursive=True)
    next(own for own in family if "import os; os.read(0, 1)" in own.cmdline()).kill()
    for name, process in doctors.items():
        with process.stdin:
            process.wait(60)
        assert "has moved on from there" not in Path(name, "job.err").read_text(), name
        findings = json.loads(Path(name, "trace.json").read_text())["findings"]
        assert findings[0]["rule"] == "run.stalled", name


def test_a_long_wait_that_ends_is_taken_back():
    job = job_file("import os\nos.read(0, 1)\nimport time; time.sleep(3)")
    with open("job.err", "w") as log:
        process = started("--", PYTHON, job, stdin=subprocess.PIPE, stderr=log)
    eventually(lambda: "run.stalled" in Path("job.err").read_text())
    process.communicate(b"x")
    assert "has moved on from there" in Path("job.err").read_text()
    assert json.loads(Path("trace.json").read_text())["findings"] == []
