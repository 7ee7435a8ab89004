"""Reads what `nvidia-smi -q -x` prints. Any field may be absent, "N/A" or a sentence."""

import re
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from tfdoctor.base.privacy import scrub
from tfdoctor.base.wording import quote
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import DriverAnswer, Gpu, Load, MigSlice

# By what nvidia-smi prints, NVML's name for it.
_COMPLAINTS = {
    "library version mismatch": "LibRmVersionMismatch",
    "communicate with the NVIDIA driver": "DriverNotLoaded",
    "find libnvidia-ml": "LibraryNotFound",
    "Insufficient Permissions": "NoPermission",
    "No devices were found": None,
}
_SLOWDOWNS = {
    "heat": "thermal_slowdown",
    "the power supply": "brake_slowdown",
    "the hardware": "hw_slowdown",
}
_LINK = "pci/pci_gpu_link_info"
_LOAD_FIELDS = (
    "utilization/gpu_util",
    "clocks/sm_clock",
    "max_clocks/sm_clock",
    f"{_LINK}/pcie_gen/current_link_gen",
    f"{_LINK}/pcie_gen/max_link_gen",
    f"{_LINK}/link_widths/current_link_width",
    f"{_LINK}/link_widths/max_link_width",
)


def read_report(printed: str) -> DriverAnswer | Unknown:
    # From the root element on, so that no declaration or entity is ever read.
    start, end = printed.find("<nvidia_smi_log"), printed.rfind("</nvidia_smi_log>")
    try:
        log = ElementTree.fromstring(printed[start:end] + "</nvidia_smi_log>")
    except (ElementTree.ParseError, ValueError):
        for words, error in _COMPLAINTS.items():
            if words in printed:
                return DriverAnswer(start_error=error)
        return Unknown(f"nvidia-smi printed no report: {quote(scrub(printed[:80])) or 'nothing'}")
    return DriverAnswer(
        version=_text(log, "driver_version", r"\d+(\.\d+)+"),
        highest_cuda=_text(log, "cuda_version", r"\d+\.\d+"),
        gpus=tuple(_gpu(index, card) for index, card in enumerate(log.findall("gpu"))),
    )


def _gpu(index: int, card: Element) -> Gpu:
    def says(path: str, word: str) -> bool:
        return any(word in (found.text or "") for found in card.findall(path))

    volatile = card.findall("ecc_errors/volatile/*")
    counters = [counter for counter in volatile if "uncorrectable" in counter.tag]
    counters += card.findall("ecc_errors/volatile/double_bit/total")
    errors = [count for count in map(_number, counters) if count is not None]
    is_held = says("compute_mode", "Exclusive") and says("processes/*/type", "C")
    slices = None
    if says("mig_mode/current_mig", "Enabled"):
        unnamed = Unknown("nvidia-smi's report does not name MIG devices")
        devices = card.findall("mig_devices/mig_device")
        slices = tuple(MigSlice(unnamed, _memory_mib(device, "total")) for device in devices)
    return Gpu(
        index=index,
        uuid=_text(card, "uuid", r"GPU-.*"),
        name=_text(card, "product_name", r"(?!\[?N/A|.*(Error|lost)).+"),
        memory_mib=_memory_mib(card, "total"),
        free_mib=_memory_mib(card, "free"),
        compute_capability=Unknown("nvidia-smi's report has no compute capability"),
        held_exclusively=is_held and not says("processes/*/process_name", "cuda-mps-server"),
        is_prohibited=says("compute_mode", "Prohibited"),
        is_lost=says("*", "GPU is lost"),
        mig_devices=None if slices is None else len(slices),
        mig_slices=slices,
        ecc_errors=sum(errors) if errors else None,
        has_failed_memory=says("remapped_rows/remapped_row_failure", "Yes"),
        load=_load(card),
    )


def _load(card: Element) -> Load | None:
    use, mhz, top, generation, best, width, widest = (
        _number(card.find(path)) for path in _LOAD_FIELDS
    )
    if use is None:
        return None
    active = [field.tag for field in card.findall("*/*") if (field.text or "").strip() == "Active"]
    slowdowns = (
        name for name, end in _SLOWDOWNS.items() if any(tag.endswith(end) for tag in active)
    )
    return Load(use, mhz, top, generation, best, width, widest, tuple(slowdowns))


def _memory_mib(device: Element, name: str) -> int | Unknown:
    size = _number(device.find(f"fb_memory_usage/{name}"))
    return Unknown(f"nvidia-smi gives no {name} memory") if size is None else size


def _text(parent: Element, path: str, pattern: str) -> str | Unknown:
    text = (parent.findtext(path) or "").strip()
    return text if re.fullmatch(pattern, text) else Unknown(f"nvidia-smi gives no {path}")


def _number(element: Element | None) -> int | None:
    text = (element.text or "").strip() if element is not None else ""
    found = re.fullmatch(r"([0-9]{1,18}) ?(MiB|MHz|%|x)?", text)
    return int(found[1]) if found else None
