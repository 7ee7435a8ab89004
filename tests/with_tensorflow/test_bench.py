"""`bench` on the real TensorFlow and TensorFlow Probability. No test asserts a speed."""

import itertools
import json
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.patients import tampering
from tests.support.program import (
    TFDOCTOR,
    check_json,
    clean_variables,
    doctor,
    eventually,
    has_ended,
)
from tfdoctor.knowledge.workloads import CHOICES


@pytest.fixture(scope="module")
def quick_run(tmp_path_factory):
    home, saved = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("out") / "run.json"
    files = ("--output", saved, "--html", saved.with_suffix(".html"))
    outcome = doctor("bench", "--quick", *files, cwd=home, HOME=home, TMPDIR=home)
    return outcome, saved, home


def test_every_workload_is_timed_in_every_mode(quick_run):
    outcome, saved, home = quick_run
    result = json.loads(saved.read_text())
    assert (outcome.code, result["kind"], result["unknown"]) == (0, "bench", [])
    assert [
        (measurement["workload"], measurement["unit"], measurement["mode"])
        for measurement in result["measurements"]
    ] == [
        (workload, unit, mode)
        for workload, unit in (("matmul", "GFLOP/s"), ("hmc", "draws/s"))
        for mode in ("eager", "graph", "xla")
    ]
    for measurement in result["measurements"]:
        assert 0 < measurement["low"] <= measurement["value"] <= measurement["high"]
        assert (measurement["device"], measurement["dtype"]) == ("CPU:0", "float32")
        assert 6 <= len(measurement["samples"]) <= 96
        assert measurement["threads"] == result["snapshot"]["allocation"]["cpus"]
        assert measurement["warmup_seconds"] > 0
    assert list(home.iterdir()) == []


def test_it_shows_progress_and_ends_with_advice(quick_run):
    outcome, saved, _ = quick_run
    findings = json.loads(saved.read_text())["findings"]
    hmc, matmul = (finding for finding in findings if finding["rule"] == "bench.device-and-mode")
    assert "Timing, round 6 of 6" in outcome.stderr
    assert matmul["title"].startswith("Matrix product: use CPU:0 with")
    assert hmc["fix"]["code"][-1] in outcome.stdout
    assert ("GFLOP/s" in outcome.stdout, len(outcome.stdout.splitlines()) <= 40) == (False, True)
    assert matmul["title"] in saved.with_suffix(".html").read_text()


@pytest.mark.slow
def test_a_whole_run_times_every_workload_and_gives_each_kind_of_advice():
    outcome = doctor("bench", "--format", "json")
    result = outcome.json
    assert (outcome.code, result["failures"]) == (0, [])
    workloads = {measurement["workload"] for measurement in result["measurements"]}
    assert workloads - {"peak"} == {*CHOICES, "blas"} - {"copy"}
    for measurement in result["measurements"]:
        assert len(measurement["samples"]) >= 6
        assert (
            measurement["threads"] == measurement["intra_op"]
            or measurement["intra_op"] is None
            or measurement["workload"] in ("blas", "peak")
        )
        if measurement["unit"] == "draws/s":
            assert (
                0.05 * measurement["value"]
                < measurement["effective_per_second"]
                <= measurement["value"]
            )
    kinds = {"bench.device-and-mode", "bench.onednn", "bench.precision", "bench.rebuild"}
    if result["snapshot"]["allocation"]["cpus"] > 1:
        kinds |= {"bench.threads", "bench.processes"}
    assert kinds <= set(outcome.rules)


def test_without_tfp_a_plain_sampler_is_timed_and_labelled(tmp_path):
    hidden = tampering(
        tmp_path / "site", "import sys; sys.modules['tensorflow_probability'] = None"
    )
    outcome = doctor("bench", "--quick", "--only", "hmc", "--output", "run.json", **hidden)
    measurements = json.loads(Path("run.json").read_text())["measurements"]
    assert [measurement["variant"] for measurement in measurements] == ["plain TensorFlow"] * 3
    assert measurements[-1]["effective_per_second"] > 0.1 * measurements[-1]["value"]
    assert "HMC on an A/B test, in plain TensorFlow" in outcome.stdout


