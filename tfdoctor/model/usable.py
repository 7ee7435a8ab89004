"""What a job may use: its CPUs, its threads and its memory."""

from tfdoctor.model.facts import NotKnown, known, known_or
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.threads import TENSORFLOW_POOLS, thread_count


def usable_cpus(snapshot: Snapshot) -> int:
    try:
        return snapshot.allocation.cpus_per_rank()
    except NotKnown:
        return known_or(snapshot.allocation.cpus, 1)


def usable_cores(snapshot: Snapshot) -> int:
    return max(1, usable_cpus(snapshot) // snapshot.machine.cpu.threads_per_core)


def usable_memory_mib(snapshot: Snapshot, of_machine: int) -> int:
    """That much of the machine's memory, or the job's limit where that is known to be lower."""
    allocation = snapshot.allocation
    granted = allocation.job.memory_mib if allocation.job else None
    limits = known_or(allocation.memory_mib, None), granted
    return min([of_machine, *filter(None, limits)])


def default_threads(snapshot: Snapshot) -> int:
    """TensorFlow counts its affinity and no quota; on Windows, one processor group."""
    groups = snapshot.machine.cpu.processor_groups
    return groups[0] if groups else known(snapshot.allocation.affinity)


def default_pools(snapshot: Snapshot) -> tuple[int, int]:
    """The intra-op and inter-op threads that the user gets."""
    try:
        default = default_threads(snapshot)
    except NotKnown:
        default = usable_cpus(snapshot)
    intra, inter = (snapshot.environment.variables.get(name, "") for name in TENSORFLOW_POOLS)
    return thread_count(intra) or default, thread_count(inter) or default


def switchable_onednn(snapshot: Snapshot) -> bool | None:
    """Whether oneDNN is on. None where that is not known, or it cannot be switched."""
    environment = snapshot.environment
    runtime = environment.live.runtime
    return runtime.uses_onednn if runtime and environment.os.family != "Darwin" else None
