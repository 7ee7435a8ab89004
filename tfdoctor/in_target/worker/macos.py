"""What macOS says of the machine, and of this process."""

from __future__ import annotations

import ctypes
import platform
import subprocess


def describe_machine() -> dict[str, object]:
    command = ["/usr/sbin/sysctl", "hw", "machdep.cpu", "kern.osrelease", "vm.swapusage"]
    text = subprocess.run(command, capture_output=True).stdout.decode(errors="replace")
    return {"architecture": platform.machine(), "sysctl": text, "is_translated": _is_translated()}


def _is_translated() -> bool:
    """Rosetta's answer is for one process, so no other program can be asked."""
    value, size = ctypes.c_int(0), ctypes.c_size_t(ctypes.sizeof(ctypes.c_int))
    failed = ctypes.CDLL(None).sysctlbyname(
        b"sysctl.proc_translated", ctypes.byref(value), ctypes.byref(size), None, ctypes.c_size_t(0)
    )
    return not failed and value.value == 1
