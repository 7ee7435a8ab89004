"""The limits of a process's control groups, in either version."""

import glob
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from tfdoctor.collect.probes.text import Files, lacking, mounts, number, parse_cpu_list
from tfdoctor.model.facts import Unknown

_MEMBERSHIP, _CPUSET, _MOUNTS = "proc/self/cgroup", "proc/self/cpuset", "proc/mounts"
FILE_PATTERNS = (_MEMBERSHIP, _CPUSET, _MOUNTS)

_LIMIT_FILES = {
    "cpu": ("cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"),
    "cpuset": ("cpuset.cpus.effective", "cpuset.effective_cpus", "cpuset.cpus"),
    "memory": ("memory.max", "memory.high", "memory.limit_in_bytes"),
    "pids": ("pids.max",),
}
_NO_LIMIT_FROM = 1 << 60  # Version 1 writes "none" as a number near 2**63.
_USUAL_MOUNT = "/sys/fs/cgroup"
_DEEPEST = 32


class Cgroup(NamedTuple):
    cpu_quota: float | Unknown | None = None
    memory_mib: int | Unknown | None = None
    processes: int | None = None
    cpuset: Sequence[int] = ()


def read_cgroup(files: Files, read: Callable[[Sequence[str]], Files]) -> Cgroup:
    """The tightest limit among the group and its ancestors counts."""
    folders = {controller: list(_folders(files, controller)) for controller in _LIMIT_FILES}
    found = read(
        [
            glob.escape(f"{folder}/{name}")
            for controller, names in _LIMIT_FILES.items()
            for folder in folders[controller]
            for name in names
        ]
    )

    def texts(controller: str) -> list[list[str]]:
        names = _LIMIT_FILES[controller]
        return [[found.get(f"{path}/{name}", "") for name in names] for path in folders[controller]]

    def tightest(controller: str) -> int | None:
        values = (number(text) for row in texts(controller) for text in row)
        return min((value for value in values if value and value < _NO_LIMIT_FROM), default=None)

    lists = (parse_cpu_list(text) for row in texts("cpuset") for text in row)
    cpuset = min(filter(None, lists), key=len, default=[])
    if why := _why_unknown(files, found):
        return Cgroup(why, why, tightest("pids"), cpuset)
    quotas = (_quota(*row) for row in texts("cpu"))
    memory = tightest("memory")
    return Cgroup(
        min(filter(None, quotas), default=None), memory and memory >> 20, tightest("pids"), cpuset
    )


def _why_unknown(files: Files, found: Files) -> Unknown | None:
    if _MEMBERSHIP not in files:
        return lacking(files, _MEMBERSHIP, "")
    is_in_a_group = any(not line.endswith(":/") for line in files[_MEMBERSHIP].split())
    if is_in_a_group and not found:
        return Unknown("the files of this process's cgroup cannot be read")
    for path, text in found.items():
        if "cpuset." not in path and not re.fullmatch(r"\s*(max|-1|[0-9]+)( [0-9]+)?\s*", text):
            return lacking(found, path, "holds no limit")
    return None


def _quota(version_2: str, quota: str, period: str) -> float | None:
    allowed, every, *_ = map(number, [*(version_2.split() or [quota, period]), ""])
    return allowed / every if allowed and every else None


def _folders(files: Files, controller: str) -> Iterator[str]:
    """From the root down. In a container, only the root may exist, and is the container's group."""
    rows = (line.split(":", 2) for line in files.get(_MEMBERSHIP, "").splitlines())
    paths = {name: row[2] for row in rows if len(row) == 3 for name in row[1].split(",")}
    mounted = mounts(files.get(_MOUNTS, "")) or [
        (_USUAL_MOUNT, "cgroup2", []),
        (f"{_USUAL_MOUNT}/{controller}", "cgroup", [controller]),
    ]
    for mount, kind, options in mounted:
        if kind == "cgroup2" or (kind in ("cgroup", "cpuset") and controller in (kind, *options)):
            otherwise = files.get(_CPUSET, "").strip() if controller == "cpuset" else ""
            path = paths.get("" if kind == "cgroup2" else controller, otherwise)
            parts = [part for part in path.split("/") if part not in ("", ".", "..")][:_DEEPEST]
            for depth in range(len(parts) + 1):
                yield "/".join([mount.strip("/"), *parts[:depth]])
