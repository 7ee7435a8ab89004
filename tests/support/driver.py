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


SMI_REPORT = """<?xml version="1.0" ?><!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log><driver_version>550.54.15</driver_version><cuda_version>[N/A]</cuda_version><gpu>
<product_name>Tesla T4</product_name><compute_mode>Exclusive_Process</compute_mode>
<fb_memory_usage><total>15360 MiB</total><free>[N/A]</free></fb_memory_usage>
<ecc_errors><volatile><dram_correctable>9</dram_correctable><dram_uncorrectable>2</dram_uncorrectable>
</volatile></ecc_errors><processes><process_info><type>C</type></process_info></processes>
</gpu></nvidia_smi_log>"""
