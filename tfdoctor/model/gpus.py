"""Graphics cards, and NVIDIA's driver."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal

from tfdoctor.base.wording import listing
from tfdoctor.model.facts import NOT_RECORDED, Natural, Record, Unknown, known_or


class Card(Record, frozen=True):
    """A card on the PCI bus, with or without a driver."""

    vendor: Literal["NVIDIA", "AMD"]
    address: str
    module: str | None  # The kernel module that has taken it.


class Load(Record, frozen=True):
    """One reading. An idle card lowers its clock and its link, and that means nothing."""

    utilization: Natural
    mhz: Natural
    max_mhz: Natural
    link_generation: Natural
    max_link_generation: Natural
    link_width: Natural
    max_link_width: Natural
    slowdowns: tuple[str, ...]  # "heat", "the power supply", "the hardware"


class Gpu(Record, frozen=True):
    """A card as NVIDIA's driver lists it, whether or not TensorFlow can use it."""

    index: Natural
    uuid: str | Unknown
    name: str | Unknown
    memory_mib: Natural | Unknown
    compute_capability: str | Unknown
    held_exclusively: bool | Unknown
    free_mib: Natural | Unknown = NOT_RECORDED
    is_prohibited: bool = False
    is_lost: bool = False  # It has fallen off the bus.
    # These are None on a card that lacks the feature, or has it switched off.
    mig_devices: Natural | Unknown | None = None
    ecc_errors: Natural | Unknown | None = None  # Uncorrected, since the driver was loaded.
    has_failed_memory: bool | Unknown | None = None
    load: Load | None = None


class Driver(Record, frozen=True):
    """NVIDIA's driver. None means that there is no such thing on this machine."""

    version: str | Unknown | None
    highest_cuda: str | Unknown | None
    kernel_module_version: str | Unknown | None
    start_error: str | None = None  # NVML's name for it, such as "LibRmVersionMismatch"


def selected_gpus(gpus: tuple[Gpu, ...], cuda_visible_devices: str | None) -> tuple[Gpu, ...]:
    """The cards that CUDA_VISIBLE_DEVICES leaves. Like CUDA, stop at the first bad entry."""
    if cuda_visible_devices is None or "MIG-" in cuda_visible_devices:
        return gpus  # A MIG name does not say which card it is on, so any may be in use.
    selected: list[Gpu] = []
    for entry in cuda_visible_devices.split(","):
        matches = [gpu for gpu in gpus if _is_named_by(gpu, entry.strip())]
        if not matches:
            break
        selected.append(matches[0])
    return tuple(selected)


def _is_named_by(gpu: Gpu, entry: str) -> bool:
    if entry.startswith("GPU-"):
        return isinstance(gpu.uuid, Unknown) or gpu.uuid.startswith(entry)
    return entry == str(gpu.index)


def cards(gpus: Iterable[Gpu]) -> str:
    names = Counter(map(_card, gpus))
    return listing(f"{number} x {name}" for name, number in names.items())


def _card(gpu: Gpu) -> str:
    name, memory = known_or(gpu.name, "NVIDIA GPU"), known_or(gpu.memory_mib, 0)
    return f"{name} ({memory / 1024:.0f} GiB)" if memory else name


class DriverAnswer(Record, frozen=True):
    """What NVML or nvidia-smi says."""

    start_error: str | None = None
    version: str | Unknown | None = None
    highest_cuda: str | Unknown | None = None
    gpus: tuple[Gpu, ...] | Unknown = ()
