"""This machine through psutil and py-cpuinfo, for what Windows and macOS do not tell the worker."""

import importlib.util
import sys
from pathlib import Path

import archspec.cpu
import msgspec
import psutil
from msgspec.structs import replace

from tfdoctor.collect.target.child import Child
from tfdoctor.model.facts import Unknown
from tfdoctor.model.machine import Cpu, Memory

# py-cpuinfo's names that are not Linux's.
_RENAMED = {"avx512vnni": "avx512_vnni", "sha": "sha_ni"}


class _CpuInfo(msgspec.Struct):
    brand_raw: str = ""
    flags: tuple[str, ...] = ()


def with_model_and_flags(cpu: Cpu, limit: float) -> Cpu:
    info = _ask_cpuinfo(limit)
    if not info.brand_raw or not info.flags:
        return cpu
    flags = {_RENAMED.get(flag, flag) for flag in info.flags}
    name = str(archspec.cpu.host().name)  # It needs flags that py-cpuinfo does not list.
    return replace(cpu, model=info.brand_raw, flags=tuple(sorted(flags)), microarchitecture=name)


def read_memory() -> Memory:
    memory = psutil.virtual_memory()
    sizes: list[int | Unknown]
    try:
        sizes = [size >> 20 for size in psutil.swap_memory()[:2]]
    except (OSError, RuntimeError):  # Windows with its performance counters switched off.
        sizes = [Unknown("the system does not tell its swap")] * 2
    return Memory(memory.total >> 20, memory.available >> 20, *sizes)


def _ask_cpuinfo(limit: float) -> _CpuInfo:
    """As a program: get_cpu_info() starts the same one, but with no time limit."""
    package = importlib.util.find_spec("cpuinfo")
    if package is None or package.origin is None:
        return _CpuInfo()
    script = Path(package.origin).with_name("cpuinfo.py")
    child = Child([sys.executable, "-I", str(script), "--json"])
    try:
        child.wait(limit)
    finally:
        child.end(idle=child.exit_status() is not None)
    answers = [line for line in child.output.text().splitlines() if line.startswith("{")]
    try:
        return msgspec.json.decode("".join(answers), type=_CpuInfo)
    except ValueError:
        return _CpuInfo()
