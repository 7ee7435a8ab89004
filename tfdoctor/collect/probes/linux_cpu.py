"""The CPU, from Linux's /proc and /sys and from CPUID."""

import re
import struct
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase

from tfdoctor.collect.probes import microarchitecture
from tfdoctor.collect.probes.text import Files, first_values, lacking, number, parse_cpu_list
from tfdoctor.model.facts import Unknown
from tfdoctor.model.machine import Clock, Cpu

_CPUINFO = "proc/cpuinfo"
_ARCHITECTURE = "proc/sys/kernel/arch"
_CPUS = "sys/devices/system/cpu"
_NODES = "sys/devices/system/node/node[0-9]*/cpumap"
_EFFICIENCY_CPUS = "sys/devices/cpu_atom/cpus"
_SIBLINGS, _PACKAGE = "topology/thread_siblings", "topology/physical_package_id"
_CAPACITY, _TOP_CLOCK = "cpu_capacity", "cpufreq/cpuinfo_max_freq"
_STEPS = "cpufreq/scaling_available_frequencies"
_SCALING = ("scaling_driver", "scaling_governor", "cpuinfo_min_freq", "scaling_max_freq")

FILE_PATTERNS = (
    _CPUINFO,
    _ARCHITECTURE,
    _NODES,
    _EFFICIENCY_CPUS,
    f"{_CPUS}/online",
    *(f"{_CPUS}/cpu[0-9]*/{name}" for name in (_SIBLINGS, _PACKAGE, _CAPACITY, _TOP_CLOCK)),
    f"{_CPUS}/cpu[0-9]*/{_STEPS}",
    *(f"{_CPUS}/cpu[0-9]*/cpufreq/{name}" for name in _SCALING),
)
CPUID_LEAVES = (0, 1, 7, 0x4000_0000)

# Favoured cores of one kind differ by a few percent, and the two kinds by a quarter or more.
_EFFICIENCY_BELOW = 0.8


def read_cpu(
    files: Files, architecture: str | None = None, cpuid: Sequence[Sequence[int]] | None = None
) -> Cpu:
    """`architecture` and `cpuid` are the target's own, which under an emulator are not /proc's."""
    fields = first_values(files.get(_CPUINFO, ""))
    listed = (fields.get("flags") or fields.get("features") or "").split()
    flags = [flag for flag in listed if not cpuid or _cpuid_allows(flag, cpuid)]
    online = online_cpus(files)
    nodes = [path for path in files if fnmatchcase(path, _NODES)]
    family = _family(fields)
    slow = _efficiency_cpus(files, online)
    kinds = [_count(files, cpus, _SIBLINGS) for cpus in (sorted({*online} - {*slow}), slow)]
    performance, efficiency = (
        count if isinstance(count, int) and slow else None for count in kinds
    )
    no_model = lacking(files, _CPUINFO, "names no model")
    no_kind = lacking(files, _CPUINFO, "does not show the kind of CPU")
    has_flags = flags or family == "ppc64"  # POWER lists none.
    return Cpu(
        architecture=architecture or files.get(_ARCHITECTURE, "").strip() or family or no_kind,
        model=_model(fields) or no_model,
        logical=len(online) or lacking(files, f"{_CPUS}/online", "lists no CPU"),
        physical=_count(files, online, _SIBLINGS),
        sockets=_count(files, online, _PACKAGE),
        # A kernel built without NUMA has no node folder, and treats all memory as one.
        numa_nodes=len(nodes) or (1 if f"{_CPUS}/online" in files else Unknown("/sys is missing")),
        flags=tuple(sorted(flags)) if has_flags else lacking(files, _CPUINFO, "has no flags"),
        microarchitecture=_microarchitecture(family, fields, flags) or no_kind,
        performance_cores=performance,
        efficiency_cores=efficiency,
        clock=_clock(files, online),
        microcode=fields.get("microcode"),
        emulator=_emulator(architecture, fields, cpuid),
    )


def online_cpus(files: Files) -> list[int]:
    listed = re.findall(r"^processor\s*: ([0-9]{1,6})\s*$", files.get(_CPUINFO, ""), re.MULTILINE)
    return parse_cpu_list(files.get(f"{_CPUS}/online", "")) or [int(cpu) for cpu in listed]


