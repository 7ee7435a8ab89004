"""Which cases are timed on which machine, and the search for threads on simulated ones."""

import itertools
import math
import random
import subprocess

import pytest

from tests.support.host import needs, needs_x86
from tests.support.machines import BARE, GPU_NODE, MAC_WITH_METAL
from tests.support.snapshots import HEALTHY, edit
from tfdoctor.collect.timing.experiments import thread_axes
from tfdoctor.collect.timing.plan import plan_run
from tfdoctor.collect.timing.search import Search
from tfdoctor.in_target.worker.workloads import mcmc, peak
from tfdoctor.knowledge.workloads import CHOICES, QUICK


def cases(snapshot, effort="usual", only=CHOICES):
    return plan_run(snapshot, effort, only).cases


def test_a_quick_run_covers_each_device_and_no_placement():
    found = {(case.workload, case.device, case.mode) for case in cases(GPU_NODE, "quick", QUICK)}
    devices, modes = ("CPU:0", "GPU:0", "unplaced"), ("eager", "graph", "xla")
    assert found == set(itertools.product(QUICK, devices, modes))
    assert (
        set(cases(GPU_NODE, "quick", QUICK)) < set(cases(GPU_NODE)) < set(cases(GPU_NODE, "full"))
    )


def test_sizes_and_types_follow_the_device():
    def products(snapshot, device):
        found = [case for case in cases(snapshot, only=["matmul"]) if case.device == device]
        return max(case.size for case in found), {case.dtype for case in found} - {"float32"}

    roomy = edit(GPU_NODE, machine__memory__available_mib=200_000)
    assert products(roomy, "GPU:0") == (8192, {"float64", "float16", "bfloat16"})
    assert products(BARE, "CPU:0") == (2048, {"float64"})
    assert products(edit(BARE, machine__cpu__flags=("amx_bf16",)), "CPU:0")[1] == {
        "float64",
        "bfloat16",
    }
    assert products(MAC_WITH_METAL, "GPU:0")[1] == {"float16"}


def test_every_other_type_has_float32_beside_it():
    planned = cases(GPU_NODE, only=["matmul"])
    assert all(edit(case, dtype="float32") in planned for case in planned)


def test_what_does_not_fit_the_memory_granted_is_left_out():
    plan = plan_run(edit(BARE, allocation__memory_mib=1500), "usual", ["matmul", "bandwidth"])
    assert max(case.size for case in plan.cases) == 1024
    assert {entry.why for entry in plan.left_out} == {"there is too little memory for it"}


def test_without_tfp_hmc_is_labelled_plain_and_nuts_is_left_out():
    snapshot = edit(HEALTHY, environment__live__imports=HEALTHY.environment.live.imports[:2])
    plan = plan_run(snapshot, "quick", ["hmc", "nuts"])
    assert {(case.workload, case.variant) for case in plan.cases} == {("hmc", "plain TensorFlow")}
    assert [entry.what for entry in plan.left_out] == ["nuts"]


@pytest.mark.parametrize("correlation", [0.0, 0.5, 0.9])
def test_the_effective_share_of_a_chain_whose_correlation_is_known(correlation):
    numpy = pytest.importorskip("numpy")
    chain = numpy.random.RandomState(0).standard_normal((4000, 8, 1))
    for draw in range(1, len(chain)):
        chain[draw] += correlation * chain[draw - 1]
    expected = (1 - correlation) / (1 + correlation)
    assert mcmc.effective_share(chain) == pytest.approx(expected, rel=0.15)


@needs_x86
@needs("objdump")
@pytest.mark.parametrize(("bits", "is_double"), list(itertools.product((256, 512), (False, True))))
def test_the_peaks_machine_code_is_what_it_says(bits, is_double, tmp_path):
    (tmp_path / "code").write_bytes(peak.code(bits, is_double))
    command = [
        "objdump",
        "-D",
        "-b",
        "binary",
        "-mi386:x86-64",
        "--no-show-raw-insn",
        tmp_path / "code",
    ]
    text = " ".join(subprocess.run(command, capture_output=True, text=True).stdout.split())
    name, vector = "vfmadd231p" + "sd"[is_double], "%zmm" if bits == 512 else "%ymm"
    assert all(f"{name} {vector}15,{vector}14,{vector}{number} " in text for number in range(12))
    assert "jne 0x3 " in text


def surface(cpus, generator):
    """Amdahl's law, a cost for each thread, a step at the sockets, and a gain from overlap."""
    serial, overhead = 10 ** generator.uniform(-2.7, -0.3), 10 ** generator.uniform(-4.5, -1.5)
    overlap, crossing = generator.uniform(0, 0.4), generator.uniform(1, 1.3)

    def speed(intra, inter):
        useful = min(intra, cpus / 2) + 0.2 * max(0, intra - cpus / 2)
        time = (serial + (1 - serial) / useful + overhead * intra) * crossing ** (intra > cpus / 4)
        crowding = 1 + 0.05 * math.log2(inter) + 0.1 * max(0.0, math.log2(intra * inter / cpus))
        return 1 / (time * (1 - overlap + overlap / min(inter, 4)) * crowding)

    return speed


@pytest.mark.parametrize("cpus", [16, 192])
def test_the_search_ends_within_5_percent_of_the_best_on_noisy_surfaces(cpus):
    shares, starts = [], []
    for seed in range(200):
        generator = random.Random(seed)
        speed, started = surface(cpus, generator), set()

        def sample(point, generator=generator, speed=speed, started=started):
            started.add(point)
            is_disturbed = generator.random() < 0.05
            return speed(*point) * generator.lognormvariate(0, 0.05) * (0.6 if is_disturbed else 1)

        axes = thread_axes(cpus, cpus // 2, (cpus, cpus))
        found = Search(axes, sample, fewest_samples=6, most_samples=12).best_from((cpus, cpus))
        grid = itertools.product(range(1, cpus + 1), (*range(1, 17), cpus))
        shares.append(speed(*found) / max(itertools.starmap(speed, grid)))
        starts.append(len(started))
    assert sum(share >= 0.95 for share in shares) >= 196
    assert min(shares) >= 0.9
    assert max(starts) <= 30


def test_a_setting_that_fails_is_dropped():
    search = Search([[1, 2, 4, 8]], lambda point: None if point == (8,) else point[0], 1, 3)
    assert search.best_from((1,)) == (4,)
