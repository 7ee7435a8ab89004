"""From figures to intervals and advice. The figures are made up, unless a test names a source."""

import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace

from tests.environments.building import run
from tests.support.machines import GPU_NODE, WINDOWS_2_10
from tests.support.runs import ONE_CORE, advice_on, measured, run_snippets
from tests.support.snapshots import HEALTHY, edit, saved, with_package
from tfdoctor.diagnose.bench.bazel import build_steps, compiler_flags
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.allocation import Job
from tfdoctor.model.speed import judge, median_with_interval


def advice(*measurements):
    return advice_on(*measurements, rule="bench.device-and-mode")


@pytest.mark.parametrize(
    ("count", "expected"), [(6, (3.5, 1, 6)), (9, (5, 2, 8)), (12, (6.5, 3, 10))]
)
def test_intervals_match_the_sign_tests_table(count, expected):
    assert median_with_interval(range(count, 0, -1)) == expected


@pytest.mark.parametrize("count", [6, 12])
def test_intervals_hold_the_true_median_of_skewed_timings(count):
    generator = random.Random(0)
    runs = [[generator.lognormvariate(0, 1) for _ in range(count)] for _ in range(4000)]
    held = [low <= 1 <= high for _, low, high in map(median_with_interval, runs)]
    assert 0.95 <= sum(held) / len(held) <= 0.98


@pytest.mark.parametrize(
    ("value", "spread", "verdict"),
    [(150, 0.02, "faster"), (50, 0.02, "slower"), (105, 0.001, "same"), (150, 0.5, "cannot tell")],
)
def test_a_difference_must_be_both_clear_and_large(value, spread, verdict):
    assert judge(measured(value, spread=spread), measured(100)) == verdict


def test_the_winner_changes_with_size():
    small, large = advice(
        measured(20),
        measured(4000, mode="xla"),
        measured(800, "GPU:0", "xla"),
        measured(100, mode="xla", size=50_000),
        measured(700, "GPU:0", "xla", size=50_000),
    )
    assert small.title.endswith("at 1,000 observations: use CPU:0 with XLA")
    assert "200x as fast as eager mode and 5.0x as fast as GPU:0" in small.evidence[0]
    assert large.title.endswith("at 50,000 observations: use GPU:0 with XLA")
    assert large.fix.code[:2] == (
        "step = tf.function(step, jit_compile=True)",
        'with tf.device("GPU:0"):',
    )


def test_a_tie_goes_to_the_simplest_set_up():
    (finding,) = advice(measured(104, "GPU:0"), measured(105, mode="xla"), measured(100))
    assert finding.title.endswith("use CPU:0 with eager mode")
    assert "no clear gain from XLA and GPU:0" in finding.evidence[0]


def test_a_noisy_lead_is_not_called_a_tie():
    (finding,) = advice(measured(100, spread=0.3), measured(140, mode="graph", spread=0.3))
    assert "too noisy to tell from graph mode" in finding.evidence[0]


def test_a_clearly_slower_set_up_is_never_advised():
    (finding,) = advice(
        measured(100), measured(200, mode="graph"), measured(210, mode="xla", spread=0.9)
    )
    assert finding.title.endswith("graph mode")


def test_a_drift_that_hits_both_cancels_and_five_samples_decide_nothing():
    drift = (100, 130, 70, 110, 60, 90)
    slow, fast = (
        replace(measured(100 * gain, spread=0.4), samples=tuple(speed * gain for speed in drift))
        for gain in (1, 1.2)
    )
    assert judge(fast, slow) == "faster"
    assert (
        judge(
            *(replace(measurement, samples=measurement.samples[:5]) for measurement in (fast, slow))
        )
        == "cannot tell"
    )


# The ratios that story B's readers published: 4 to 5 times slower on the GPU, slowest with no
# placement, and slower again in eager mode. They were not measured here.
STORY_B = (
    measured(1000, mode="graph"),
    measured(250, "GPU:0", "graph"),
    measured(200, "unplaced", "graph"),
    measured(100),
    measured(25, "GPU:0"),
    measured(20, "unplaced"),
)
CROSSING = [
    measured(value, device, "graph", size, workload="matmul")
    for size, cpu, gpu in ((64, 5, 1), (256, 40, 41), (1024, 100, 900), (2048, 110, 5000))
    for device, value in (("CPU:0", cpu), ("GPU:0", gpu))
]
COMPILED = (
    measured(20, work_per_call=4, warmup_seconds=0.5),
    measured(2000, mode="graph", work_per_call=200, warmup_seconds=0.6),
    measured(20_000, mode="xla", work_per_call=2000, warmup_seconds=3.2),
)


def against(value, default, **details):
    """Timed in turn with the user's own settings."""
    samples = {"samples": (value,) * 6, "default_samples": (default,) * 6}
    return measured(value, mode="graph", **samples, **details)


