"""The machine on which the target runs, which behind --via need not be the doctor's."""

from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from tfdoctor.collect.probes import (
    allocation,
    cgroups,
    linux,
    linux_cpu,
    macos,
    schedulers,
    windows,
)
from tfdoctor.collect.probes.gpus import probe_gpus
from tfdoctor.collect.probes.text import Files
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.allocation import Allocation, DeviceFile
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.machine import Cpu, Kernel, Machine, Memory

ROOT = "/"
FILE_PATTERNS = tuple(
    pattern for part in (linux, linux_cpu, cgroups, allocation) for pattern in part.FILE_PATTERNS
)
_DEVICES = ("dev/nvidiactl", "dev/nvidia[0-9]*", "dev/nvidia-uvm", "dev/dxg", "dev/kfd")

_Hardware = tuple[Cpu, Memory, Kernel, Allocation]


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
        devices=_DEVICES,
        variables=schedulers.VARIABLES,
        programs=schedulers.SUBMIT_COMMANDS,
    )
    if isinstance(system, Unknown):
        files: Files = {}
        cpu = Cpu(system, system, system, system, system, system, system, system)
        memory = Memory(system, system, system, system)
        kernel = Kernel(system, system)
        share = Allocation(system, system, system)
    else:
        files = system.files
        read = _linux if system.platform not in ("win32", "darwin") else _windows_or_mac
        cpu, memory, kernel, share = read(worker, system)
        share = replace(share, submit_command=next(iter(system.programs), None))
    # Last, since a driver call is the likeliest to cost the worker its life.
    driver, gpus = probe_gpus(worker, files)
    return Machine(cpu, memory, gpus, driver, kernel, linux.read_cards(files)), share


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
    share = replace(
        allocation.read_allocation(cpu, system.affinity, system.variables, files, cgroup),
        shared_memory_mib=system.shared_memory_bytes >> 20 if system.shared_memory_bytes else None,
        device_files=tuple(DeviceFile(*device) for device in system.devices.items()),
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
