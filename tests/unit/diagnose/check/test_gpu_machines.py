"""Machines on which the obvious reading of NVIDIA's or the kernel's facts is the wrong one."""

import pytest

from tests.support.judging import alarms, alarms_among, errors, gated, report_on
from tests.support.machines import BARE, BUSY, GPU_NODE, NVIDIA_CARD, WSL2_KERNEL, with_gpu
from tests.support.snapshots import (
    A100,
    HEALTHY,
    edit,
    quick,
    with_card,
    with_gpu_device,
    with_package,
    with_variables,
    without_library,
)
from tfdoctor.collect.saved_files import load_snapshot
from tfdoctor.model.allocation import DeviceFile, Job
from tfdoctor.model.cuda import Library, XlaTool
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Driver
from tfdoctor.model.machine import Clock

IMAGE = without_library(edit(with_card(HEALTHY), machine=HEALTHY.machine), "libcuda.so.1")
CONDAS_IMAGE = with_package(IMAGE, "tensorflow", "2.22.0", installer="conda")


def on_node(image, node):
    return errors(gated(image, "gpu", nodes=[("node", node)]))


def test_any_build_passes_on_a_node_where_its_libraries_are_found():
    assert on_node(IMAGE, GPU_NODE) == on_node(CONDAS_IMAGE, GPU_NODE) == []
    lacking = without_library(CONDAS_IMAGE, "libcublas.so.12")
    assert on_node(lacking, GPU_NODE) == ["policy.unverified"]


def test_a_card_newer_than_the_build_is_verified_only_by_an_element_wise_op():
    untried = with_gpu(GPU_NODE, compute_capability="12.0")
    assert errors(gated(untried, "gpu")) == ["policy.unverified"]
    assert errors(gated(with_gpu_device(untried, **{"element-wise": None}), "gpu")) == []


def test_wsl_is_not_blamed_for_an_order_of_libraries_that_was_not_tried():
    copies = [Library("libcuda.so.1", folder) for folder in ("/usr/lib64", "/usr/lib/wsl/lib")]
    wsl = quick(edit(with_card(BARE, "551.23"), machine__kernel=WSL2_KERNEL))
    others = wsl.environment.cuda_libraries[1:]
    wsl = edit(wsl, environment__cuda_libraries=(*copies, *others))
    assert alarms(wsl) == []
    assert alarms(with_variables(wsl, LD_LIBRARY_PATH="/usr/lib64")) == ["gpu.wsl-linux-driver"]


@pytest.mark.parametrize(
    ("limit", "base", "expected"),
    [
        (2000, None, []),
        (2000, 2000, []),
        (1000, None, ["cpu.slow-clock"]),
        (1100, 2000, ["cpu.slow-clock"]),
    ],
)
def test_acpi_cpufreq_boosts_beyond_its_limit(limit, base, expected):
    clock = Clock("acpi-cpufreq", "performance", 1000, 3720, limit, base)
    assert alarms(edit(BARE, machine__cpu__clock=clock)) == expected


@pytest.mark.parametrize(
    ("cuda", "driver", "expected"),
    [
        ("12.3", "470.57.02", []),
        ("12.3", "418.87.01", ["gpu.driver-too-old", "policy.unmet"]),
        ("12.1", "450.80.02", []),
        ("12.9", "470.57.02", ["gpu.driver-too-old", "policy.unmet"]),
        ("12.10", "470.57.02", ["policy.unverified"]),
    ],
)
def test_cuda_compat_lifts_only_the_branches_that_it_lists(cuda, driver, expected):
    compat = Library("libcuda.so.1", f"/usr/local/cuda-{cuda}/compat", is_searched=False)
    image = edit(IMAGE, environment__cuda_libraries=(*IMAGE.environment.cuda_libraries, compat))
    assert sorted(on_node(image, edit(GPU_NODE, machine__driver__version=driver))) == expected


def test_a_container_that_lost_its_gpu_is_to_be_restarted():
    unknown = Unknown("NVIDIA's driver does not start: Unknown")
    lost = edit(
        IMAGE,
        environment__os__container="Docker",
        machine__gpus=unknown,
        machine__cards=(NVIDIA_CARD,),
        machine__driver=Driver(unknown, unknown, "570.133.20", "Unknown"),
        allocation__device_files=(DeviceFile("/dev/nvidiactl", False),),
    )
    (finding,) = report_on(lost).findings
    assert finding.fix.summary.startswith("Restart the container")