THREADS = against(300, 100, workload="conv", intra_op=24, inter_op=2, role="winner")
TEAM = against(700, 100, workload="graphnet", processes=2, **ONE_CORE)
SIMULATORS = against(190, 100, workload="simulator", processes=2)
ONEDNN = against(150, 100, workload="conv", onednn=True)
BATCHES = [
    measured(value, mode="graph", size=size, workload="inference")
    for size, value in ((1, 1e3), (32, 3e4), (256, 2e5), (2048, 2.2e5))
]
CHAINS = (measured(100, mode="xla"), measured(900, mode="xla", chains=16))


def products(**by_type):
    return [
        measured(speed, mode="graph", workload="matmul", dtype=name)
        for name, speed in by_type.items()
    ]


def one_core(dtype, wheel, xla, blas):
    rows = (("matmul", "graph", wheel), ("matmul", "xla", xla), ("blas", "eager", blas))
    return [
        measured(speed, mode=mode, workload=name, dtype=dtype, **ONE_CORE)
        for name, mode, speed in rows
    ]


# The figures that were reported for a Cascade Lake core with the 2.22 wheel.
CASCADE_LAKE = (*one_core("float32", 108, 108, 105), *one_core("float64", 18, 44, 55))


def test_story_b_keeps_mcmc_on_the_cpu_without_a_colocation_error():
    (finding,) = advice_on(*STORY_B)
    assert finding.title.endswith("use CPU:0 with graph mode")
    assert "4.0x as fast as GPU:0 and 5.0x as fast as no placement" in finding.evidence[0]
    assert finding.fix.code[0].startswith('tf.config.set_visible_devices([], "GPU")')


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        (slice(None), "starts to win between 256 x 256 and 1024 x 1024"),
        (slice(4), "does not win up to 256 x 256"),
        (slice(4, None), "wins already at 1024 x 1024"),
    ],
)
def test_the_size_at_which_the_gpu_starts_to_win(rows, outcome):
    (finding,) = advice_on(*CROSSING[rows], rule="bench.gpu-crossover")
    assert finding.title.endswith(outcome)


def test_when_compiling_pays_back():
    """It costs 2.6 s more than a graph, and saves 0.9 s on 2,000 draws."""
    assert advice(*COMPILED)[0].evidence[1].endswith("graph mode after 3 calls of 2,000 draws.")


def test_threads_are_advised_only_on_a_confirmed_gain():
    (finding,) = advice_on(THREADS)
    assert finding.fix.commands == (
        "export TF_NUM_INTRAOP_THREADS=24",
        "export TF_NUM_INTEROP_THREADS=2",
    )
    assert "3.0x as fast (300 against 100 images/s)" in finding.evidence[0]
    (finding,) = advice_on(replace(THREADS, default_samples=(299,) * 6))
    assert (finding.title.endswith("keep your thread settings"), finding.fix.commands) == (True, ())


def test_onednn_batches_chains_and_precision():
    assert advice_on(ONEDNN)[0].fix.commands == ("export TF_ENABLE_ONEDNN_OPTS=1",)
    assert advice_on(replace(ONEDNN, default_samples=(400,) * 6))[0].title == "Keep oneDNN off"
    assert "batches of 256 or more" in advice_on(*BATCHES)[0].title
    assert "run 16 chains" in advice_on(*CHAINS)[0].title
    assert "use bfloat16" in advice_on(*products(float32=100, bfloat16=600, float16=20))[0].title
    assert "use float32" in advice_on(*products(float32=100, bfloat16=60, float64=30))[0].title


def test_a_rebuild_on_cascade_lake_and_the_cheaper_way_first():
    (finding,) = advice_on(
        *CASCADE_LAKE, snapshot=edit(HEALTHY, machine__cpu__microarchitecture="cascadelake")
    )
    assert finding.title == "A rebuild could gain at most 3.1x in float64, and nothing in float32"
    assert finding.fix.summary.startswith("First use XLA, which gains 2.4x in float64")
    assert "--copt=-march=cascadelake" in finding.fix.commands[-1]
    assert advice_on(*CASCADE_LAKE[:3])[0].title == "A rebuild would gain nothing"
    busy = advice_on(*CASCADE_LAKE, load_of_others=0.4)
    assert [finding.rule for finding in busy] == ["bench.busy-machine", "bench.rebuild"]
    assert "too noisy to tell" in busy[1].title


