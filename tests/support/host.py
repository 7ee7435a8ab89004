"""The machine that runs the tests, found out without the product's help.

No test may assume its CPU, its number of cores, or that it has no GPU. A test that cannot do
without something says so with one of the marks below.
"""

import ctypes
import math
import os
import platform
import shutil
from pathlib import Path

import pytest


def can_load(library):
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def _allowed_cpus():
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count()))


def _texts(pattern):
    return {path.read_text().strip() for path in Path("/sys").glob(pattern)}


def _cpu_quota():
    """That of a container, in whole CPUs, from version 2 or version 1 of cgroups."""
    words = [
        word
        for file in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
        for text in _texts(f"fs/cgroup/{file}")
        for word in text.split()
    ]
    return math.ceil(int(words[0]) / int(words[1])) if words and words[0].isdigit() else None


def keep_within_the_quota():
    """Or TensorFlow's pools would be too large for it, which every check would rightly say."""
    if _cpu_quota():
        os.sched_setaffinity(0, CPUS)


CPUS = _allowed_cpus()[: _cpu_quota()]
CORES = {
    siblings
    for cpu in CPUS
    for siblings in _texts(f"devices/system/cpu/cpu{cpu}/topology/thread_siblings")
}
IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
HAS_NVIDIA_CARD = "0x10de" in _texts("bus/pci/devices/*/vendor")
HAS_NVIDIA_DRIVER = can_load("libnvidia-ml.so.1") or bool(shutil.which("nvidia-smi"))

# Findings that are right on some sound machine, whatever a test does.
ABOUT_THIS_MACHINE = (
    "allocation.swapping",
    "bench.busy-machine",
    "bench.login-node",
    "cpu.many-cores",
    "cpu.processor-groups",
    "cpu.rebuild-notice",
    "cpu.slow-clock",
    "gpu.amd",
    "gpu.metal",
    "platform.wsl-memory",
    "platform.wsl-windows-drive",
)
# The tests hide the machine's own GPU. These findings are about it all the same.
ABOUT_A_HIDDEN_GPU = (
    "gpu.hidden",
    "gpu.ecc-errors",
    "gpu.kernel-module-missing",
    "gpu.slow-link",
    "gpu.throttled",
)
HIDING_THE_GPU = {"CUDA_VISIBLE_DEVICES": "-1"} if HAS_NVIDIA_CARD or HAS_NVIDIA_DRIVER else {}
# For a test of the screen, where a finding cannot be filtered out afterwards.
IGNORING_THIS_MACHINE = ("--ignore", ",".join([*ABOUT_THIS_MACHINE, *ABOUT_A_HIDDEN_GPU]))

needs_x86 = pytest.mark.skipif(not IS_X86, reason="needs an x86-64 CPU")
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs 2 CPUs")
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="needs 2 physical cores")
needs_no_nvidia_card = pytest.mark.skipif(HAS_NVIDIA_CARD, reason="needs no NVIDIA card on the bus")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"needs {program}")


def skip_if_installed(*libraries):
    """For a test that takes a library away: the loader would find the machine's own copy."""
    for library in filter(can_load, libraries):
        pytest.skip(f"needs a machine without its own {library}")


def on_cpus(count):
    """A prefix for a command, which then has no more than that many CPUs."""
    return ("taskset", "-c", ",".join(map(str, CPUS[:count])))
