"""How Horovod was built, read from its files: a mismatched one does not import."""

from __future__ import annotations

import glob
import json
import mmap
import os
import re
import shutil
import subprocess

from .files import read_text


def describe(folder: str) -> list[dict[str, object]]:
    package = os.path.join(folder, "horovod")
    if not os.path.isdir(package):
        return []  # An editable install, whose files are elsewhere.
    extensions = glob.glob(os.path.join(glob.escape(package), "tensorflow", "mpi_lib*.so"))
    data: bytes | mmap.mmap = b""
    if extensions and os.path.getsize(extensions[0]):
        with open(extensions[0], "rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    library = re.search(rb"libmpi(ch)?\.so\.\d+", data)
    built_with = json.loads(read_text(os.path.join(package, "metadata.json")) or "{}")
    return [
        {
            "is_built": bool(extensions),
            "tensorflow": built_with.get("tensorflow"),
            "mpi_library": library[0].decode() if library else None,
            "has_nccl": data.find(b"ncclAllReduce") >= 0,
            "mpirun": _mpirun(),
        }
    ]


def _mpirun() -> str | None:
    if shutil.which("mpirun") is None:
        return None
    done = subprocess.run(["mpirun", "--version"], capture_output=True, errors="replace")
    return done.stdout.strip().partition("\n")[0][:200]