def test_ctrl_c_keeps_what_was_measured_and_a_login_node_is_warned_of_first(tmp_path):
    (tmp_path / "sbatch").touch(0o755)
    command = [*TFDOCTOR, "bench", "--only", "matmul", "--output", "run.json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=clean_variables(PATH=tmp_path), **pipes) as process:
        said = list(itertools.takewhile(lambda line: "round 3 of" not in line, process.stderr))
        workers = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        stdout, _ = process.communicate()
    result = json.loads(Path("run.json").read_text())
    assert (process.returncode, result["was_interrupted"]) == (130, True)
    assert min(len(measurement["samples"]) for measurement in result["measurements"]) >= 2
    assert "bench.interrupted" in stdout
    assert "login node" in next(line for line in said if "Still waiting" not in line)
    eventually(lambda: all(has_ended(worker.pid) for worker in workers))


def test_a_real_run_can_be_compared_case_by_case(quick_run):
    _, saved, _ = quick_run
    assert "in 6 cases: 0 faster, 0 slower" in doctor("compare", saved, saved).words
    slowed = json.loads(saved.read_text())
    for measurement in slowed["measurements"]:
        if measurement["workload"] == "hmc":
            # By so much that no noise in the real figures hides it.
            measurement.update({key: measurement[key] / 1000 for key in ("value", "low", "high")})
            measurement["samples"] = [sample / 1000 for sample in measurement["samples"]]
    Path("slowed.json").write_text(json.dumps(slowed))
    assert "in 6 cases: 0 faster, 3 slower" in doctor("compare", saved, "slowed.json").words
    assert "in 6 cases: 3 faster, 0 slower" in doctor("compare", "slowed.json", saved).words


def bench_matmul(tmp_path, source, **variables):
    arguments = ("bench", "--quick", "--only", "matmul", "--format", "json")
    return doctor(*arguments, **tampering(tmp_path / "site", source), **variables)


def test_the_modes_are_what_they_say_and_every_device_is_timed(tmp_path):
    two_devices_and_a_spy = """
        (cpu,) = tf.config.list_physical_devices("CPU")
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        from tensorflow.python.ops.control_flow_util import GraphOrParentsInXlaContext
        real, seen = tf.matmul, {}
        def matmul(a, b):
            eager = tf.executing_eagerly()
            xla = not eager and GraphOrParentsInXlaContext(a.graph)
            seen["eager" if eager else "xla" if xla else "graph"] = True
            open("modes", "w").write(" ".join(seen))
            return real(a, b)
        tf.matmul = matmul
    """
    outcome = bench_matmul(tmp_path, two_devices_and_a_spy, TF_NUM_INTRAOP_THREADS=1)
    measurements = outcome.json["measurements"]
    assert (tmp_path / "cwd" / "modes").read_text() == "eager graph xla"
    assert [
        (measurement["device"], measurement["ran_on"]) for measurement in measurements[::3]
    ] == [
        ("CPU:0", "CPU:0"),
        ("CPU:1", "CPU:1"),
        ("unplaced", "CPU:0"),
    ]
    assert {measurement["threads"] for measurement in measurements} == {1}


def test_ops_that_stray_from_their_device_are_not_timed_and_copies_are(tmp_path):
    straying = """
        (cpu,) = tf.config.list_physical_devices("CPU")
        halves = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, halves)
        real = tf.matmul
        def matmul(a, b):
            with tf.device("CPU:0"):
                product = real(a, b)
                product = tf.abs(product) * tf.sign(product)
            return tf.maximum(product, -1e9)
        tf.matmul = matmul
    """
    arguments = ("bench", "--quick", "--only", "matmul,copy", "--format", "json")
    result = doctor(*arguments, **tampering(tmp_path / "site", straying)).json
    reasons = {entry["what"]: entry["why"] for entry in result["unknown"]}
    assert "ops ran on CPU:1" in reasons["matmul 1024 on CPU:1, graph"]
    assert [
        measurement["device"]
        for measurement in result["measurements"]
        if measurement["workload"] == "copy"
    ] == ["CPU:1"]


def test_a_crash_and_a_wrong_result_cost_only_their_own_cases(tmp_path):
    graph_crashes_and_xla_is_wrong = """
        import os
        real = tf.function
        def function(body=None, jit_compile=False, **options):
            if getattr(body, "__module__", "").endswith("workloads.matmul"):
                return (lambda a, b: a + b) if jit_compile else os.abort()
            return real(body, jit_compile=jit_compile, **options)
        tf.function = function
    """
    outcome = bench_matmul(tmp_path, graph_crashes_and_xla_is_wrong)
    assert (outcome.code, outcome.rules) == (1, ["bench.wrong-result"])
    assert [
        (measurement["mode"], len(measurement["samples"]) >= 6)
        for measurement in outcome.json["measurements"]
    ] == [("eager", True)]
    crashed, wrong = outcome.json["unknown"]
    assert crashed == {"what": "matmul 1024 on CPU:0, graph", "why": "the process died of SIGABRT"}
    assert "from NumPy's" in wrong["why"]


def test_out_of_memory_and_a_refusal_to_compile_are_reported_as_that(tmp_path):
    refusing = """
        real, errors = tf.function, tf.errors
        def function(body=None, jit_compile=False, **options):
            if getattr(body, "__module__", "").endswith("workloads.matmul"):
                kind = errors.InvalidArgumentError if jit_compile else errors.ResourceExhaustedError
                raise kind(None, None, "no")
            return real(body, jit_compile=jit_compile, **options)
        tf.function = function
    """
    reasons = [entry["why"] for entry in bench_matmul(tmp_path, refusing).json["unknown"]]
    assert [why.partition(":")[0] for why in reasons] == [
        "it ran out of memory",
        "XLA cannot compile or run it",
    ]


def test_a_floor_is_timed_on_the_real_tensorflow():
    floors = "".join(f'[[floors]]\nworkload = "matmul"\nat_least = {n}\n' for n in (0.001, 1e9))
    Path("tfdoctor.toml").write_text(floors)
    outcome = check_json()
    assert outcome.code == 1
    assert "1,000,000,000 GFLOP/s in matmul" in outcome.finding["title"]


def test_a_floor_is_timed_in_the_python_of_the_command():
    Path("tfdoctor.toml").write_text('[[floors]]\nworkload = "matmul"\nat_least = 0.001\n')
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "bare"], check=True)
    outcome = check_json("--", "bare/bin/python", "-c", "pass")
    assert any("matmul" in finding["title"] for finding in outcome.findings)
