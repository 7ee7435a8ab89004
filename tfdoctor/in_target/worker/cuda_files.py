"""Finds CUDA's files as the loader and XLA would, and in usual places where they do not look."""

from __future__ import annotations

import glob
import os
import re
import shutil
import sys
from typing import Sequence

from . import binaries, installation

# The binary that opens CUDA's libraries. No other binary's search path counts.
_OPENER = "libtensorflow_framework.so.2"
_SYSTEM_FOLDERS = ("/lib/*-linux-gnu", "/usr/lib/*-linux-gnu", "/lib64", "/usr/lib64", "/usr/lib")
_LOADER_CACHE = "/etc/ld.so.cache"
_LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"


def libraries(pattern: str) -> list[dict[str, object]]:
    """Those whose names match, in the order of the search."""
    wanted = re.compile(pattern, re.IGNORECASE)

    def inside(folders: list[str]) -> list[str]:
        return [os.path.join(one, name) for one in folders for name in _names_in(one)]

    first, last = _searched_folders()
    searched = inside(first) + _cached_libraries() + inside(last)
    found: dict[tuple[str, str], dict[str, object]] = {}
    for is_searched, paths in ((True, searched), (False, inside(_usual_folders()))):
        for path in paths:
            folder, name = path.rpartition(os.sep)[::2]
            if wanted.fullmatch(name) and os.path.exists(path) and not binaries.is_32_bit(path):
                library = {"name": name, "folder": folder, "is_searched": is_searched}
                found.setdefault((name, os.path.realpath(path)), library)
    return list(found.values())


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if "cu" in name or "nv" in name)
    except OSError:
        return []


def _searched_folders() -> tuple[list[str], list[str]]:
    """Those before the loader's cache, and those after it."""
    if sys.platform == "win32":
        system = os.path.join(os.environ.get("SYSTEMROOT", ""), "System32")
        return [os.path.dirname(sys.executable), system, *_variable("PATH")], []
    rpath, runpath = _search_paths(os.path.join(installation.tensorflow_folder() or "", _OPENER))
    before = [] if runpath else rpath + _search_paths(os.path.realpath(sys.executable))[0]
    system = [path for pattern in _SYSTEM_FOLDERS for path in glob.glob(pattern)]
    return [*before, *_variable("LD_LIBRARY_PATH"), *runpath], system


def _search_paths(binary: str) -> list[list[str]]:
    origin = os.path.dirname(binary)
    return [
        [
            os.path.normpath(one.replace("${ORIGIN}", origin).replace("$ORIGIN", origin))
            for one in entries
        ]
        for entries in binaries.elf_search_paths(binary)
    ]


def _variable(name: str) -> list[str]:
    entries = (entry.strip('"') for entry in os.environ.get(name, "").split(os.pathsep))
    return [os.path.normpath(entry) for entry in entries if entry]


def _cached_libraries() -> list[str]:
    """The cache holds its paths as C strings, so `ldconfig` need not be in the image."""
    try:
        with open(_LOADER_CACHE, "rb") as cache:
            strings = cache.read().split(b"\0")
    except OSError:
        return []
    return [os.fsdecode(path) for path in strings if path.startswith(b"/") and b".so" in path]


def _usual_folders() -> list[str]:
    prefix = glob.escape(sys.prefix)
    if sys.platform == "win32":
        toolkits = r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\*\bin"
        patterns = [prefix + r"\Library\bin", _beside_tensorflow(r"nvidia\*\bin"), toolkits]
    else:
        patterns = [_beside_tensorflow("nvidia/*/lib"), f"{prefix}/lib", "/usr/lib/wsl/lib"]
        patterns += ["/usr/local/cuda*/lib64", "/usr/local/cuda*/compat", "/opt/cuda/lib64"]
    return [path for pattern in patterns for path in sorted(glob.glob(pattern))]


def _beside_tensorflow(pattern: str) -> str:
    folder = installation.tensorflow_folder()
    return os.path.join(glob.escape(os.path.dirname(folder)), pattern) if folder else ""


def xla_tools(roots: list[str], others: Sequence[str]) -> list[dict[str, object]]:
    """XLA searches `roots` and not `others`. A relative one starts at TensorFlow's folder."""
    start, found = installation.tensorflow_folder() or "", []
    on_path = shutil.which("ptxas")
    if on_path:
        found.append(("ptxas", os.path.dirname(os.path.dirname(on_path)), True))
    if os.path.exists(os.path.basename(_LIBDEVICE)):
        found.append(("libdevice", ".", True))
    for root in (*roots, *others):
        folder = os.path.normpath(os.path.join(start, root))
        if shutil.which("ptxas", path=os.path.join(folder, "bin")):
            found.append(("ptxas", folder, root in roots))
        if os.path.exists(os.path.join(folder, _LIBDEVICE)):
            found.append(("libdevice", folder, root in roots))
    return [{"name": name, "root": root, "is_searched": searched} for name, root, searched in found]
