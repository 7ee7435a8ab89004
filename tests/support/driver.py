"""Builds the stand-in for NVIDIA's driver, and for CUDA's libraries."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest


def build_stand_in(folder):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    source, library = Path(__file__).with_name("driver_stand_in.c"), folder / "stand-in.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    return library


def install_as(stand_in, folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        shutil.copy(stand_in, folder / name)
    return folder


def library_path(*folders):
    """With what the tests' own Python may need."""
    entries = [*map(str, folders), *filter(None, [os.environ.get("LD_LIBRARY_PATH")])]
    return {"LD_LIBRARY_PATH": os.pathsep.join(entries)}


def install_driver(stand_in, folder):
    install_as(stand_in, folder, "libnvidia-ml.so.1", "libcuda.so.1")
    return {**library_path(folder), "CUDA_VISIBLE_DEVICES": None}


def without_nvml(folder):
    """Variables under which NVML does not load, since the loader stops at an empty file."""
    (folder / "libnvidia-ml.so.1").touch()
    return library_path(folder)
