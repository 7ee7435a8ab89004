"""Which cases a run times in the user's own settings, given the machine."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from tfdoctor.knowledge.workloads import WORKLOADS, Workload
from tfdoctor.model.facts import Unknown, known_or, parse_version
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.live import Device
from tfdoctor.model.measurements import MODES, PLAIN_SAMPLER, UNPLACED, Case
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.steps import XLA
from tfdoctor.model.usable import usable_cpus, usable_memory_mib
from tfdoctor.model.users_model import MODEL

Effort = Literal["quick", "usual", "full"]

_MANY_CPUS = 16
# All cases stay in memory together, and others may need some too.
_MEMORY_SHARE_OF_A_CASE = 1 / 8
_ASSUMED_MIB = 4096
_TENSORFLOW_MIB = 800
_BFLOAT16_FROM_CAPABILITY = 8


@dataclass(frozen=True)
class TimingPlan:
    cases: tuple[Case, ...]  # The smaller sizes first.
    left_out: tuple[Unchecked, ...]
    rounds: int  # Six is the fewest that give a 95% interval for a median.
    sample_seconds: float
    more_seconds: float  # For further rounds of the cases that are then in doubt.


def plan_run(snapshot: Snapshot, effort: Effort, only: Collection[str]) -> TimingPlan:
    cases: list[Case] = []
    left_out: list[Unchecked] = []
    for workload in (WORKLOADS[name] for name in WORKLOADS if name in only and name != MODEL):
        if obstacle := _obstacle(workload, snapshot):
            left_out.append(Unchecked(workload.name, obstacle))
            continue
        for case in sorted(set(_cases(workload, snapshot, effort)), key=_order):
            if workload.mib(case.size) <= _MEMORY_SHARE_OF_A_CASE * _memory_for(case, snapshot):
                cases.append(case)
            else:
                left_out.append(Unchecked(str(case), "there is too little memory for it"))
    sampling = {"quick": (6, 0.025, 9), "usual": (6, 0.05, 6), "full": (12, 0.15, 120)}[effort]
    return TimingPlan(tuple(cases), tuple(left_out), *sampling)


def free_mib(snapshot: Snapshot) -> int:
    """The memory that is left beside the TensorFlow that is running."""
    free = known_or(snapshot.machine.memory.available_mib, _ASSUMED_MIB)
    return max(0, usable_memory_mib(snapshot, free) - _TENSORFLOW_MIB)


def _order(case: Case) -> tuple[object, ...]:
    return (
        case.size,
        case.chains,
        case.dtype != "float32",
        case.dtype,
        case.device,
        MODES.index(case.mode),
        bool(case.variant),
    )


def _memory_for(case: Case, snapshot: Snapshot) -> int:
    """A GPU's case is made on the host, and copied."""
    has_cards = not case.device.startswith("CPU") and known_or(snapshot.machine.gpus, ())
    cards = snapshot.cards_behind(case.device) if has_cards else ()
    return min([free_mib(snapshot), *(known_or(card.free_mib, _ASSUMED_MIB) for card in cards)])


def _obstacle(workload: Workload, snapshot: Snapshot) -> str | None:
    live = snapshot.environment.live
    if isinstance(live.devices, Unknown):
        return live.devices.why
    if not live.working_devices:
        return "TensorFlow can compute on no device"
    if workload.name.startswith("nuts") and not live.imported("tensorflow_probability"):
        return "it needs a working TensorFlow Probability"
    return None


def _cases(workload: Workload, snapshot: Snapshot, effort: Effort) -> Iterator[Case]:
    live = snapshot.environment.live
    devices = live.working_devices
    is_plain = workload.is_mcmc and not live.imported("tensorflow_probability")
    for device in devices:
        if workload.kind == "python" and device is not devices[0]:
            continue
        if workload.name == "copy" and device is devices[0]:
            continue
        usual = Case(
            workload.name,
            workload.usual_size,
            device.name,
            "graph",
            "float32",
            variant=PLAIN_SAMPLER if is_plain else None,
        )
        for case in _on_device(usual, workload, device, snapshot, effort):
            yield case
            is_usual = case == replace(usual, mode=case.mode) and workload.kind == "model"
            if len(devices) > 1 and is_usual:
                yield replace(case, device=UNPLACED)


def _on_device(
    usual: Case, workload: Workload, device: Device, snapshot: Snapshot, effort: Effort
) -> Iterator[Case]:
    is_full = effort == "full"
    modes = MODES if is_full and workload.is_mcmc else workload.modes
    sweep = modes if is_full else workload.sweep_modes
    may_lack_xla = device.is_gpu and XLA not in device.further_ops  # As a plug-in's GPU does.
    if may_lack_xla and "graph" not in modes:
        modes = sweep = ("graph", *modes)
    yield from (replace(usual, mode=mode) for mode in modes)
    if effort == "quick":
        return
    sizes = workload.sizes
    if device.is_gpu or usable_cpus(snapshot) >= _MANY_CPUS:
        sizes += workload.large_sizes
    if is_full:
        sizes += workload.full_sizes
    yield from (replace(usual, size=size, mode=mode) for size in sizes for mode in sweep)
    if workload.name == "matmul":
        size = workload.large_sizes[0] if device.is_gpu else usual.size
        for dtype in other_types(device, snapshot):
            yield from (replace(usual, size=size, dtype=dtype, mode=mode) for mode in sweep)
    if workload.name == "hmc" or (workload.is_mcmc and is_full):
        counts = [16, 256] if is_full else [16]
        if snapshot.environment.live.gpu_works:
            counts = [16, 256, 4096]
        fastest = "graph" if may_lack_xla else modes[-1]
        yield from (replace(usual, mode=fastest, chains=chains) for chains in counts)
    if workload.kind == "python":
        yield replace(usual, mode="eager", variant="threads")


def other_types(device: Device, snapshot: Snapshot) -> list[str]:
    if not device.is_gpu:
        return ["float64", *snapshot.machine.cpu.short_floats]
    if snapshot.environment.os.family == "Darwin":
        return ["float16"]
    for gpu in known_or(snapshot.machine.gpus, ()):
        if parse_version(known_or(gpu.compute_capability, "0")).major >= _BFLOAT16_FROM_CAPABILITY:
            return ["float64", "float16", "bfloat16"]
    return ["float64", "float16"]
