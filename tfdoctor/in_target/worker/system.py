"""The operating system's description of the machine, raw."""

from __future__ import annotations

import glob
import os
import shutil
import sys
import time
from typing import Sequence

from .files import read_text


def describe(
    root: str,
    patterns: Sequence[str],
    devices: Sequence[str],
    variables: Sequence[str],
    programs: Sequence[str],
) -> dict[str, object]:
    """On Linux, the files that match `patterns` and `devices`."""
    told: dict[str, object] = {
        "platform": sys.platform,
        "variables": {name: os.environ[name] for name in variables if name in os.environ},
        "programs": [name for name in programs if shutil.which(name)],
        "affinity": usable_cpus(),
    }
    if sys.platform == "win32":
        from . import windows

        return {**told, **windows.describe_machine()}
    if sys.platform == "darwin":
        from . import macos

        return {**told, **macos.describe_machine()}
    start = glob.escape(root)
    found = sorted(path for pattern in devices for path in glob.glob(os.path.join(start, pattern)))
    return {
        **told,
        "architecture": os.uname().machine,
        "files": read_files(root, patterns),
        "devices": {"/" + os.path.relpath(path, root): _is_usable(path) for path in found},
        "shared_memory_bytes": _size_of_file_system(os.path.join(root, "dev/shm")),
    }


def usable_cpus() -> int | None:
    """The size of the affinity mask, on systems where Python can read it."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None


def slurms_record(job: str) -> str:
    """Empty where Slurm cannot be asked, as in most containers."""
    import subprocess

    command = ["scontrol", "show", "job", job]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=5)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.decode(errors="replace")


def cpu_seconds() -> float:
    return round(time.process_time(), 2)


def can_load(library: str) -> bool:
    import ctypes

    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def read_files(root: str, patterns: Sequence[str]) -> dict[str, str]:
    """The text of each readable match, by its path below `root`."""
    files = {}
    for pattern in patterns:
        for path in glob.glob(os.path.join(glob.escape(root), pattern)):
            text = read_text(path) if root == "/" or _is_file_inside(path, root) else None
            if text is not None:
                files[os.path.relpath(path, root).replace(os.sep, "/")] = text
    return files


def _is_file_inside(path: str, root: str) -> bool:
    """A link in a captured tree may lead to this machine, and a pipe would never end."""
    start = os.path.join(os.path.realpath(root), "")
    return os.path.isfile(path) and os.path.realpath(path).startswith(start)


def _is_usable(path: str) -> bool:
    """Without opening it. The kernel applies a cgroup's device list here too."""
    return os.access(path, os.R_OK | os.W_OK)


def _size_of_file_system(path: str) -> int | None:
    if sys.platform == "win32" or not os.path.isdir(path):
        return None
    status = os.statvfs(path)
    return status.f_blocks * status.f_frsize
