"""--hardware: an environment against the nodes that it will run on."""

import pytest

from tests.support.in_process import invoke_check
from tests.support.judging import errors, gated
from tests.support.machines import GPU_NODE, LOGIN_NODE, with_gpu
from tests.support.runs import save
from tests.support.snapshots import edit
from tests.unit.diagnose.policy.cases import WITH_CUDA_COMPAT, node_with_driver
from tfdoctor.model.facts import Unknown


def test_an_image_against_several_nodes():
    old, new = node_with_driver("470.57.02", "11.4"), node_with_driver("580.65.06", "13.0")
    image = ("--snapshot", save("image.json", LOGIN_NODE), "--require", "gpu")
    assert invoke_check(*image, "--hardware", save("new.json", new)).code == 0
    both = invoke_check(*image, "--hardware", "new.json", "--hardware", save("old.json", old))
    assert [
        (finding["rule"], finding["nodes"])
        for finding in both.findings
        if finding["severity"] == "error"
    ] == [
        ("gpu.driver-too-old", ["old"]),
        ("policy.unmet", ["old"]),
    ]


@pytest.mark.parametrize(
    ("node", "rule"),
    [
        (edit(GPU_NODE, machine__cpu__flags=("sse4_2",)), "cpu.missing-instructions"),
        (edit(GPU_NODE, machine__cpu__architecture="aarch64"), "hardware.architecture"),
        (edit(GPU_NODE, machine__kernel__release="2.6.32-754.el6"), "hardware.kernel-too-old"),
        (with_gpu(GPU_NODE, compute_capability="3.0"), "gpu.compute-capability"),
    ],
)
def test_what_stops_an_image_on_a_node(node, rule):
    assert errors(gated(LOGIN_NODE, nodes=[("n", node)])) == [rule]


def test_cuda_compat_carries_an_old_driver_but_not_on_a_desktop_card():
    node = node_with_driver("470.57.02", "11.4")
    findings = gated(WITH_CUDA_COMPAT, "gpu", nodes=[("n", node)])
    assert errors(findings) == []
    assert "hardware.cuda-compat" in [finding.rule for finding in findings]
    desktop = with_gpu(node, name="NVIDIA GeForce RTX 3090")
    assert errors(gated(WITH_CUDA_COMPAT, nodes=[("n", desktop)])) == ["gpu.driver-too-old"]


def test_a_node_whose_driver_is_unknown_does_not_pass_a_gpu_requirement():
    node = edit(GPU_NODE, machine__gpus=Unknown("NVML hung"))
    assert errors(gated(LOGIN_NODE, "gpu", nodes=[("n", node)])) == ["policy.unverified"]
