"""Which cases are timed on which machine."""

import itertools

from tests.support.machines import BARE, GPU_NODE, MAC_WITH_METAL
from tests.support.snapshots import A100, HEALTHY, edit
from tfdoctor.collect.timing.plan import plan_run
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


def test_a_full_card_costs_only_its_own_cases():
    cpu, gpu = GPU_NODE.environment.live.devices
    node = edit(
        GPU_NODE,
        machine__gpus=(A100, edit(A100, index=1, free_mib=100)),
        machine__memory__available_mib=200_000,
        environment__live__devices=(cpu, gpu, edit(gpu, name="GPU:1")),
    )
    largest = {case.device for case in cases(node, only=["matmul"]) if case.size == 8192}
    assert "GPU:0" in largest
    assert "GPU:1" not in largest


def test_chains_on_metal_need_no_xla():
    chains = [case for case in cases(MAC_WITH_METAL, only=["hmc"]) if case.chains > 1]
    assert {case.mode for case in chains if case.device == "GPU:0"} == {"graph"}
