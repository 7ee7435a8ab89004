"""The parsers of what Linux, Windows and macOS say about the hardware."""

import struct
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.driver import without_nvml
from tests.support.host import needs_x86
from tests.support.program import doctor
from tfdoctor.collect.probes import linux, linux_cpu, macos, portable, windows
from tfdoctor.collect.probes.interpreter import on_windows_drives
from tfdoctor.collect.probes.machine import FILE_PATTERNS
from tfdoctor.collect.probes.nvidia_smi import read_report
from tfdoctor.collect.probes.text import parse_cpu_list
from tfdoctor.in_target.worker import binaries, cpuid
from tfdoctor.in_target.worker.system import read_files
from tfdoctor.model.facts import Unknown

CPUS = "sys/devices/system/cpu"


def test_two_sockets_with_smt_and_an_offline_cpu():
    files = {
        "proc/cpuinfo": "processor\t: 0\nmodel name\t: Xeon   Gold\nflags\t\t: fpu avx2 avx\n",
        f"{CPUS}/online": "0-2,4\n",
        "sys/devices/system/node/node0/cpumap": "03\n",
        "sys/devices/system/node/node2/cpumap": "14\n",
    }
    for cpu, (siblings, socket) in enumerate(
        [("03", 0), ("03", 0), ("04", 1), ("08", 2), ("10", 1)]
    ):
        files[f"{CPUS}/cpu{cpu}/topology/thread_siblings"] = siblings
        files[f"{CPUS}/cpu{cpu}/topology/physical_package_id"] = str(socket)
    cpu = linux_cpu.read_cpu(files, "x86_64")
    assert (cpu.model, cpu.flags) == ("Xeon Gold", ("avx", "avx2", "fpu"))
    assert (cpu.logical, cpu.physical, cpu.sockets, cpu.numa_nodes) == (4, 3, 2, 2)


@pytest.mark.parametrize(
    ("khz", "kinds"), [((5200, 5000, 3900), (2, 1)), ((5750, 5250, 5250), (None, None))]
)
def test_favoured_cores_are_not_a_second_kind(khz, kinds):
    files = {f"{CPUS}/online": "0-2"}
    for cpu, top in enumerate(khz):
        files[f"{CPUS}/cpu{cpu}/topology/thread_siblings"] = str(1 << cpu)
        files[f"{CPUS}/cpu{cpu}/cpufreq/cpuinfo_max_freq"] = f"{top}000\n"
    cpu = linux_cpu.read_cpu(files)
    assert (cpu.performance_cores, cpu.efficiency_cores) == kinds


def test_without_proc_and_sys_nothing_is_invented():
    cpu = linux_cpu.read_cpu({})
    facts = [cpu.model, cpu.logical, cpu.physical, cpu.sockets, cpu.numa_nodes, cpu.flags]
    facts += [cpu.architecture, linux.read_memory({}).total_mib, linux.read_kernel({}).wsl]
    assert all(isinstance(fact, Unknown) for fact in facts)


@pytest.mark.parametrize(
    ("cpuinfo", "emulator"),
    [
        ("vendor_id : VirtualApple", "Rosetta"),
        ("CPU implementer : 0x61", "QEMU on Arm"),
        ("", None),
    ],
)
def test_an_x86_container_on_a_mac(cpuinfo, emulator):
    assert linux_cpu.read_cpu({"proc/cpuinfo": cpuinfo}, "x86_64").emulator == emulator


@pytest.mark.parametrize(
    ("release", "wsl"),
    [
        ("4.4.0-19041-Microsoft", 1),
        ("5.15.153.1-microsoft-standard-WSL2", 2),
        ("4.19.104-microsoft-standard", 2),
        ("6.8.0-1021-azure", None),
    ],
)
def test_wsl(release, wsl):
    assert linux.read_kernel({"proc/sys/kernel/osrelease": release + "\n"}).wsl == wsl


def test_windows_drives_under_wsl():
    mounts = "C:\\134 /mnt/c 9p rw,aname=drvfs;path=C:\\ 0 0\n/dev/sdc /mnt/data ext4 rw 0 0\n"
    folders = ["/mnt/c/Users", "/mnt/cx", "/mnt/data", "/home"]
    assert on_windows_drives(mounts, folders) == ("/mnt/c/Users",)
    assert on_windows_drives("", folders) == ()


@pytest.mark.parametrize(
    "module", ["x86_64 Kernel Module  535.54.03", "Open Kernel Module for x86_64  535.54.03"]
)
def test_kernel_module_version(module):
    text = (
        f"NVRM version: NVIDIA UNIX {module}  Tue Jun  6 2023\nGCC version:  gcc version 11.3.0\n"
    )
    assert linux.nvidia_module_version({"proc/driver/nvidia/version": text}) == "535.54.03"


@pytest.mark.parametrize(
    ("vendor", "kind", "expected"),
    [
        ("0x10de", "0x030200", ["NVIDIA"]),
        ("0x1002", "0x120000", ["AMD"]),
        ("0x10de", "0x060400", []),
        ("0x1a03", "0x030000", []),
    ],
)
def test_a_card_on_the_bus(vendor, kind, expected):
    device = "sys/bus/pci/devices/0000:3b:00.0"
    files = {f"{device}/vendor": vendor + "\n", f"{device}/class": kind + "\n"}
    assert [card.vendor for card in linux.read_cards(files)] == expected


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9)), min_size=1, max_size=8))
def test_cpu_lists(runs):
    text = ",".join(f"{first}-{first + more}" if more else str(first) for first, more in runs)
    expected = [cpu for first, more in runs for cpu in range(first, first + more + 1)]
    assert parse_cpu_list(text + "\n") == expected