@pytest.mark.parametrize(
    ("mib", "sold_as"),
    [(15109, 16), (15360, 16), (22731, 24), (46068, 48), (81559, 80), (11264, 11)],
)
def test_a_card_has_the_memory_that_it_is_sold_with_and_no_more(mib, sold_as):
    node = with_gpu(GPU_NODE, memory_mib=mib, free_mib=mib)
    assert errors(gated(node, f"gpu-memory>={sold_as}")) == []
    assert errors(gated(node, f"gpu-memory>={round(sold_as * 1.1)}")) == ["policy.unmet"]


def test_a_mig_device_of_unrecorded_size_is_not_the_whole_card():
    assert errors(gated(with_gpu(GPU_NODE, mig_devices=1), "gpu-memory>=8")) == [
        "policy.unverified"
    ]


def test_a_gpu_on_the_cpus_chip_has_no_link_to_judge():
    load = edit(BUSY, link_generation=1, max_link_generation=1, link_width=1)
    assert alarms(with_gpu(GPU_NODE, load=load)) == []


def test_condas_builds_search_their_environment_for_xlas_tools():
    prefix = HEALTHY.environment.python.prefix
    tools = (XlaTool("ptxas", prefix, False), XlaTool("libdevice", prefix, False))
    stock = quick(edit(with_card(BARE), environment__xla_tools=tools))
    assert alarms(stock) == ["gpu.xla-tools-missing"]
    assert alarms(with_package(stock, "tensorflow", "2.22.0", installer="conda")) == []


def test_a_jobs_gpu_may_be_of_another_make():
    report = report_on(edit(BARE, allocation__job=Job("Slurm", has_gpus=True)))
    assert report.findings == ()
    assert "the GPU" in [entry.what for entry in report.unknown]


def test_the_users_running_job_is_no_alarm_and_anothers_is():
    assert alarms(with_gpu(GPU_NODE, free_mib=1000, load=BUSY)) == []
    taken = with_gpu(GPU_NODE, free_mib=1000, load=BUSY, has_other_users=True)
    assert alarms(taken) == ["gpu.memory-full"]


def test_each_of_tensorflows_devices_is_its_own_card():
    cards = (A100, edit(A100, index=1, uuid="GPU-bbbb"), edit(A100, index=2, uuid="GPU-cccc"))
    cpu, gpu = GPU_NODE.environment.live.devices
    devices = (cpu, gpu, edit(gpu, name="GPU:1"))
    node = edit(GPU_NODE, machine__gpus=cards, environment__live__devices=devices)
    assert node.cards_behind("GPU:1") == cards
    assert with_variables(node, CUDA_VISIBLE_DEVICES="2,0").cards_behind("GPU:1") == (A100,)


@pytest.mark.parametrize(
    ("name", "required", "node", "expected"),
    [
        ("image-conda", ["gpu"], "node-h100", []),
        ("image-stock", ["gpu"], "node-h100", []),
        ("image-compat-12.3", ["gpu"], "node-t4-driver-470", []),
        (
            "image-compat-12.3",
            ["gpu"],
            "node-t4-driver-418",
            ["gpu.driver-too-old", "policy.unmet"],
        ),
        ("rtx5090-ops-pass", ["gpu"], None, ["gpu.compute-capability", "policy.unverified"]),
        ("wsl2-two-libcuda-quick", [], None, []),
        ("epyc-7713-acpi-cpufreq", [], None, []),
        ("mig-1g10gb-privileged", ["gpu-memory>=40"], None, ["policy.unmet"]),
        ("mig-1g10gb-unprivileged", ["gpu-memory>=8"], None, []),
        ("mixed-cards-cvd0-quick", [], None, []),
        ("colab-cpu-2025-11", [], None, []),
        ("t4", ["gpu-memory>=16"], None, []),
        ("gb10-busy", [], None, []),
        ("conda-2.15-quick", [], None, []),
        ("slurm-intel-gpu", [], None, []),
        ("job-running-on-card", [], None, []),
    ],
)
def test_the_shared_machines(shared, name, required, node, expected):
    def load(stem):
        return load_snapshot(shared / "faults" / "machines" / f"{stem}.json")

    findings = gated(load(name), *required, nodes=[(node, load(node))] if node else [])
    assert sorted(alarms_among(findings)) == expected
