"""Loads CUDA's libraries, as TensorFlow would, and asks them about themselves."""

from __future__ import annotations

import ctypes
import json
import os
import sys
from typing import Any

Answer = Any  # The fields of one `Library`.


def load(paths: list[str]) -> list[Answer]:
    """In a child, since a later `import tensorflow` here must find and start them by itself."""
    if sys.platform == "win32":
        return [_load(path) for path in paths]
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            for path in paths:
                os.write(writing, json.dumps(_load(path)).encode() + b"\n")
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as lines:
        answers = [json.loads(line) for line in lines]
    os.waitpid(child, 0)
    if len(answers) < len(paths):
        crashed = {"load_error": "loading it ends the process"}
        answers += [crashed, *load(paths[len(answers) + 1 :])]
    return answers


def _load(path: str) -> Answer:
    try:
        library = _open(path)
    except OSError as error:
        return {"load_error": str(error)}
    name = os.path.basename(path).lower()
    try:
        if "cudnn" in name:
            return _cudnn(library)
        return _driver(library, path) if name.startswith(("libcuda.", "nvcuda.")) else {}
    except AttributeError as error:
        return {"load_error": str(error)}


def _open(path: str) -> ctypes.CDLL:
    if sys.platform == "win32" and hasattr(os, "add_dll_directory"):
        return ctypes.CDLL(path, winmode=8)  # As TensorFlow does it, so that PATH counts.
    return ctypes.CDLL(path)


def _cudnn(library: ctypes.CDLL) -> Answer:
    parts = [ctypes.c_int(0) for _ in range(3)]
    for index, part in enumerate(parts):
        library.cudnnGetProperty(index, ctypes.byref(part))
    version = ".".join(str(part.value) for part in parts)
    cuda = cuda_version(library.cudnnGetCudartVersion())
    return {"version": version, "cuda": cuda} if parts[0].value else {}


def _driver(library: ctypes.CDLL, path: str) -> Answer:
    """cuInit makes no context, so a card in exclusive mode is not touched."""
    highest = ctypes.c_int(0)
    library.cuDriverGetVersion(ctypes.byref(highest))
    suffix = os.path.realpath(path).partition("libcuda.so.")[2]
    return {
        "version": suffix if suffix.count(".") and not suffix.startswith("1.") else None,
        "cuda": cuda_version(highest.value) if highest.value else None,
        "start_code": library.cuInit(0),
    }


def cuda_version(encoded: int) -> str:
    return f"{encoded // 1000}.{encoded % 1000 // 10}"