def _of_cpu(files: Files, cpu: int, name: str) -> str:
    return files.get(f"{_CPUS}/cpu{cpu}/{name}", "").strip()


def _count(files: Files, cpus: list[int], name: str) -> int | Unknown:
    values = {_of_cpu(files, cpu, name) for cpu in cpus}
    if not values or values & {"", "-1"}:
        return Unknown(f"/sys does not give {name} for every CPU")
    return len(values)


def _efficiency_cpus(files: Files, online: list[int]) -> list[int]:
    if listed := set(parse_cpu_list(files.get(_EFFICIENCY_CPUS, ""))):
        return [cpu for cpu in online if cpu in listed]
    for name in (_CAPACITY, _TOP_CLOCK):
        speeds = {cpu: number(_of_cpu(files, cpu, name)) or 0 for cpu in online}
        bound = _EFFICIENCY_BELOW * max(speeds.values(), default=0)
        if slow := [cpu for cpu, speed in speeds.items() if 0 < speed < bound]:
            return slow
    return []


def _clock(files: Files, online: list[int]) -> Clock | None:
    tops = {cpu: number(_of_cpu(files, cpu, _TOP_CLOCK)) or 0 for cpu in online}
    cpu = max(tops, key=tops.__getitem__, default=0)
    driver, governor, *khz = (_of_cpu(files, cpu, f"cpufreq/{name}") for name in _SCALING)
    lowest, limit = (number(text) or 0 for text in khz)
    if not (tops.get(cpu) and lowest and limit):
        return None
    steps = [(number(step) or 0) // 1000 for step in _of_cpu(files, cpu, _STEPS).split()]
    base = max(steps, default=None)
    return Clock(driver, governor, lowest // 1000, tops[cpu] // 1000, limit // 1000, base)


def _family(fields: Mapping[str, str]) -> str | None:
    if "cpu implementer" in fields:
        return "aarch64"
    if fields.get("cpu", "").startswith("POWER"):
        return "ppc64"
    return "x86_64" if "lm" in fields.get("flags", "").split() else None


def _microarchitecture(
    family: str | None, fields: Mapping[str, str], flags: list[str]
) -> str | None:
    if family == "ppc64":
        return microarchitecture.from_model(fields["cpu"])
    if family == "aarch64":
        vendor = microarchitecture.arm_vendor(fields["cpu implementer"])
        return microarchitecture.from_features(family, vendor, flags, fields.get("cpu part", ""))
    return family and microarchitecture.from_features(family, fields.get("vendor_id", ""), flags)


def _model(fields: Mapping[str, str]) -> str | None:
    if name := fields.get("model name") or fields.get("cpu"):
        return " ".join(name.split())
    if "cpu part" in fields:
        vendor = microarchitecture.arm_vendor(fields.get("cpu implementer", "Arm"))
        return f"{vendor} CPU, part {fields['cpu part']}"
    return None


def _cpuid_allows(flag: str, cpuid: Sequence[Sequence[int]]) -> bool:
    (highest_leaf, *_), (_, _, basic, _), (_, extended, _, _), _ = cpuid
    has_avx = bool(basic >> 28 & basic >> 27 & 1)  # The CPU has it, and the kernel saves it.
    extended = extended if highest_leaf >= 7 else 0
    if flag.startswith(("avx512", "amx")):
        return has_avx and bool(extended >> 16 & 1)
    if flag in ("avx2", "avx_vnni"):
        return has_avx and bool(extended >> 5 & 1)
    return has_avx or flag not in ("avx", "fma", "f16c")


def _emulator(
    architecture: str | None, fields: Mapping[str, str], cpuid: Sequence[Sequence[int]] | None
) -> str | None:
    if fields.get("vendor_id") == "VirtualApple" or "VirtualApple" in fields.get("model name", ""):
        return "Rosetta"
    if architecture == "x86_64" and _family(fields) == "aarch64":
        return "QEMU on Arm"
    return "QEMU" if cpuid and struct.pack("<3I", *cpuid[3][1:]) == b"TCGTCGTCGTCG" else None
