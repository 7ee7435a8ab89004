"""From figures to intervals and advice. The figures are made up, unless a test names a source."""

import pytest
from msgspec.structs import replace

from tests.support.machines import GPU_NODE, WINDOWS_2_10, with_gpu
from tests.support.runs import ONE_CORE, advice_on, measured
from tests.support.snapshots import HEALTHY, edit, saved, with_package
from tests.unit.diagnose.bench.cases import (
    BATCHES,
    CASCADE_LAKE,
    CHAINS,
    COMPILED,
    CROSSING,
    ONEDNN,
    STORY_B,
    THREADS,
    products,
)
from tfdoctor.diagnose.bench.bazel import build_steps
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.allocation import Job


def advice(*measurements):
    return advice_on(*measurements, rule="bench.device-and-mode")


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


@pytest.mark.parametrize(
    ("job", "warns"), [(None, True), (Job("Slurm"), True), (Job("Slurm", 2), False)]
)
def test_a_login_node(job, warns):
    snapshot = edit(HEALTHY, allocation__submit_command="sbatch", allocation__job=job)
    assert bool(advice_on(measured(1), snapshot=snapshot, rule="bench.login-node")) is warns


def test_a_run_of_nothing_is_an_error():
    assert [finding.rule for finding in advice_on()] == ["bench.nothing-measured"]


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


def test_no_bazel_command_is_given_that_its_compiler_would_refuse():
    why, commands = build_steps(with_gpu(GPU_NODE, compute_capability="12.0"), shipped_matrix())
    assert commands == []
    assert "clang 18.1.8 cannot build for compute capability 12.0" in why
