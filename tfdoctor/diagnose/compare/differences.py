"""The facts in which snapshots differ."""

from collections.abc import Sequence

from tfdoctor.base.wording import gibibytes
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.gpus import cards
from tfdoctor.model.measurements import Difference
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.snapshot import Snapshot

CPUS, MEMORY_LIMIT = "CPUs that may be used", "memory limit"
HARDWARE = ("CPU", "instruction sets", "GPUs")
_NEAR_TENSORFLOW = ("keras", "numpy", "protobuf")
_SETS = ("avx", "avx2", "avx512f", "avx512_bf16", "amx_tile", "asimd", "sve", "sve2")


def importance(what: str) -> tuple[int, str]:
    """A key for sorting: the machine and variables as they come, TensorFlow, then the packages."""
    kind, _, name = what.partition(" ")
    if kind != "package":
        return 0, ""
    return 1 if name in TENSORFLOW_DISTRIBUTIONS else 2 if name in _NEAR_TENSORFLOW else 3, name


def differences(snapshots: Sequence[Snapshot]) -> tuple[Difference, ...]:
    """A fact that some run does not know is left out: it may well be the same."""
    tables = [facts_of(snapshot) for snapshot in snapshots]
    unlisted = {"package " for one in snapshots if isinstance(one.environment.packages, Unknown)}
    unlisted |= {"variable " for one in snapshots if one.environment.interpreter is None}
    found = []
    for what in sorted(dict.fromkeys(name for table in tables for name in table), key=importance):
        values = [table.get(what) for table in tables]
        if what.startswith(tuple(unlisted)) or any(isinstance(one, Unknown) for one in values):
            continue
        if len(set(values)) > 1:
            found.append(
                Difference(what, tuple(None if one is None else str(one) for one in values))
            )
    return tuple(found)


def facts_of(snapshot: Snapshot) -> dict[str, object]:
    machine, allocation, environment = snapshot.machine, snapshot.allocation, snapshot.environment
    cpu, python, unknown = machine.cpu, environment.interpreter, Unknown("")

    def size(mib: int | Unknown | None) -> object:
        return gibibytes(mib) if isinstance(mib, int) else mib

    flags, gpus = cpu.flags, machine.gpus
    libraries = (
        one for one in reversed(known_or(environment.cuda_libraries, ())) if one.is_searched
    )
    return {
        "CPU": cpu.model,
        "instruction sets": flags
        if isinstance(flags, Unknown)
        else " ".join(one for one in _SETS if one in flags),
        "logical CPUs": cpu.logical,
        "NUMA nodes": cpu.numa_nodes,
        "microcode": cpu.microcode,
        "governor": cpu.clock and cpu.clock.governor,
        "emulator": cpu.emulator,
        CPUS: allocation.cpus,
        "ranks on the node": allocation.ranks_on_node,
        "memory": size(machine.memory.total_mib),
        MEMORY_LIMIT: size(allocation.memory_mib),
        "GPUs": gpus if isinstance(gpus, Unknown) else cards(gpus) or None,
        "NVIDIA's driver": machine.driver.version,
        "system": environment.os.name,
        "kernel": machine.kernel.release,
        "container": environment.os.container,
        "Python": python.version if python else unknown,
        "interpreter": python.executable if python else unknown,
        **{f"variable {name}": value for name, value in environment.variables.items()},
        **{f"package {name}": version for name, version in environment.versions.items()},
        **{f"library {one.name}": one.folder for one in libraries if "cudnn_" not in one.name},
        **{f"file {one.path}": "present" for one in known_or(environment.stray_files, ())},
    }
