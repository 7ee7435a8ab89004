"""Each link from the card to XLA, broken alone. The first finding must name it.

The real probes run, with the real nvidia-ml-py and the real loader. The driver and CUDA's libraries
are stand-ins, /proc, /sys and /dev are a folder, and TensorFlow is its headers and no more.
"""

import os
import shutil

import pytest

from tests.support.driver import install_as, library_path
from tests.support.host import ABOUT_THIS_MACHINE, skip_if_installed
from tests.support.judging import report_on
from tests.support.program import clean_variables
from tests.support.snapshots import CUDNN_PARTS, edit
from tfdoctor.collect.probes import cuda, machine
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.load import shipped_matrix

SUFFIXES = {"cudart": 12, "cublas": 12, "cufft": 11, "cusolver": 11, "cusparse": 12, "cudnn": 9}
LIBRARIES = ["libcublasLt.so.12", *(f"lib{name}.so.{suffix}" for name, suffix in SUFFIXES.items())]
CARD = "sys/bus/pci/devices/0000:3b:00.0"
MODULE = "proc/driver/nvidia/version"
# It lists the CPU alone, so a sound chain ends in the one finding that knows no cause.
TENSORFLOW = """
import contextlib, types
__version__ = "2.22.0"
cpu = types.SimpleNamespace(name="/device:CPU:0")
config = types.SimpleNamespace(list_logical_devices=lambda *_: [cpu], get_visible_devices=list)
device = lambda name: contextlib.nullcontext()
keras = types.SimpleNamespace(layers=types.SimpleNamespace(Dense=int))
import sys; sys.modules["_tfdoctor_worker.live"].run_op = lambda *_: None
"""


class Node:
    def __init__(self, folder, patient, stand_in):
        self.folder, self.patient, self.stand_in = folder, patient, stand_in
        self.root, self.container = folder / "root", None
        self.variables = {"CUDA_VISIBLE_DEVICES": None}
        self.driver = install_as(stand_in, folder / "driver", "libnvidia-ml.so.1", "libcuda.so.1")
        self.cuda = install_as(stand_in, folder / "cuda", *LIBRARIES, *CUDNN_PARTS)
        self.path = [self.driver, self.cuda]
        patient.add_tensorflow(TENSORFLOW)
        defines = [f'#define TF_{name.upper()}_VERSION "{n}"' for name, n in SUFFIXES.items()]
        defines += [
            '#define TF_CUDA_VERSION "12.5"',
            "#define TF_CUDA_COMPUTE_CAPABILITIES 60, 80, 90",
        ]
        self.write_in_tensorflow(cuda.CUDA_CONFIG, "\n".join(defines))
        self.write_in_tensorflow("../nvidia/cuda_nvcc/nvvm/libdevice/libdevice.10.bc", "")
        self.write_in_tensorflow("../nvidia/cuda_nvcc/bin/ptxas", "").chmod(0o755)
        for path in ("proc/cpuinfo", "proc/meminfo", "proc/sys/kernel/osrelease"):
            with open(f"/{path}") as real:
                self.write(path, real.read())
        self.write(f"{CARD}/vendor", "0x10de\n")
        self.write(f"{CARD}/class", "0x030200\n")
        self.write(f"{CARD}/uevent", "DRIVER=nvidia\n")
        self.write(MODULE, "NVRM version: NVIDIA UNIX x86_64 Kernel Module  550.54.15  Tue\n")
        for name in ("nvidiactl", "nvidia0", "nvidia1", "nvidia-uvm"):
            self.write(f"dev/{name}", "")

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text)
        return self.root / path

    def write_in_tensorflow(self, path, text):
        return self.write(os.path.normpath(self.patient.site_packages / "tensorflow" / path), text)

    def set(self, **variables):
        self.variables.update(variables)

    def delete(self, *patterns):
        for path in [path for pattern in patterns for path in self.folder.glob(pattern)]:
            if ".so." in path.name:
                skip_if_installed(path.name)
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def findings(self, monkeypatch):
        monkeypatch.setattr(machine, "ROOT", str(self.root))
        variables = clean_variables(**library_path(*self.path), **self.variables, PATH=self.folder)
        for name in set(os.environ) - set(variables):
            monkeypatch.delenv(name)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        target = TargetOptions(str(self.patient.python), None, None)
        snapshot = target.snapshot(shipped_matrix(), quick=False)
        # Leave out a CUDA toolkit or a container that the tests' own machine has.
        own = tuple(
            tool for tool in snapshot.environment.xla_tools if str(self.folder) in tool.root
        )
        snapshot = edit(
            snapshot, environment__xla_tools=own, environment__os__container=self.container
        )
        return [
            finding
            for finding in report_on(snapshot).findings
            if finding.rule not in ABOUT_THIS_MACHINE
        ]


