"""Finds CUDA's files as the loader and XLA would, and in usual places where they do not look."""

from __future__ import annotations

import glob
import os
import re
import shutil
import struct
import sys
from typing import Sequence

from . import binaries, installation
from .files import names_in, read_bytes

# The binary that opens CUDA's libraries. No other binary's search path counts.
_OPENER = "libtensorflow_framework.so.2"
_SYSTEM_FOLDERS = ("/lib/*-linux-gnu", "/usr/lib/*-linux-gnu", "/lib64", "/usr/lib64", "/usr/lib")
_LOADER_CACHE = "/etc/ld.so.cache"
# From glibc's dl-cache.h. Older files have a table of another form before this one.
_CACHE_MAGIC = b"glibc-ld.so.cache1.1"
_CACHE_HEADER, _CACHE_ENTRY = struct.Struct("=20xI24x"), struct.Struct("=8xI12x")
_LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"


def libraries(pattern: str) -> list[dict[str, object]]:
    """Those whose names match, in the order of the search."""
    wanted = re.compile(pattern, re.IGNORECASE)
    first, last = _searched_folders()
    searched = _paths_in(first) + cached_libraries(read_bytes(_LOADER_CACHE)) + _paths_in(last)
    found: dict[tuple[str, str], dict[str, object]] = {}
    for is_searched, paths in ((True, searched), (False, _paths_in(_usual_folders()))):
        for path in paths:
            folder, name = path.rpartition(os.sep)[::2]
            if wanted.fullmatch(name) and os.path.exists(path) and not binaries.is_32_bit(path):
                library = {"name": name, "folder": folder, "is_searched": is_searched}
                found.setdefault((name, os.path.realpath(path)), library)
    return list(found.values())


def _paths_in(folders: list[str]) -> list[str]:
    return [
        os.path.join(folder, name)
        for folder in folders
        for name in names_in(folder)
        if "cu" in name or "nv" in name
    ]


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

    def expanded(entry: str) -> str:
        return os.path.normpath(entry.replace("${ORIGIN}", origin).replace("$ORIGIN", origin))

    return [list(map(expanded, entries)) for entries in binaries.elf_search_paths(binary)]


def _variable(name: str) -> list[str]:
    entries = (entry.strip('"') for entry in os.environ.get(name, "").split(os.pathsep))
    return [os.path.normpath(entry) for entry in entries if entry]


def cached_libraries(cache: bytes) -> list[str]:
    """In the order of its entries, as `ldconfig -p` lists them. An image need not have ldconfig."""
    start = cache.find(_CACHE_MAGIC)
    if start < 0 or len(cache) < start + _CACHE_HEADER.size:
        return []
    table = cache[start:]
    (count,) = _CACHE_HEADER.unpack_from(table)
    end = _CACHE_HEADER.size + count * _CACHE_ENTRY.size
    if end > len(table):
        return []
    offsets = (offset for (offset,) in _CACHE_ENTRY.iter_unpack(table[_CACHE_HEADER.size : end]))
    return [os.fsdecode(table[offset : table.find(b"\0", offset)]) for offset in offsets]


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
    start = installation.tensorflow_folder() or ""
    found = []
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
