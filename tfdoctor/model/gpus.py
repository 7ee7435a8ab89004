"""Graphics cards, and NVIDIA's driver."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Literal

from tfdoctor.base.wording import listing
from tfdoctor.model.facts import (
    NOT_RECORDED,
    Natural,
    NotKnown,
    Record,
    Unknown,
    known,
    known_or,
    parse_version,
)


class Card(Record, frozen=True):
    """A card on the PCI bus, with or without a driver."""

    vendor: Literal["NVIDIA", "AMD"]
    address: str
    module: str | None  # The kernel module that has taken it.


class Load(Record, frozen=True):
    """One reading. An idle card lowers its clock and its link, and that means nothing.

    None: the driver does not tell.
    """

    utilization: Natural
    mhz: Natural | None
    max_mhz: Natural | None
    link_generation: Natural | None
    max_link_generation: Natural | None
    link_width: Natural | None
    max_link_width: Natural | None
    slowdowns: tuple[str, ...]  # "heat", "the power supply", "the hardware"


class MigSlice(Record, frozen=True):
    uuid: str | Unknown
    memory_mib: Natural | Unknown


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
    mig_slices: tuple[MigSlice, ...] | None = None  # None where they were not read.
    has_other_users: bool | None = None  # Among its processes. None where that cannot be seen.


class Driver(Record, frozen=True):
    """NVIDIA's driver. None means that there is no such thing on this machine."""

    version: str | Unknown | None
    highest_cuda: str | Unknown | None
    kernel_module_version: str | Unknown | None
    start_error: str | None = None  # NVML's name for it, such as "LibRmVersionMismatch"


def selected_gpus(gpus: tuple[Gpu, ...], variables: Mapping[str, str]) -> tuple[Gpu, ...]:
    """The cards that CUDA_VISIBLE_DEVICES leaves. Like CUDA, stop at the first bad entry."""
    selection = variables.get("CUDA_VISIBLE_DEVICES")
    if selection is None or "MIG-" in selection:
        return gpus  # A MIG name does not say which card it is on, so any may be in use.
    numbered = dict(enumerate(in_cudas_order(gpus, variables)))
    selected: list[Gpu] = []
    for entry in map(str.strip, selection.split(",")):
        matches: list[Gpu | None]
        if entry.startswith("GPU-"):
            matches = [gpu for gpu in gpus if known_or(gpu.uuid, entry).startswith(entry)]
        else:
            matches = [gpu for number, gpu in numbered.items() if entry == str(number)]
        if not matches:
            break
        if matches[0] is None:
            return gpus  # That number may mean any of them.
        selected.append(matches[0])
    return tuple(selected)


def in_cudas_order(gpus: tuple[Gpu, ...], variables: Mapping[str, str]) -> list[Gpu | None]:
    """The driver counts along the bus. CUDA puts its guess of the fastest card first.

    It promises nothing of the rest, so a place is None unless cards of one model are left for it.
    """
    if variables.get("CUDA_DEVICE_ORDER") == "PCI_BUS_ID" or _are_alike(gpus):
        return list(gpus)
    first = next((gpu for gpu in gpus if all(_is_no_slower(gpu, other) for other in gpus)), None)
    if first is None:
        return [None] * len(gpus)
    rest = [gpu for gpu in gpus if gpu is not first]
    return [first, *(gpu if _are_alike(rest) else None for gpu in rest)]


def _are_alike(gpus: Iterable[Gpu]) -> bool:
    return len({gpu.name for gpu in gpus if isinstance(gpu.name, str)}) <= 1


def _is_no_slower(gpu: Gpu, other: Gpu) -> bool:
    """Sure only of a card that is as new and as large as the other."""
    if gpu.name == other.name:
        return True
    try:
        ours, theirs = (parse_version(known(card.compute_capability)) for card in (gpu, other))
        return ours >= theirs and known(gpu.memory_mib) > known(other.memory_mib)
    except NotKnown:
        return False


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
