"""For each rule about the machine: a snapshot that fires it alone, and a near miss."""

import json

from tests.support.machines import (
    BARE,
    BUSY,
    CPU_BUILD,
    GPU_NODE,
    IDLE,
    LAPTOP,
    LOGIN_NODE,
    MAC,
    NVIDIA_CARD,
    WINDOWS_2_10,
    WSL2_KERNEL,
    with_cpus,
    with_gpu,
)
from tests.support.sites import (
    under_a_module,
    with_folder,
    with_import_from,
    with_ports,
    without_its_folder,
)
from tests.support.snapshots import (
    HEALTHY,
    edit,
    quick,
    saved,
    with_card,
    with_failed_import,
    with_gpu_device,
    with_library,
    with_package,
    with_variables,
    without_library,
)
from tfdoctor.model.allocation import DeviceFile, Job
from tfdoctor.model.cuda import Library
from tfdoctor.model.environment import Dll, Horovod
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Card, Driver
from tfdoctor.model.live import Failure, ThreadPool
from tfdoctor.model.machine import Clock, Memory

CARD = with_card(BARE)
WORKING = with_gpu_device(CARD)
FAILED = Failure("raised", "InternalError: it failed")
KILLED = Failure("crashed", "the process died of SIGKILL", signal="SIGKILL")
NO_DRIVER = edit(
    BARE,
    machine__cards=(edit(NVIDIA_CARD, module="nouveau"),),
    machine__gpus=Unknown("no driver"),
    machine__driver=Driver(None, None, None, "LibraryNotFound"),
)
LENT = Library("libcuda.so.1", "/usr/lib/wsl/lib")
IN_WSL = edit(
    with_card(BARE, "551.23"),
    machine__kernel=WSL2_KERNEL,
    environment__cuda_libraries=(*CARD.environment.cuda_libraries, LENT),
)
WSL = edit(BARE, machine__kernel=WSL2_KERNEL, machine__memory__total_mib=32000)
AMD = {"machine__cards": (Card("AMD", "0000:03:00.0", "amdgpu"),)}
DEEP = "C:\\" + "folder\\" * 14 + "site-packages"
NOT_INSTALLED = {"environment__packages": (), "environment__tensorflow__location": None}
NOTICE = "To enable the following instructions: AVX2 AVX512F FMA, in other operations, rebuild"


def with_windows(snapshot, **changes):
    return edit(snapshot, environment__windows=(edit(snapshot.environment.windows[0], **changes),))


def with_pools(*kinds):
    pools = tuple(ThreadPool(kind, f"/lib/{index}.so", None) for index, kind in enumerate(kinds))
    return edit(HEALTHY, environment__live__runtime__pools=pools)


def with_horovod(snapshot, **changes):
    sound = Horovod(True, "2.22.0", "libmpi.so.40", True, "mpirun (Open MPI) 4.1.4")
    return edit(snapshot, environment__horovod=(edit(sound, **changes),))


def with_ranks(count):
    return with_variables(
        with_cpus(WORKING, 2, ranks_on_node=count, launcher="Open MPI"), TF_NUM_INTRAOP_THREADS="1"
    )


def tf_config(index):
    cluster = {"worker": ["a:2222", "b:2222"]}
    config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
    return with_variables(HEALTHY, TF_CONFIG=config)


def with_clock(*clock):
    return edit(LAPTOP, machine__cpu__clock=Clock(*clock))


def with_log(line):
    return edit(
        HEALTHY, environment__live__output=line, environment__live__runtime__uses_onednn=True
    )


def under_mpirun(allowed):
    bound = with_cpus(BARE, 16, allowed=allowed, launcher="Open MPI", ranks_on_node=2)
    return with_variables(bound, TF_NUM_INTRAOP_THREADS=str(allowed))


def limited(message, **limits):
    failed = with_failed_import(HEALTHY, Failure("raised", message)) if message else HEALTHY
    return edit(failed, allocation=edit(HEALTHY.allocation, **limits))


