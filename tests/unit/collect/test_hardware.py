"""The parsers of what Linux, Windows and macOS say about the hardware."""

import pytest

from tests.support.probes import windows_records
from tfdoctor.collect.probes import linux, linux_cpu, macos, windows
from tfdoctor.collect.probes.interpreter import on_windows_drives
from tfdoctor.collect.probes.nvidia_smi import read_report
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


def test_a_windows_server_with_three_groups_and_a_hybrid_laptop():
    cpu = windows.read_cpu(windows_records([0] * 96, 2, [64, 64, 64]), "AMD64", False)
    assert (cpu.logical, cpu.physical, cpu.sockets, cpu.processor_groups) == (192, 96, 2, (64,) * 3)
    cpu = windows.read_cpu(windows_records([1] * 6 + [0] * 8, 1, [20]), "AMD64", False)
    assert (cpu.logical, cpu.performance_cores, cpu.efficiency_cores) == (20, 6, 8)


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


def test_nvidia_smi_names_a_mismatch():
    answer = read_report("Failed to initialize NVML: Driver/library version mismatch\n")
    assert answer.start_error == "LibRmVersionMismatch"
