"""The facts in which snapshots differ."""

from collections.abc import Sequence
from typing import NamedTuple

from tfdoctor.base.wording import gibibytes, value_or_none
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.gpus import cards
from tfdoctor.model.measurements import Difference
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.snapshot import Snapshot


class Fact(NamedTuple):
    """What a fact is called. Its kind is "package", "variable", "library", "file" or none."""

    name: str
    kind: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}" if self.kind else self.name


CPU, INSTRUCTION_SETS, GPUS = Fact("CPU"), Fact("instruction sets"), Fact("GPUs")
GOVERNOR, EMULATOR = Fact("governor"), Fact("emulator")
CPUS, RANKS = Fact("CPUs that may be used"), Fact("ranks on the node")
MEMORY, MEMORY_LIMIT = Fact("memory"), Fact("memory limit")
DRIVER, KERNEL, PYTHON = Fact("NVIDIA's driver"), Fact("kernel"), Fact("Python")
HARDWARE = (CPU, INSTRUCTION_SETS, GPUS)
_NEAR_TENSORFLOW = ("keras", "numpy", "protobuf")
_SETS = ("avx", "avx2", "avx512f", "avx512_bf16", "amx_tile", "asimd", "sve", "sve2")


def importance(fact: Fact) -> tuple[int, str]:
    """A key for sorting: the machine and variables as they come, TensorFlow, then the packages."""
    if fact.kind != "package":
        return 0, ""
    if fact.name in TENSORFLOW_DISTRIBUTIONS:
        return 1, fact.name
    return (2 if fact.name in _NEAR_TENSORFLOW else 3), fact.name


def differences(snapshots: Sequence[Snapshot]) -> dict[Fact, Difference]:
    """A fact that some run does not know is left out: it may well be the same."""
    tables = [facts_of(snapshot) for snapshot in snapshots]
    unlisted = set()
    for snapshot in snapshots:
        if isinstance(snapshot.environment.packages, Unknown):
            unlisted.add("package")
        if not isinstance(snapshot.environment.tensorflow.location, str):
            unlisted.add("library")  # They are only looked for on TensorFlow's behalf.
        if snapshot.environment.interpreter is None:
            unlisted.add("variable")
    found = {}
    for fact in sorted(dict.fromkeys(fact for table in tables for fact in table), key=importance):
        values = [table.get(fact) for table in tables]
        is_unknown = fact.kind in unlisted or any(isinstance(value, Unknown) for value in values)
        if not is_unknown and len(set(values)) > 1:
            texts = (None if value is None else str(value) for value in values)
            found[fact] = Difference(str(fact), tuple(texts))
    return found


def in_words(difference: Difference, name: str) -> str:
    before, after = map(value_or_none, difference.values)
    return f"{difference.what}: {before} in A, {after} in {name}."


def facts_of(snapshot: Snapshot) -> dict[Fact, object]:
    machine, allocation, environment = snapshot.machine, snapshot.allocation, snapshot.environment
    cpu, gpus = machine.cpu, machine.gpus
    python = environment.interpreter

    def size(mib: int | Unknown | None) -> object:
        return gibibytes(mib) if isinstance(mib, int) else mib

    flags = cpu.flags
    sets = flags if isinstance(flags, Unknown) else " ".join(filter(flags.__contains__, _SETS))
    files = reversed(known_or(environment.cuda_libraries, ()))
    libraries = (file for file in files if file.is_searched and "cudnn_" not in file.name)
    return {
        CPU: cpu.model,
        INSTRUCTION_SETS: sets,
        Fact("logical CPUs"): cpu.logical,
        Fact("NUMA nodes"): cpu.numa_nodes,
        Fact("microcode"): cpu.microcode,
        GOVERNOR: cpu.clock and cpu.clock.governor,
        EMULATOR: cpu.emulator,
        CPUS: allocation.cpus,
        RANKS: allocation.ranks_on_node,
        MEMORY: size(machine.memory.total_mib),
        MEMORY_LIMIT: size(allocation.memory_mib),
        GPUS: gpus if isinstance(gpus, Unknown) else cards(gpus) or None,
        DRIVER: machine.driver.version,
        Fact("system"): environment.os.name,
        KERNEL: machine.kernel.release,
        Fact("container"): environment.os.container,
        PYTHON: python.version if python else Unknown(""),
        Fact("interpreter"): python.executable if python else Unknown(""),
        **{Fact(name, "variable"): value for name, value in environment.variables.items()},
        **{Fact(name, "package"): version for name, version in environment.versions.items()},
        **{Fact(library.name, "library"): library.folder for library in libraries},
        **{Fact(stray.path, "file"): "present" for stray in known_or(environment.stray_files, ())},
    }
