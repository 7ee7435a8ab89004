"""What Windows says of the machine. Its API's answers are the same in every language."""

from __future__ import annotations

import ctypes
import importlib
import os
import platform
import sys
import sysconfig
from typing import Any, Sequence

from . import binaries, installation

_ALL_RELATIONS = 0xFFFF
_ARM64 = 0xAA64
_LONGEST_PATH = 32_768
_FILE_SYSTEM_KEY = r"SYSTEM\CurrentControlSet\Control\FileSystem"
_WINDOWS_CTYPES: Any = ctypes


def describe_machine() -> dict[str, object]:
    kernel = _WINDOWS_CTYPES.WinDLL("kernel32")
    is_x86 = sysconfig.get_platform() == "win-amd64"
    return {
        "architecture": "AMD64" if is_x86 else platform.machine(),
        "release": platform.version(),
        "processors": _processors(kernel).hex(),
        "affinity": _affinity(kernel),
        "is_translated": is_x86 and _native_machine(kernel) == _ARM64,
    }


def _processors(kernel: Any) -> bytes:
    size = ctypes.c_uint32(0)
    kernel.GetLogicalProcessorInformationEx(_ALL_RELATIONS, None, ctypes.byref(size))
    records = ctypes.create_string_buffer(size.value)
    done = kernel.GetLogicalProcessorInformationEx(_ALL_RELATIONS, records, ctypes.byref(size))
    return records.raw if done else b""


def _affinity(kernel: Any) -> int | None:
    """None unless it is narrower than the process's group."""
    own, system = ctypes.c_size_t(0), ctypes.c_size_t(0)
    kernel.GetProcessAffinityMask(ctypes.c_void_p(-1), ctypes.byref(own), ctypes.byref(system))
    return bin(own.value).count("1") if own.value not in (0, system.value) else None


def _native_machine(kernel: Any) -> int:
    process, native = ctypes.c_ushort(0), ctypes.c_ushort(0)
    if hasattr(kernel, "IsWow64Process2"):
        kernel.IsWow64Process2(ctypes.c_void_p(-1), ctypes.byref(process), ctypes.byref(native))
    return native.value


def describe(binary: str, also: Sequence[str]) -> list[dict[str, object]]:
    """The system's DLLs that TensorFlow's `binary` imports, and those in `also`."""
    if sys.platform != "win32":
        return []
    folder = installation.tensorflow_folder()
    names, toolset = _system_imports(os.path.join(folder, binary)) if folder else ([], None)
    return [
        {
            "build": sys.getwindowsversion().build,
            "has_long_paths": _has_long_paths(),
            "toolset": toolset,
            "dlls": [
                _try_loading(name) for name in dict.fromkeys([*names, *also] if names else [])
            ],
        }
    ]


def _system_imports(path: str) -> tuple[list[str], str | None]:
    """Follows the DLLs that lie beside it."""
    pending = [path]
    seen = set()
    names = []
    toolset = None
    while pending:
        imports, linker = binaries.pe_imports(pending.pop())
        toolset = toolset or linker
        for name in (name.lower() for name in imports if name.lower() not in seen):
            seen.add(name)
            beside = os.path.join(os.path.dirname(path), name)
            if os.path.exists(beside):
                pending.append(beside)
            elif not name.startswith("api-ms-") and "tensorflow" not in name:
                names.append(name)
    return names, toolset


def _try_loading(name: str) -> dict[str, str | None]:
    try:
        handle = _WINDOWS_CTYPES.WinDLL(name)._handle
    except OSError:
        return {"name": name, "path": None}
    path = module_path(handle)
    is_runtime = name.startswith(("msvcp", "vcruntime"))
    return {
        "name": name,
        "path": path,
        "version": binaries.pe_version(path) if is_runtime else None,
    }


def module_path(handle: int) -> str:
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    kernel = _WINDOWS_CTYPES.WinDLL("kernel32")
    kernel.GetModuleFileNameW(ctypes.c_void_p(handle), path, _LONGEST_PATH)
    return path.value


def loaded_libraries() -> list[str]:
    handles, size = (ctypes.c_void_p * 4096)(), ctypes.c_uint32(0)
    _WINDOWS_CTYPES.WinDLL("kernel32").K32EnumProcessModules(
        ctypes.c_void_p(-1), handles, ctypes.sizeof(handles), ctypes.byref(size)
    )
    return [module_path(handle) for handle in handles if handle]


def _has_long_paths() -> bool:
    registry = importlib.import_module("winreg")
    try:
        with registry.OpenKey(registry.HKEY_LOCAL_MACHINE, _FILE_SYSTEM_KEY) as key:
            return bool(registry.QueryValueEx(key, "LongPathsEnabled")[0])
    except OSError:
        return False