MACHINE_CASES = {
    "fabric.down": (with_ports(0, 0), with_ports(100, 0)),
    "fabric.nccl-without-infiniband": (
        with_ports(100, snapshot=WORKING, has_verbs_library=False),
        with_ports(100, has_verbs_library=False),
    ),
    "storage.full": (
        with_folder("TMPDIR", free_mib=3),
        with_folder("environment", free_mib=0, is_writable=False),
    ),
    "storage.slow-import": (with_import_from("lustre", 60, 6), with_import_from("nfs4", 20, 18)),
    "storage.network-tmpdir": (
        with_folder("TMPDIR", file_system="gpfs"),
        with_folder("current folder", file_system="gpfs"),
    ),
    "python.hidden-tensorflow": (
        under_a_module(HEALTHY, "2.22.1", "3.12"),
        under_a_module(HEALTHY, "2.22.0", "3.12"),
    ),
    "python.path-unreachable": (
        without_its_folder("missing"),
        edit(
            HEALTHY,
            environment__outside_folders=without_its_folder("missing").environment.outside_folders,
        ),
    ),
    "module.other-version": (
        edit(HEALTHY, module="TensorFlow/2.2-foss-2023a"),
        edit(HEALTHY, module="TensorFlow/2.22-foss-2023a"),
    ),
    "python.path-of-another-version": (
        under_a_module(quick(HEALTHY), "2.22.0", "3.11"),
        under_a_module(quick(HEALTHY), "2.22.0", "3.12"),
    ),
    "cpu.emulated": (
        edit(
            saved("tf2.22-sigill"),
            machine__cpu__emulator="Rosetta",
            environment__os=MAC.environment.os,
        ),
        HEALTHY,
    ),
    "cpu.slow-clock": (with_clock("acpi-cpufreq", "powersave", 1200, 2300, 2300), LAPTOP),
    "cpu.processor-groups": (
        edit(with_cpus(WINDOWS_2_10, 96), machine__cpu__processor_groups=(48, 48)),
        edit(with_cpus(WINDOWS_2_10, 64), machine__cpu__processor_groups=(64,)),
    ),
    "cpu.many-cores": (GPU_NODE, with_cpus(GPU_NODE, 128, 64, allowed=16)),
    "cpu.rebuild-notice": (with_log(NOTICE), with_log(NOTICE.replace("AVX512F ", ""))),
    "platform.musl": (
        quick(edit(HEALTHY, environment__os__libc="musl", **NOT_INSTALLED)),
        edit(HEALTHY, environment__os__libc="musl"),
    ),
    "platform.windows-dll": (
        with_windows(with_failed_import(WINDOWS_2_10, FAILED), dlls=(Dll("msvcp140.dll", None),)),
        quick(with_windows(WINDOWS_2_10, dlls=(Dll("msvcp140.dll", "C:\\a.dll", "14.0.1"),))),
    ),
    "platform.windows-long-paths": (
        edit(
            with_failed_import(WINDOWS_2_10, FAILED),
            environment__packages=(),
            environment__python__site_packages=DEEP,
        ),
        quick(edit(WINDOWS_2_10, environment__python__site_packages=DEEP)),
    ),
    "platform.wsl-windows-drive": (edit(WSL, environment__os__on_windows_drive=("/mnt/c/x",)), WSL),
    "platform.wsl-memory": (
        edit(WSL, machine__memory__total_mib=7900),
        edit(BARE, machine__memory__total_mib=7900),
    ),
    "cpu.narrow-binding": (under_mpirun(1), under_mpirun(8)),
    "allocation.memory-limit": (
        edit(with_failed_import(HEALTHY, KILLED), allocation__memory_mib=256),
        limited("", memory_mib=2048),
    ),
    "allocation.address-space": (
        limited(
            "ImportError: a.so: failed to map segment from shared object", address_space_mib=900
        ),
        limited("", address_space_mib=64000),
    ),
    "allocation.process-limit": (
        with_cpus(BARE, 128, processes=256),
        with_cpus(BARE, 8, processes=256),
    ),
    "allocation.open-files": (limited("", open_files=64), limited("", open_files=256)),
    "allocation.swapping": (
        edit(HEALTHY, machine__memory=Memory(16000, 300, 8000, 5000)),
        edit(HEALTHY, machine__memory=Memory(16000, 9000, 8000, 5000)),
    ),
    "allocation.shared-memory": (
        edit(under_mpirun(8), allocation__shared_memory_mib=64),
        edit(WORKING, allocation__shared_memory_mib=64),
    ),
    "import.no-bytecode": (edit(HEALTHY, environment__tensorflow__lacks_bytecode=True), HEALTHY),
    "gpu.card-missing": (
        edit(LOGIN_NODE, allocation__job=Job("Slurm", has_gpus=True)),
        edit(LOGIN_NODE, allocation__job=Job("Slurm")),
    ),
    "gpu.kernel-module-missing": (NO_DRIVER, LOGIN_NODE),
    "gpu.no-access": (
        edit(CARD, allocation__device_files=(DeviceFile("/dev/nvidiactl", False),)),
        quick(edit(CARD, allocation__device_files=(DeviceFile("/dev/nvidia3", False),))),
    ),
    "gpu.wsl-linux-driver": (
        with_library(IN_WSL, "libcuda.so.1", start_code=100),
        quick(with_library(IN_WSL, "libcuda.so.1", folder=LENT.folder)),
    ),
    "gpu.driver-library-missing": (without_library(CARD, "libcuda.so.1"), LOGIN_NODE),
    "gpu.cuda-start-failed": (with_library(CARD, "libcuda.so.1", start_code=999), quick(CARD)),
    "gpu.library-broken": (
        with_library(LOGIN_NODE, "libcusolver.so.11", load_error="libnvJitLink.so.12: cannot open"),
        with_library(WORKING, "libcusolver.so.11", load_error="libnvJitLink.so.12: cannot open"),
    ),
    "gpu.cudnn-incomplete": (
        without_library(LOGIN_NODE, "libcudnn_ops.so.9"),
        without_library(LOGIN_NODE, "libcudnn_adv.so.9"),
    ),
    "gpu.cudnn-mismatch": (
        with_library(with_gpu_device(CARD, convolution=FAILED), "libcudnn.so.9", version="9.3.0"),
        quick(with_library(CARD, "libcudnn.so.9", version="9.10.0", cuda="12.9")),
    ),
    "gpu.xla-tools-missing": (
        edit(with_gpu_device(CARD, XLA=FAILED), environment__xla_tools=()),
        edit(WORKING, environment__xla_tools=()),
    ),
    "gpu.cuda-package-mismatch": (
        with_package(LOGIN_NODE, "nvidia-cublas-cu12", "12.1.3.1"),
        with_package(HEALTHY, "nvidia-cublas-cu12", "12.1.3.1"),
    ),
    "gpu.compute-capability": (
        with_gpu(with_gpu_device(CARD, FAILED), compute_capability="12.0"),
        with_gpu(WORKING, compute_capability="7.5"),
    ),
    "gpu.exclusive-mode": (with_gpu(CARD, held_exclusively=True), WORKING),
    "gpu.mig": (
        with_gpu(WORKING, mig_devices=4),
        with_variables(with_gpu(WORKING, mig_devices=4), CUDA_VISIBLE_DEVICES="MIG-1"),
    ),
    "gpu.memory-full": (
        with_gpu(with_gpu_device(CARD, FAILED), free_mib=120),
        with_gpu(WORKING, free_mib=9000),
    ),
    "gpu.ecc-errors": (with_gpu(WORKING, ecc_errors=1), with_gpu(WORKING, ecc_errors=0)),
    "gpu.throttled": (
        with_gpu(WORKING, load=edit(BUSY, mhz=400, slowdowns=("heat",))),
        with_gpu(WORKING, load=IDLE),
    ),
    "gpu.slow-link": (
        with_gpu(WORKING, load=edit(BUSY, link_width=2)),
        with_gpu(WORKING, load=BUSY),
    ),
    "gpu.metal": (MAC, edit(MAC, machine__cpu__architecture="x86_64")),
    "gpu.amd": (
        edit(BARE, environment__tensorflow=edit(CPU_BUILD, is_rocm=True), **AMD),
        edit(WORKING, machine__cards=(NVIDIA_CARD, *AMD["machine__cards"])),
    ),
    "gpu.directml": (
        with_package(WINDOWS_2_10, "tensorflow-directml-plugin", "0.4.0.dev230202"),
        WINDOWS_2_10,
    ),
    "distributed.horovod-tensorflow": (
        with_horovod(HEALTHY, tensorflow="2.12.1"),
        with_horovod(HEALTHY),
    ),
    "distributed.horovod-mpi": (
        with_horovod(HEALTHY, mpirun="HYDRA build details:"),
        with_horovod(HEALTHY, mpirun="Intel(R) MPI Library", mpi_library="libmpi.so.12"),
    ),
    "distributed.horovod-without-nccl": (
        with_horovod(WORKING, has_nccl=False),
        with_horovod(HEALTHY, has_nccl=False),
    ),
    "distributed.shared-gpu": (
        with_ranks(2),
        edit(with_ranks(2), allocation__ranks_on_node=1, environment__variables={}),
    ),
    "distributed.tf-config": (tf_config(2), tf_config(1)),
    "distributed.module-clash": (
        with_variables(HEALTHY, LOADEDMODULES="GCC/12.3.0:OpenMPI/4.1.5-GCC-12.3.0:impi/2021.9"),
        with_variables(HEALTHY, LOADEDMODULES="GCC/12.3.0:mpi/OpenMPI/4.1.5-GCC-12.3.0:CUDA/12.1"),
    ),
    "threads.too-few": (
        with_variables(with_cpus(BARE, 16, 8), TF_NUM_INTRAOP_THREADS="1"),
        with_variables(with_cpus(BARE, 16, 8), TF_NUM_INTRAOP_THREADS="8"),
    ),
    "threads.pinned-by-openmp": (
        with_variables(
            edit(with_pools("GNU OpenMP"), environment__live__runtime__affinity=1),
            OMP_PROC_BIND="true",
        ),
        with_variables(with_pools("GNU OpenMP"), OMP_PROC_BIND="false"),
    ),
    "threads.two-openmp-runtimes": (
        with_pools("Intel OpenMP", "LLVM OpenMP"),
        with_pools("Intel OpenMP", "GNU OpenMP"),
    ),
    "threads.costly-setting": (
        with_variables(HEALTHY, ONEDNN_MAX_CPU_ISA="avx"),
        with_variables(HEALTHY, ONEDNN_MAX_CPU_ISA="AVX2", TF_ENABLE_ONEDNN_OPTS="0"),
    ),
    "threads.no-effect": (
        with_variables(HEALTHY, KMP_BLOCKTIME="1", OMP_NUM_THREADS="2", MKL_NUM_THREADS="64"),
        with_variables(with_pools("Intel OpenMP", "MKL"), KMP_BLOCKTIME="1", MKL_NUM_THREADS="2"),
    ),
}
