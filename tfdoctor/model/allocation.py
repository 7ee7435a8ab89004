"""The share of the machine that the target may use."""

from tfdoctor.model.facts import NOT_RECORDED, Count, Natural, Record, Unknown, known


class Job(Record, frozen=True):
    """What a scheduler's variables say. None: they do not say."""

    scheduler: str  # "Slurm", "PBS", "LSF"
    cpus: Natural | Unknown | None = None  # For this process.
    cpus_on_node: Natural | Unknown | None = None
    has_gpus: bool = False
    memory_mib: Natural | None = None  # On this node. It counts even where no cgroup enforces it.


class DeviceFile(Record, frozen=True):
    path: str
    is_usable: bool


class Allocation(Record, frozen=True):
    """A limit is None where there is none."""

    cpus: Count | Unknown  # The least of the affinity, the quota and the scheduler's grant.
    affinity: Count | Unknown = NOT_RECORDED
    node_cpus: Count | Unknown = NOT_RECORDED  # For all the ranks on this node together.
    cpu_quota: float | Unknown | None = None
    job: Job | None = None
    launcher: str | None = None  # "Open MPI", "MPICH", "Horovod", "srun"
    ranks_on_node: Count | Unknown = 1
    memory_mib: Natural | Unknown | None = None
    address_space_mib: Natural | Unknown | None = None
    processes: Natural | Unknown | None = None  # Threads count too.
    open_files: Natural | Unknown | None = None
    shared_memory_mib: Natural | Unknown | None = None
    device_files: tuple[DeviceFile, ...] = ()  # Those of GPUs.
    submit_command: str | None = None  # A scheduler's, where one is on PATH.

    def even_share(self) -> int:
        """The CPUs that each rank would get, if all were shared out."""
        return max(1, known(self.node_cpus) // known(self.ranks_on_node))

    def cpus_per_rank(self) -> int:
        cpus = known(self.cpus)
        return cpus if self.ranks_on_node == 1 else min(cpus, self.even_share())