def junk(*words):
    return st.lists(
        st.sampled_from([*words, ":", " ", "\n", "7", "0", "²"]) | st.text(max_size=3)
    ).map("".join)


PATHS = st.sampled_from([pattern.replace("[0-9]*", "0") for pattern in FILE_PATTERNS])


@given(
    st.dictionaries(
        PATHS,
        junk("flags: lm", "MemTotal", "processor", "cpu: POWER", "CPU implementer", "-", " kB"),
    )
)
def test_junk_gives_a_plausible_value_or_unknown(files):
    cpu, memory = linux_cpu.read_cpu(files), linux.read_memory(files)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0
    assert isinstance(memory.total_mib, Unknown) or memory.total_mib >= 0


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


def windows_record(kind, body):
    return struct.pack("<II", kind, 8 + len(body)) + body


def windows_records(core_classes, packages, groups):
    cores = [windows_record(0, bytes([1, kind]).ljust(40, b"\0")) for kind in core_classes]
    sockets = [windows_record(kind, bytes(40)) for kind in (1, 3)] * packages
    sizes = b"".join(bytes([64, size]).ljust(48, b"\0") for size in groups)
    return b"".join([*cores, *sockets, windows_record(4, bytes(24) + sizes)])


def test_a_windows_server_with_three_groups_and_a_hybrid_laptop():
    cpu = windows.read_cpu(windows_records([0] * 96, 2, [64, 64, 64]), "AMD64", False)
    assert (cpu.logical, cpu.physical, cpu.sockets, cpu.processor_groups) == (192, 96, 2, (64,) * 3)
    cpu = windows.read_cpu(windows_records([1] * 6 + [0] * 8, 1, [20]), "AMD64", False)
    assert (cpu.logical, cpu.performance_cores, cpu.efficiency_cores) == (20, 6, 8)


@given(st.integers(0, 400), st.binary(max_size=60))
def test_damaged_windows_records(kept, more):
    cpu = windows.read_cpu(windows_records([0, 0], 1, [4])[:kept] + more, "AMD64", False)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0


INTEL_MAC = """hw.logicalcpu: 16
hw.physicalcpu: 8
hw.memsize: 34359738368
machdep.cpu.vendor: GenuineIntel
machdep.cpu.brand_string: Intel(R) Core(TM) i9-9880H CPU @ 2.30GHz
machdep.cpu.features: FPU SSE4.2 AVX1.0
machdep.cpu.leaf7_features: AVX2
vm.swapusage: total = 2048,00M  used = 1062,25M  free = 985,75M  (encrypted)
"""


def test_an_intel_mac_with_a_decimal_comma():
    cpu, memory, _ = macos.read_mac(INTEL_MAC, "x86_64", False)
    assert {"avx", "avx2", "sse4_2"} <= set(cpu.flags)
    assert (cpu.logical, cpu.efficiency_cores, cpu.emulator) == (16, None, None)
    assert (memory.total_mib, memory.swap_mib, memory.swap_used_mib) == (32768, 2048, 1062)


@given(junk("hw.logicalcpu", "machdep.cpu.brand_string: Apple M", "machdep.cpu.features"))
def test_junk_from_sysctl(text):
    cpu, _, _ = macos.read_mac(text, "x86_64", True)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0


SMI_REPORT = """<?xml version="1.0" ?><!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log><driver_version>550.54.15</driver_version><cuda_version>[N/A]</cuda_version><gpu>
<product_name>Tesla T4</product_name><compute_mode>Exclusive_Process</compute_mode>
<fb_memory_usage><total>15360 MiB</total><free>[N/A]</free></fb_memory_usage>
<ecc_errors><volatile><dram_correctable>9</dram_correctable><dram_uncorrectable>2</dram_uncorrectable>
</volatile></ecc_errors><processes><process_info><type>C</type></process_info></processes>
</gpu></nvidia_smi_log>"""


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


def test_nvidia_smi_names_a_mismatch():
    answer = read_report("Failed to initialize NVML: Driver/library version mismatch\n")
    assert answer.start_error == "LibRmVersionMismatch"


@given(st.integers(0, len(SMI_REPORT)), st.integers(0, 40), junk("N/A", "<gpu>", "&a;"))
def test_a_damaged_nvidia_smi_report(start, length, text):
    answer = read_report(SMI_REPORT[:start] + text + SMI_REPORT[start + length :])
    assert isinstance(answer, Unknown) or all(gpu.index >= 0 for gpu in answer.gpus)


@pytest.mark.parametrize(
    ("option", "which"), [("--disable-new-dtags", 0), ("--enable-new-dtags", 1)]
)
def test_a_librarys_search_path(stand_in, tmp_path, option, which):
    flags = f"-Wl,{option},-rpath,$ORIGIN/a:/b:$ORIGIN/a"
    command = ["cc", "-shared", flags, "-o", tmp_path / "a.so", "-x", "c", "/dev/null"]
    subprocess.run(command, check=True)
    paths = binaries.elf_search_paths(str(tmp_path / "a.so"))
    assert (paths[which], paths[1 - which]) == (["$ORIGIN/a", "/b"], [])


@given(st.integers(0, 1200), st.binary(min_size=1, max_size=16))
def test_damaged_binaries_are_read_without_a_crash(tmp_path_factory, start, damage):
    with open(sys.executable, "rb") as python:
        data = python.read(20_000)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data[:start] + damage + data[start + len(damage) :])
    rpath, runpath = binaries.elf_search_paths(str(path))
    assert all(
        isinstance(entry, str) for entry in (*rpath, *runpath, *binaries.pe_imports(str(path))[0])
    )
