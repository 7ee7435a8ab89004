"""Memory, the kernel and the PCI bus, from Linux's /proc and /sys."""

import re
from typing import Literal

from tfdoctor.collect.probes.text import Files, first_values, lacking
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Card
from tfdoctor.model.machine import Kernel, Memory

_MEMINFO = "proc/meminfo"
_KERNEL_RELEASE = "proc/sys/kernel/osrelease"
_KERNEL_VERSION = "proc/version"
_NVIDIA_MODULE = "proc/driver/nvidia/version"
_PCI_DEVICES = "sys/bus/pci/devices"

FILE_PATTERNS = (
    _MEMINFO,
    _KERNEL_RELEASE,
    _KERNEL_VERSION,
    _NVIDIA_MODULE,
    *(f"{_PCI_DEVICES}/*/{name}" for name in ("vendor", "class", "uevent")),
)

_VENDORS: dict[str, Literal["NVIDIA", "AMD"]] = {"0x10de": "NVIDIA", "0x1002": "AMD"}
_DISPLAY_AND_ACCELERATOR_CLASSES = ("0x03", "0x12")


def read_memory(files: Files) -> Memory:
    fields = first_values(files.get(_MEMINFO, ""))

    def mib(name: str) -> int | Unknown:
        kib = re.fullmatch(r"([0-9]{1,18}) kB", fields.get(name.lower(), ""))
        return int(kib[1]) >> 10 if kib else lacking(files, _MEMINFO, f"has no {name}")

    swap, free = mib("SwapTotal"), mib("SwapFree")
    used = free if isinstance(free, Unknown) else swap if isinstance(swap, Unknown) else swap - free
    return Memory(mib("MemTotal"), mib("MemAvailable"), swap, used)


def read_kernel(files: Files) -> Kernel:
    in_version = "".join(files.get(_KERNEL_VERSION, "").split()[2:3])
    release = files.get(_KERNEL_RELEASE, "").strip() or in_version
    if not release:
        unknown = lacking(files, _KERNEL_RELEASE, "is empty")
        return Kernel(release=unknown, wsl=unknown)
    # WSL1 imitates "4.4.0-19041-Microsoft"; WSL2 runs "5.15.153.1-microsoft-standard-WSL2".
    if re.fullmatch(r"4\.4\.0-\d+-microsoft", release, re.IGNORECASE):
        return Kernel(release, wsl=1)
    return Kernel(release, wsl=2 if re.search("microsoft|wsl", release, re.IGNORECASE) else None)


def nvidia_module_version(files: Files) -> str | None:
    version = re.search(r"NVRM version:.*?\s(\d+\.\d+[.\d]*)\s", files.get(_NVIDIA_MODULE, ""))
    return version[1] if version else None


def shows_pci_bus(files: Files) -> bool:
    return any(path.startswith(_PCI_DEVICES) for path in files)


def read_cards(files: Files) -> tuple[Card, ...]:
    cards = []
    folders = [path.removesuffix("/vendor") for path in files if path.endswith("/vendor")]
    for folder in sorted(folders):
        vendor = _VENDORS.get(files[f"{folder}/vendor"].strip())
        if vendor and files.get(f"{folder}/class", "").startswith(_DISPLAY_AND_ACCELERATOR_CLASSES):
            module = re.search(r"^DRIVER=(\S+)", files.get(f"{folder}/uevent", ""), re.MULTILINE)
            cards.append(Card(vendor, folder.rpartition("/")[2], module[1] if module else None))
    return tuple(cards)
