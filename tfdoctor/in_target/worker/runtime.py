"""What runs inside the process once TensorFlow is imported: thread pools and oneDNN."""

from __future__ import annotations

import ctypes
import os
import re
import sys
from typing import Any

from . import system

# By kind: how its file's name starts, and the functions that may tell its number of threads.
_POOLS = {
    "GNU OpenMP": (r"libgomp", ["omp_get_max_threads"]),
    "Intel OpenMP": (r"libiomp5", ["omp_get_max_threads"]),
    "LLVM OpenMP": (r"libomp[-.\d]", ["omp_get_max_threads"]),
    "OpenBLAS": (
        r"lib(scipy_)?openblas",
        [f"{lead}openblas_get_num_threads{end}" for lead in ("", "scipy_") for end in ("", "64_")],
    ),
    "MKL": (r"(lib)?mkl_rt", []),
}
_STARTS_WHEN_ASKED = ("Intel OpenMP", "LLVM OpenMP")  # And a second one then ends the process.


def describe() -> dict[str, object]:
    paths = _loaded_libraries()
    port = sys.modules.get("tensorflow.python.util._pywrap_util_port")
    ours = [path for path in paths if "libtensorflow_cc" in path]
    keras = sys.modules.get("keras.src.backend.config")
    return {
        "keras_backend": keras.backend() if keras else None,
        "pools": [
            {
                "kind": kind,
                "path": path,
                "threads": None if kind in _STARTS_WHEN_ASKED else _ask(path, functions),
            }
            for path in paths
            for kind, (start, functions) in _POOLS.items()
            if re.match(start, os.path.basename(path).lower())
        ],
        "affinity": system.usable_cpus(),
        "uses_onednn": bool(port.IsMklEnabled()) if port else None,
        "instructions": _ask(ours[0], ["dnnl_get_effective_cpu_isa"]) if ours else None,
    }


def _loaded_libraries() -> list[str]:
    if sys.platform == "win32":
        from . import windows

        return windows.loaded_libraries()
    if sys.platform == "darwin":
        loader: Any = ctypes.CDLL(None)
        loader._dyld_get_image_name.restype = ctypes.c_char_p
        names = map(loader._dyld_get_image_name, range(loader._dyld_image_count()))
        return [os.fsdecode(name) for name in names if name]
    with open("/proc/self/maps", errors="replace") as maps:
        return list(dict.fromkeys(line[line.find("/") :].strip() for line in maps if "/" in line))


def _ask(path: str, functions: list[str]) -> int | None:
    for name in functions:
        try:
            return int(getattr(ctypes.CDLL(path), name)())
        except (OSError, AttributeError):
            continue
    return None
