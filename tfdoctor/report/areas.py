"""One line for each area of a snapshot: what was found, and what state that alone shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tfdoctor.base.wording import count, gibibytes, listing
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import NotKnown, Unknown, known, known_or
from tfdoctor.model.gpus import cards
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.screen import Screen

Status = Literal["error", "warning", "unknown", "info", "ok"]

_SHOWN_PACKAGES = {"keras": "Keras", "tensorflow-probability": "TFP"}
# The widest first. Every other flag is in the snapshot.
_VECTOR_SETS = {
    "amx_tile": "AMX",
    "avx512f": "AVX-512",
    "avx2": "AVX2",
    "avx": "AVX",
    "sse4_2": "SSE4.2",
    "sve2": "SVE2",
    "sve": "SVE",
    "asimd": "NEON",
}


class Summary(NamedTuple):
    status: Status
    text: str


@dataclass(frozen=True)
class Area:
    name: str
    rule_areas: tuple[str, ...]  # Their findings also count towards this line's status.
    _describe: Callable[[Snapshot], Summary]

    def summary(self, snapshot: Snapshot) -> Summary:
        try:
            return self._describe(snapshot)
        except NotKnown as unknown:
            return Summary("unknown", unknown.why)


def _platform(snapshot: Snapshot) -> Summary:
    environment, machine = snapshot.environment, snapshot.machine
    allocation, system = snapshot.allocation, environment.os
    wsl = known_or(machine.kernel.wsl, None)
    total, limit = known_or(machine.memory.total_mib, 0), known_or(allocation.memory_mib, None)
    memory = gibibytes(total) if total else ""
    if limit and limit < 0.95 * total:
        memory = f"{gibibytes(limit)} of {memory}"
    ranks = known_or(allocation.ranks_on_node, 1)
    parts = [
        known_or(system.name, system.family) + (f" on WSL{wsl}" if wsl else ""),
        f"in {system.container}" if system.container else "",
        known_or(machine.cpu.architecture, ""),
        f"{memory} of memory" if memory else "",
        f"{allocation.job.scheduler} job" if allocation.job else "",
        f"{ranks} ranks on this node" if ranks > 1 else "",
    ]
    return Summary("ok", ", ".join(filter(None, parts)))


def _tensorflow(snapshot: Snapshot) -> Summary:
    environment, live = snapshot.environment, snapshot.environment.live
    if environment.interpreter is None:
        return Summary("unknown", "not captured")
    if environment.tensorflow.location is None:
        return Summary("error", "not installed")
    attempt = live.tensorflow
    status: Status
    if isinstance(attempt, Unknown):
        status, state = "unknown", "was not imported"
    elif attempt.failure is not None:
        late = attempt.failure.how == "timed-out"
        status, state = "error", "did not import in time" if late else "does not import"
    elif live.start_failure or (_was_tried(snapshot) and not live.working_devices):
        status, state = "error", "imports, but cannot compute"
    elif any(device.failed_ops and not device.is_gpu for device in live.working_devices):
        status, state = "error", "imports, but cannot train"
    else:
        status = "error" if live.failed_imports else "ok" if live.working_devices else "unknown"
        state = f"imports in {attempt.seconds:.1f} s"
    versions = environment.versions
    companions = ", ".join(
        f"{label} {versions[name]}" for name, label in _SHOWN_PACKAGES.items() if name in versions
    )
    text = f"{_tensorflow_version(environment)} {state}"
    return Summary(status, f"{text}; {companions}" if companions else text)


def _was_tried(snapshot: Snapshot) -> bool:
    return not isinstance(snapshot.environment.live.devices, Unknown)


def _tensorflow_version(environment: Environment) -> str:
    attempt = environment.live.tensorflow
    if not isinstance(attempt, Unknown) and attempt.version:
        return attempt.version
    package = environment.tensorflow_if_known
    return package.version if package else "(version unknown)"


def _cpu(snapshot: Snapshot) -> Summary:
    cpu = snapshot.machine.cpu
    sockets, physical = known_or(cpu.sockets, 1), known_or(cpu.physical, 0)
    cores = count(physical, "core")
    if cpu.efficiency_cores:
        cores += f" ({cpu.performance_cores} fast, {cpu.efficiency_cores} slow)"
    flags = known_or(cpu.flags, ())
    vectors = next((name for flag, name in _VECTOR_SETS.items() if flag in flags), "")
    runtime = snapshot.environment.live.runtime
    picked = runtime and runtime.instructions
    if picked == vectors:
        vectors += " in use"
    elif picked:
        vectors += f", {picked} in use"
    model = (f"{sockets} x " if sockets > 1 else "") + known_or(cpu.model, "unknown model")
    parts = [model, cores if physical else "", vectors]
    usable, logical = known_or(snapshot.allocation.cpus, 0), known_or(cpu.logical, 0)
    share = f"; may use {usable} of {count(logical, 'CPU')}" if usable and logical else ""
    status: Status = "unknown" if isinstance(cpu.model, Unknown) else "ok"
    return Summary(status, ", ".join(filter(None, parts)) + share)


def _gpu(snapshot: Snapshot) -> Summary:
    live = snapshot.environment.live
    listed = [device for device in known_or(live.devices, ()) if device.is_gpu]
    gpus = known_or(snapshot.machine.gpus, ()) if listed else known(snapshot.machine.gpus)
    build = snapshot.environment.tensorflow
    cuda = known_or(build.cuda, None)
    built_for = f"; built for CUDA {cuda}, cuDNN {known_or(build.cudnn, '?')}" if cuda else ""
    if not gpus and not listed:
        if snapshot.environment.os.family == "Darwin":
            return Summary("ok", "none in use" if _was_tried(snapshot) else "not tried")
        return Summary("ok", f"no NVIDIA GPU found{built_for}")
    # Without a card from NVIDIA's driver, TensorFlow may still have one from Apple or AMD.
    hardware = cards(gpus) or listing(device.description or device.name for device in listed)
    if driver := known_or(snapshot.machine.driver.version, None):
        hardware += f", driver {driver}"
    hardware += built_for
    if broken := [device.name for device in listed if device.failed_ops]:
        return Summary("error", f"{hardware}; an op fails on {listing(broken)}")
    if listed:
        return Summary("ok", f"{hardware}; an op ran on {listing(gpu.name for gpu in listed)}")
    selected = snapshot.selected_gpus()
    if not selected:
        return Summary("info", f"{hardware}; hidden from TensorFlow")
    if live.start_failure:
        return Summary("error", f"{hardware}; TensorFlow cannot start it")
    if not _was_tried(snapshot) or all(gpu.held_exclusively is True for gpu in selected):
        return Summary("unknown", f"{hardware}; not tried")
    return Summary("warning", f"{hardware}; TensorFlow does not use it")


def _threads(snapshot: Snapshot) -> Summary:
    variables = snapshot.environment.variables
    settings = [f"{name}={value}" for name, value in variables.items() if name.endswith("_THREADS")]
    if snapshot.environment.interpreter is None:
        return Summary("unknown", "not captured")
    cpus = count(snapshot.allocation.cpus_per_rank(), "CPU")
    return Summary("ok", f"{', '.join(settings) or 'default thread counts'}, with {cpus} to use")


def _storage(snapshot: Snapshot) -> Summary:
    roles_by_system: dict[str, list[str]] = {}
    for folder in known(snapshot.environment.storage):
        system = f"{folder.file_system or 'a disk'} with {gibibytes(folder.free_mib)} free"
        roles_by_system.setdefault(system, []).append(folder.role)
    parts = [f"{listing(roles)} on {system}" for system, roles in roles_by_system.items()]
    return Summary("ok", "; ".join(parts) if parts[1:] else "".join(roles_by_system))


PLATFORM = Area("Platform", ("platform", "allocation", "fabric"), _platform)
TENSORFLOW = Area(
    "TensorFlow", ("python", "packages", "import", "distributed", "module"), _tensorflow
)
CPU = Area("CPU", ("cpu",), _cpu)
GPU = Area("GPU", ("gpu",), _gpu)
THREADS = Area("Threads", ("threads",), _threads)
STORAGE = Area("Storage", ("storage",), _storage)


def areas_of(snapshot: Snapshot) -> list[Area]:
    """A captured machine and an older snapshot say nothing of storage."""
    has_storage = bool(snapshot.environment.storage)
    return [PLATFORM, TENSORFLOW, CPU, GPU, THREADS, *([STORAGE] if has_storage else [])]


def add_facts(screen: Screen, snapshot: Snapshot, areas: Sequence[Area], indent: int = 0) -> None:
    """The lines without a status, for screens that pass no judgement on them."""
    for area in areas:
        screen.labelled([(f"{'':{indent}}{area.name:<12}", "dim")], area.summary(snapshot).text)
