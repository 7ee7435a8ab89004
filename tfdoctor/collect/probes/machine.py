"""The machine on which the target runs, which behind --via need not be the doctor's."""

import fnmatch
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tfdoctor.collect.probes import (
    allocation,
    cgroups,
    fabric,
    linux,
    linux_cpu,
    macos,
    schedulers,
    windows,
)
from tfdoctor.collect.probes.text import Files
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.allocation import Allocation, DeviceFile
from tfdoctor.model.fabric import Fabric
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.gpus import Driver, DriverAnswer, Gpu
from tfdoctor.model.machine import Cpu, Kernel, Machine, Memory

ROOT = "/"
FILE_PATTERNS = tuple(
    pattern
    for part in (linux, linux_cpu, cgroups, allocation, fabric)
    for pattern in part.FILE_PATTERNS
)
_DEVICES = ("dev/nvidiactl", "dev/nvidia[0-9]*", "dev/nvidia-uvm", "dev/dxg", "dev/kfd")

_Hardware = tuple[Cpu, Memory, Kernel, Allocation]
# Both are normal where there is no card, such as on a login node with the cluster's image.
_NO_DRIVER = {
    "LibraryNotFound": "its driver library is not installed here",
    "DriverNotLoaded": "its kernel driver is not loaded",
}


class _System(msgspec.Struct):
    platform: str
    architecture: str
    variables: dict[str, str]
    programs: list[str]
    affinity: int | None
    is_translated: bool = False
    files: dict[str, str] = {}
    devices: dict[str, bool] = {}
    shared_memory_bytes: int | None = None
    sysctl: str = ""
    release: str = ""
    processors: str = ""


def probe_machine(worker: Worker) -> tuple[Machine, Allocation]:
    system = worker.ask(
        jobs.system.describe,
        _System,
        "the hardware",
        root=ROOT,
        patterns=FILE_PATTERNS,
        devices=(*_DEVICES, fabric.DEVICES),
        variables=schedulers.VARIABLES,
        programs=schedulers.SUBMIT_COMMANDS,
    )
    if isinstance(system, Unknown):
        files: Files = {}
        cpu = Cpu(system, system, system, system, system, system, system, system)
        memory = Memory(system, system, system, system)
        kernel = Kernel(system, system)
        share = Allocation(system, system, system)
        infiniband = None
    else:
        files = system.files
        read = _linux if system.platform not in ("win32", "darwin") else _windows_or_mac
        cpu, memory, kernel, share = read(worker, system)
        share = replace(share, submit_command=next(iter(system.programs), None))
        infiniband = _fabric(worker, system) if read is _linux else None
    # Last, since a driver call is the likeliest to cost the worker its life.
    driver, gpus = probe_gpus(worker, files)
    return Machine(cpu, memory, gpus, driver, kernel, linux.read_cards(files), infiniband), share


def _fabric(worker: Worker, system: _System) -> Fabric:
    ports = fabric.read_ports(system.files)
    if not any(port.is_active for port in ports):
        return Fabric(ports)
    has_device = any(is_usable for path, is_usable in system.devices.items() if _is_verbs(path))
    loads = worker.ask(jobs.system.can_load, bool, "libibverbs", "libibverbs.so.1")
    return Fabric(ports, has_device, known_or(loads, None))


def _is_verbs(path: str) -> bool:
    return fnmatch.fnmatch(path, f"/{fabric.DEVICES}")


def _linux(worker: Worker, system: _System) -> _Hardware:
    def read(patterns: Sequence[str]) -> Files:
        found = worker.ask(jobs.system.read_files, dict[str, str], "the cgroup", ROOT, patterns)
        return known_or(found, {})

    files = system.files
    cpuid = None
    if system.architecture == "x86_64":
        answer = worker.ask(
            jobs.cpuid.read, list[list[int]] | None, "CPUID", linux_cpu.CPUID_LEAVES
        )
        cpuid = known_or(answer, None)
    cpu = linux_cpu.read_cpu(files, system.architecture, cpuid)
    cgroup = cgroups.read_cgroup(files, read)
    variables = system.variables
    job = variables.get("SLURM_JOB_ID", "")
    is_a_task = job.isdecimal() and "SLURMD_NODENAME" in variables
    if is_a_task and not schedulers.granted_memory_mib(variables):
        record = worker.ask(jobs.system.slurms_record, str, "Slurm's record of the job", job)
        variables = {**variables, **schedulers.memory_variables(known_or(record, ""))}
    share = replace(
        allocation.read_allocation(cpu, system.affinity, variables, files, cgroup),
        shared_memory_mib=system.shared_memory_bytes >> 20 if system.shared_memory_bytes else None,
        device_files=tuple(
            DeviceFile(*device) for device in system.devices.items() if not _is_verbs(device[0])
        ),
    )
    return cpu, linux.read_memory(files), linux.read_kernel(files), share


def _windows_or_mac(worker: Worker, system: _System) -> _Hardware:
    if system.platform == "darwin":
        cpu, memory, kernel = macos.read_mac(
            system.sysctl, system.architecture, system.is_translated
        )
    else:
        records = bytes.fromhex(system.processors)
        cpu = windows.read_cpu(records, system.architecture, system.is_translated)
        unknown = Unknown("behind --via, Windows' memory is not read")
        memory = Memory(unknown, unknown, unknown, unknown)
        kernel = Kernel(system.release, None)
    if not worker.target.via:
        from tfdoctor.collect.probes import portable

        memory = portable.read_memory()
        if system.platform == "win32":  # py-cpuinfo takes over a second.
            cpu = portable.with_model_and_flags(cpu, worker.limits.probe)
    return cpu, memory, kernel, allocation.read_allocation(cpu, system.affinity, system.variables)


def probe_gpus(worker: Worker, files: Files) -> tuple[Driver, tuple[Gpu, ...] | Unknown]:
    answer = _ask_driver(worker)
    module = linux.nvidia_module_version(files)
    if isinstance(answer, Unknown):
        return Driver(answer, answer, module), answer
    if answer.start_error is None:
        return Driver(answer.version, answer.highest_cuda, module), answer.gpus
    if answer.start_error not in _NO_DRIVER:
        unknown = Unknown(f"NVIDIA's driver does not start: {answer.start_error}")
        return Driver(unknown, unknown, module, answer.start_error), unknown
    no_driver = Driver(None, None, module, answer.start_error)
    if any(card.vendor == "NVIDIA" for card in linux.read_cards(files)):
        return no_driver, Unknown(f"there is an NVIDIA card, but {_NO_DRIVER[answer.start_error]}")
    return no_driver, ()


def _ask_driver(worker: Worker) -> DriverAnswer | Unknown:
    answer = worker.ask(jobs.nvml.describe, DriverAnswer, "NVIDIA's driver")
    if isinstance(answer, Unknown) or answer.start_error != "LibraryNotFound":
        return answer
    printed = worker.ask(jobs.nvml.run_nvidia_smi, str | None, "nvidia-smi")
    if not isinstance(printed, str):
        return printed or answer
    from tfdoctor.collect.probes.nvidia_smi import read_report  # Few machines need its XML parser.

    return read_report(printed)