@pytest.fixture
def node(tmp_path, patient, stand_in):
    return Node(tmp_path, patient, stand_in)


def plays(fault):
    return lambda node: node.set(NVML_PLAYS=fault)


def sets(**variables):
    return lambda node: node.set(**variables)


def deletes(*patterns):
    return lambda node: node.delete(*patterns)


def no_card_in_a_gpu_job(node):
    node.delete("root/sys", "root/proc/driver", "root/dev")
    node.set(NVML_PLAYS="not-loaded", SLURM_JOB_ID="7", SLURM_GPUS_ON_NODE="1")


def held_by(module):
    def change(node):
        node.delete("root/proc/driver", "root/dev")
        node.write(f"{CARD}/uevent", f"DRIVER={module}\n" if module else "")
        node.set(NVML_PLAYS="not-loaded", CUDA_INIT_GIVES="100")

    return change


def no_unified_memory(node):
    node.delete("root/dev/nvidia-uvm")
    node.set(CUDA_INIT_GIVES="999")


def container_without_gpus(node):
    node.delete("root/dev", "driver/*")
    node.container = "Docker"


def job_without_gpus(node):
    node.delete("root/dev/nvidia[01]")
    node.set(NVML_PLAYS="no-card", SLURM_JOB_ID="7", CUDA_INIT_GIVES="100")


def cpu_build(node):
    node.write_in_tensorflow(cuda.BUILD_INFO, "('is_cuda_build', False)")


def off_the_path(node):
    install_as(node.stand_in, node.patient.site_packages / "nvidia/cufft/lib", "libcufft.so.11")
    node.delete("cuda/libcufft*")


def cut_short(node):
    library = node.cuda / "libcusparse.so.12"
    library.write_bytes(library.read_bytes()[:5000])


