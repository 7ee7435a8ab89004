"""The probes of the hardware, on this machine and on stand-ins for its tools."""

import subprocess

import psutil
import pytest

from tests.support.driver import SMI_REPORT, without_nvml
from tests.support.host import needs_x86
from tests.support.program import doctor
from tfdoctor.collect.probes import linux_cpu, portable, windows
from tfdoctor.collect.probes.machine import FILE_PATTERNS
from tfdoctor.in_target.worker import binaries, cpuid
from tfdoctor.in_target.worker.system import read_files
from tfdoctor.model.facts import Unknown


@needs_x86
def test_cpuid_psutil_and_py_cpuinfo_agree_with_proc():
    """The probes for Windows and macOS also work on Linux, where they can be checked."""
    files = read_files("/", FILE_PATTERNS)
    expected = linux_cpu.read_cpu(files)
    cpu = portable.with_model_and_flags(windows.read_cpu(b"", "AMD64", False), limit=60)
    assert ("avx" in cpu.flags) == ("avx" in expected.flags)
    assert cpu.microarchitecture == expected.microarchitecture
    assert portable.read_memory().total_mib == psutil.virtual_memory().total >> 20
    assert linux_cpu.read_cpu(files, None, cpuid.read(linux_cpu.CPUID_LEAVES)) == expected


def test_py_cpuinfo_has_a_time_limit():
    cpu = portable.with_model_and_flags(windows.read_cpu(b"", "AMD64", False), limit=0.001)
    assert isinstance(cpu.model, Unknown)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_nvidia_smi_is_asked_where_there_is_no_nvml(patient, tmp_path, encoding):
    (tmp_path / "report").write_text(SMI_REPORT, encoding, newline="\r\n")
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\nexec /bin/cat {tmp_path}/report\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    outcome = doctor(
        "snapshot", "--python", patient.python, PATH=tmp_path, **without_nvml(tmp_path)
    )
    (gpu,) = outcome.json["machine"]["gpus"]
    assert (gpu["name"], gpu["memory_mib"], gpu["ecc_errors"]) == ("Tesla T4", 15360, 2)
    assert (gpu["free_mib"], gpu["held_exclusively"]) == (
        {"unknown": "nvidia-smi gives no free memory"},
        True,
    )


@pytest.mark.parametrize(
    ("script", "why"), [("exec /bin/sleep 600", "no answer"), ("echo Fehler", "Fehler")]
)
def test_an_nvidia_smi_that_hangs_or_babbles_is_unknown(patient, tmp_path, script, why):
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    arguments = ("snapshot", "--python", patient.python, "--timeout", 3)
    machine = doctor(*arguments, PATH=tmp_path, **without_nvml(tmp_path)).json["machine"]
    assert why in machine["gpus"]["unknown"]
    assert machine["cpu"]["logical"] == psutil.cpu_count()


@pytest.mark.parametrize(
    ("option", "which"), [("--disable-new-dtags", 0), ("--enable-new-dtags", 1)]
)
def test_a_librarys_search_path(stand_in, tmp_path, option, which):
    flags = f"-Wl,{option},-rpath,$ORIGIN/a:/b:$ORIGIN/a"
    command = ["cc", "-shared", flags, "-o", tmp_path / "a.so", "-x", "c", "/dev/null"]
    subprocess.run(command, check=True)
    paths = binaries.elf_search_paths(str(tmp_path / "a.so"))
    assert (paths[which], paths[1 - which]) == (["$ORIGIN/a", "/b"], [])
