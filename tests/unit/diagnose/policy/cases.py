"""What fires each rule of --require and --hardware. A new rule needs one entry in CASES."""

from tests.support.judging import gated
from tests.support.machines import GPU_NODE, LOGIN_NODE
from tests.support.snapshots import HEALTHY, edit, quick
from tfdoctor.model.cuda import Library
from tfdoctor.model.gpus import Driver
from tfdoctor.model.policy import Policy, Waiver


def node_with_driver(version, cuda):
    return edit(GPU_NODE, machine__driver=Driver(version, cuda, version))


_COMPAT = Library("libcuda.so.1", "/usr/local/cuda-12.5/compat")
WITH_CUDA_COMPAT = edit(
    LOGIN_NODE, environment__cuda_libraries=(_COMPAT, *LOGIN_NODE.environment.cuda_libraries)
)

# The rule: (the environment, what --require asks for, the node that --hardware names, waivers).
CASES = {
    "policy.unmet": (HEALTHY, ["gpu"], None),
    "policy.unverified": (quick(GPU_NODE), ["gpu"], None),
    "hardware.architecture": (LOGIN_NODE, [], edit(GPU_NODE, machine__cpu__architecture="aarch64")),
    "hardware.kernel-too-old": (LOGIN_NODE, [], edit(GPU_NODE, machine__kernel__release="2.6.32")),
    "hardware.cuda-compat": (WITH_CUDA_COMPAT, [], node_with_driver("470.57.02", "11.4")),
    "policy.unused-waiver": (HEALTHY, [], None, Waiver("gpu.hidden", "Ticket 7")),
    "doctor.rule-crashed": (edit(HEALTHY, environment__variables=None), [], None),
}


def findings_of(case):
    snapshot, required, node, *waivers = case
    nodes = [("node", node)] if node else []
    return gated(snapshot, *required, nodes=nodes, policy=Policy(waivers=tuple(waivers)))