LINKS = {
    "card-lost": (plays("lost"), "gpu.card-missing", "gpu"),
    "card-absent": (no_card_in_a_gpu_job, "gpu.card-missing", "gpu"),
    "module-not-loaded": (held_by(None), "gpu.kernel-module-missing", "nvidia-driver"),
    "nouveau": (held_by("nouveau"), "gpu.kernel-module-missing", "nvidia-driver"),
    "no-permission": (plays("no-permission"), "gpu.no-access", "/dev/nvidiactl"),
    "no-uvm": (no_unified_memory, "gpu.no-access", "/dev/nvidia-uvm"),
    "no-libcuda": (deletes("driver/libcuda*"), "gpu.driver-library-missing", "libcuda.so.1"),
    "no-nvml": (deletes("driver/libnvidia*"), "gpu.driver-library-missing", "libnvidia-ml.so.1"),
    "stub": (sets(CUDA_INIT_GIVES="34"), "gpu.driver-library-missing", "libcuda.so.1"),
    "mismatch": (plays("mismatch"), "gpu.driver-mismatch", "nvidia-driver"),
    "other-libcuda": (sets(CUDA_INIT_GIVES="803"), "gpu.driver-mismatch", "nvidia-driver"),
    "old-driver": (sets(NVML_DRIVER="470.256.02"), "gpu.driver-too-old", "nvidia-driver"),
    "fabric": (sets(CUDA_INIT_GIVES="802"), "gpu.cuda-start-failed", "nvidia-driver"),
    "variable": (
        sets(CUDA_VISIBLE_DEVICES="2", CUDA_INIT_GIVES="100"),
        "gpu.hidden",
        "CUDA_VISIBLE_DEVICES",
    ),
    "container": (container_without_gpus, "gpu.hidden", "container"),
    "job": (job_without_gpus, "gpu.hidden", "job"),
    "cpu-build": (cpu_build, "gpu.cpu-only-build", "tensorflow"),
    **{name: (deletes(f"cuda/{name}"), "gpu.library-missing", name) for name in LIBRARIES},
    "off-the-path": (off_the_path, "gpu.library-missing", "libcufft.so.11"),
    "cut-short": (cut_short, "gpu.library-broken", "libcusparse.so.12"),
    "old-card": (sets(NVML_CAPABILITY="52"), "gpu.compute-capability", "gpu"),
    "prohibited": (plays("prohibited"), "gpu.exclusive-mode", "gpu"),
    "mig-empty": (plays("mig-empty"), "gpu.mig", "mig"),
}
# With these, a real TensorFlow would still list the GPU.
LATER_LINKS = {
    "cudnn-part": (deletes("cuda/*_ops*"), "gpu.cudnn-incomplete", "libcudnn_ops.so.9"),
    "old-cudnn": (sets(CUDNN_MINOR="3"), "gpu.cudnn-mismatch", "libcudnn.so.9"),
    "cudnn-for-cuda-13": (sets(CUDNN_CUDA="13000"), "gpu.cudnn-mismatch", "libcudnn.so.9"),
    "libdevice": (deletes("env/**/libdevice.10.bc"), "gpu.xla-tools-missing", "libdevice"),
    "ptxas": (deletes("env/**/ptxas"), "gpu.xla-tools-missing", "ptxas"),
    "new-card": (sets(NVML_CAPABILITY="120"), "gpu.compute-capability", "tensorflow"),
    "exclusive": (plays("exclusive"), "gpu.exclusive-mode", "gpu"),
    "full": (plays("full"), "gpu.memory-full", "gpu"),
    "ecc": (plays("ecc"), "gpu.ecc-errors", "gpu"),
    "bad-row": (plays("bad-row"), "gpu.ecc-errors", "gpu"),
    "hot": (plays("hot"), "gpu.throttled", "gpu"),
    "slow-link": (plays("slow-link"), "gpu.slow-link", "gpu"),
}


@pytest.mark.parametrize("link", LINKS)
def test_the_one_finding_names_the_broken_link(link, node, monkeypatch):
    change, rule, culprit = LINKS[link]
    change(node)
    (finding,) = node.findings(monkeypatch)
    assert (finding.rule, finding.culprits[0]) == (rule, culprit)


@pytest.mark.parametrize("link", LATER_LINKS)
def test_the_first_finding_names_a_later_link(link, node, monkeypatch):
    change, rule, culprit = LATER_LINKS[link]
    change(node)
    *found, last = node.findings(monkeypatch)
    assert {(finding.rule, finding.culprits[0]) for finding in found} == {(rule, culprit)}
    assert last.rule == "gpu.unused"


@pytest.mark.parametrize(
    "change",
    [plays(""), plays("busy"), sets(NVML_DRIVER="525.60.13"), sets(NVML_CAPABILITY="86")],
    ids=["idle", "busy-on-8-lanes", "minor-version-compatibility", "capability-not-in-the-list"],
)
def test_no_link_of_a_sound_chain_is_blamed(change, node, monkeypatch):
    change(node)
    assert [finding.rule for finding in node.findings(monkeypatch)] == ["gpu.unused"]


def test_cuda_compat_lifts_the_drivers_floor(node, monkeypatch):
    node.set(NVML_DRIVER="470.256.02")
    node.path.insert(0, install_as(node.stand_in, node.folder / "compat", "libcuda.so.1"))
    assert [finding.rule for finding in node.findings(monkeypatch)] == ["gpu.unused"]


def test_a_stub_ahead_of_the_driver_is_taken_off_the_path(node, monkeypatch):
    node.set(CUDA_INIT_GIVES="34")
    node.path.insert(0, install_as(node.stand_in, node.folder / "stubs", "libcuda.so.1"))
    (command,) = node.findings(monkeypatch)[0].fix.commands
    assert command.startswith(f"export LD_LIBRARY_PATH={node.driver}:{node.cuda}")


def test_a_card_that_is_kept_for_virtual_machines_is_no_fault(node, monkeypatch):
    held_by("vfio-pci")(node)
    assert node.findings(monkeypatch) == []