@pytest.mark.parametrize(
    ("snapshot", "words"),
    [
        (
            GPU_NODE,
            "--config=cuda --config=cuda_wheel --repo_env=HERMETIC_CUDA_COMPUTE_CAPABILITIES=sm_80",
        ),
        (HEALTHY, "WHEEL_NAME=tensorflow_cpu //tensorflow/tools/pip_package:wheel"),
        (saved("tf2.15-healthy"), "pip_package:build_pip_package"),
        (edit(HEALTHY, machine__cpu__microarchitecture="zen5"), "-march=znver4"),
        (WINDOWS_2_10, "--copt=/arch:AVX2"),
    ],
    ids=["cuda", "cpu", "2.15", "newer-than-the-compiler", "windows"],
)
def test_the_bazel_command(snapshot, words):
    _, commands = build_steps(snapshot, shipped_matrix())
    assert words in next(command for command in commands if command.startswith("bazel build"))


def test_no_recipe_is_invented_for_a_later_release():
    tools, commands = build_steps(with_package(HEALTHY, "tensorflow", "2.99.0"), shipped_matrix())
    assert (commands, "no recipe" in tools) == ([], True)


# Those of ../shared/captures, which test_captures.py reads, and some generic levels.
CPUS = {
    "x86_64": "k10 nehalem sandybridge ivybridge haswell skylake cascadelake icelake "
    "sapphirerapids zen zen3 zen5 x86_64 x86_64_v2 x86_64_v3 x86_64_v4",
    "aarch64": "neoverse_v1 neoverse_v2 a64fx m1 m4 aarch64",
    "powerpc64": "power7 power9",
}


@pytest.mark.parametrize("version", ["16.0.0", "18.1.8"])
def test_clang_accepts_the_flags_for_each_cpu(version):
    clang = shutil.which(f"clang-{version.partition('.')[0]}")
    if clang is None:
        pytest.skip(f"needs clang {version}")
    for machine, names in CPUS.items():
        for name in names.split():
            flags = [f"--target={machine}-linux-gnu", *compiler_flags(name, "clang", version)]
            command = [clang, *flags, "-Werror", "-c", "-x", "c", "-o", "a.o", "-"]
            done = subprocess.run(command, input=b"int f(void) { return 0; }", capture_output=True)
            assert (done.returncode, done.stderr) == (0, b""), name


@pytest.mark.parametrize(
    ("job", "warns"), [(None, True), (Job("Slurm"), True), (Job("Slurm", 2), False)]
)
def test_a_login_node(job, warns):
    snapshot = edit(HEALTHY, allocation__submit_command="sbatch", allocation__job=job)
    assert bool(advice_on(measured(1), snapshot=snapshot, rule="bench.login-node")) is warns


def test_a_run_of_nothing_is_an_error():
    assert [finding.rule for finding in advice_on()] == ["bench.nothing-measured"]


SNIPPETS = {
    "cpu-beside-a-gpu": (STORY_B, "assert step(3.0) == 9"),
    "gpu": (CROSSING[4:], "assert result == 9"),
    "xla": (COMPILED, "assert step(3.0) == 9"),
    "batch": (BATCHES, "assert len(dataset) == 1"),
    "chains": (CHAINS, "assert state.shape == (16, 2)"),
    "mixed": (
        products(float32=1, bfloat16=9),
        "assert tf.keras.layers.Dense(1).compute_dtype == 'bfloat16'",
    ),
    "float32": (products(float32=9, float64=1), "assert inputs[0].dtype == tf.float32"),
    "rebuild": (CASCADE_LAKE, "assert step(3.0) == 9"),
}


def snippet_for(*measurements):
    (code,) = {finding.fix.code for finding in advice_on(*measurements) if finding.fix.code}
    return code


def test_each_snippet_runs():
    run_snippets({name: [*snippet_for(*rows), then] for name, (rows, then) in SNIPPETS.items()})


@pytest.mark.parametrize("team", [TEAM, SIMULATORS], ids=["tensorflow", "python"])
def test_the_snippets_for_processes_run(team):
    lines = ["task, seeds = abs, [-1, -2]", *snippet_for(team), "        assert results == [1, 2]"]
    Path("pool.py").write_text("\n".join(lines))
    run(sys.executable, "pool.py")


@pytest.mark.parametrize(
    "better",
    [
        measured(170, mode="graph", size=1024, workload="matmul"),
        measured(85, mode="graph", size=1024, workload="matmul", onednn=True, **ONE_CORE),
    ],
    ids=["all threads", "oneDNN"],
)
def test_speed_that_the_wheel_reaches_in_another_way_is_no_headroom(better):
    wheel = measured(38, mode="graph", size=1024, workload="matmul", **ONE_CORE)
    blas = measured(83, size=1024, workload="blas", **ONE_CORE)
    assert "2.2x" in advice_on(wheel, blas, rule="bench.rebuild")[0].title
    (finding,) = advice_on(wheel, blas, better, rule="bench.rebuild")
    assert finding.title == "A rebuild would gain nothing"
    assert ("TF_ENABLE_ONEDNN_OPTS=1" in finding.fix.summary) is bool(better.onednn)
