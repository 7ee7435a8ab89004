"""A Mac, from what `sysctl` prints."""

import re

from tfdoctor.collect.probes import microarchitecture
from tfdoctor.collect.probes.text import first_values, number
from tfdoctor.model.facts import Unknown
from tfdoctor.model.machine import Cpu, Kernel, Memory

_FEATURE_LISTS = ("features", "leaf7_features", "extfeatures")
_ARM_FLAGS = {"neon": "asimd", "arm.feat_bf16": "bf16", "arm.feat_sme": "sme"}


def read_mac(sysctl: str, architecture: str, is_translated: bool) -> tuple[Cpu, Memory, Kernel]:
    fields = first_values(sysctl)

    def lacking(key: str) -> Unknown:
        return Unknown(f"sysctl does not give {key}")

    def count(key: str) -> int | Unknown:
        return number(fields.get(key)) or lacking(key)

    model = fields.get("machdep.cpu.brand_string", "")
    words = " ".join(fields.get(f"machdep.cpu.{name}", "") for name in _FEATURE_LISTS)
    flags = microarchitecture.with_linux_names(words.lower().split())
    name = microarchitecture.from_model(model)
    if flags and name is None:
        vendor = fields.get("machdep.cpu.vendor", "")
        name = microarchitecture.from_features("x86_64", vendor, flags)
    flags |= {ours for key, ours in _ARM_FLAGS.items() if fields.get(f"hw.optional.{key}") == "1"}
    levels = [number(fields.get(f"hw.perflevel{level}.physicalcpu")) for level in (0, 1)]
    cpu = Cpu(
        architecture=architecture,
        model=model or lacking("the CPU's name"),
        logical=count("hw.logicalcpu"),
        physical=count("hw.physicalcpu"),
        sockets=count("hw.packages"),
        numa_nodes=1,  # macOS treats all memory as one.
        flags=tuple(sorted(flags)) or lacking("the CPU's features"),
        microarchitecture=name or lacking("the CPU's name"),
        performance_cores=levels[0] if all(levels) else None,
        efficiency_cores=levels[1] if all(levels) else None,
        emulator="Rosetta" if is_translated else None,
    )
    swap = re.search(r"total = (\d+)[.,]\d*M +used = (\d+)", fields.get("vm.swapusage", ""))
    total, used = map(int, swap.groups()) if swap else [lacking("vm.swapusage")] * 2
    size = count("hw.memsize")
    memory = Memory(
        size if isinstance(size, Unknown) else size >> 20, lacking("free memory"), total, used
    )
    return cpu, memory, Kernel(fields.get("kern.osrelease") or lacking("kern.osrelease"), None)
