"""Limits that a scheduler, a launcher, a container or the shell has set."""

from collections.abc import Iterator

from tfdoctor.base.wording import count, gibibytes
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.cpu import ended_by
from tfdoctor.diagnose.check.threads import OTHER_THREADS, POOLS, largest_pool, set_threads
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import find_in
from tfdoctor.model.facts import known
from tfdoctor.model.steps import Step
from tfdoctor.model.threads import thread_count
from tfdoctor.model.usable import default_threads

_LIMITS = "the process's limits"
_LEAST_MEMORY_MIB = 1024  # An import and one op take about 600 MiB.
_LEAST_OPEN_FILES = 256  # The default of macOS, which serves.
_SMALL_SHARED_MEMORY_MIB = 64  # Docker's default.
_LITTLE_FREE_SHARE = 0.05


def _failing(snapshot: Snapshot, rule_id: str, signature: str) -> list[Step]:
    return [
        step
        for step, failure in snapshot.environment.live.failures.items()
        if find_in(failure.story + failure.output, signatures_of(rule_id, signature))
    ]


@rule(
    "cpu.narrow-binding", Severity.WARNING, checks="the job's binding", traits=Trait.ABOUT_THE_JOB
)
def narrow_binding(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The launcher has bound this process to half of its share of the CPUs, or less.

    Open MPI gives each rank one core when there are one or two, and `srun` gives one unless it
    is told `--cpus-per-task`. TensorFlow sizes its thread pools by that.
    """
    allocation = snapshot.allocation
    if allocation.launcher not in ("Open MPI", "srun"):
        return
    affinity = known(allocation.affinity)
    share = allocation.even_share()
    fix = Remedy(f"Add `--bind-to none` to mpirun, and set TF_NUM_INTRAOP_THREADS={share}.")
    if allocation.launcher == "srun":
        asked = known(allocation.job.cpus) if allocation.job else None
        if asked is None or allocation.job is None or allocation.job.cpus_on_node is None:
            return
        share = min(share, asked)
        fix = Remedy(f"Add `--cpus-per-task={share}` to srun itself.")
    elif affinity > snapshot.machine.cpu.threads_per_core:
        return  # Bound to a socket or to several cores, which someone chose.
    if 2 * affinity <= share:
        cpus, ranks = known(allocation.node_cpus), known(allocation.ranks_on_node)
        yield Problem(
            title=f"{allocation.launcher} has bound this process to {affinity} of its {share} CPUs",
            evidence=[f"The node has {count(cpus, 'CPU')} for {count(ranks, 'rank')}."],
            culprits=["binding"],
            fix=fix,
        )


@rule("allocation.memory-limit", Severity.WARNING, checks=_LIMITS)
def memory_limit(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The job or the container may use under 1 GiB of memory, and TensorFlow alone takes most.

    It is an error once the kernel has killed the import.
    """
    limit = known(snapshot.allocation.memory_mib)
    job = snapshot.allocation.job
    if limit is not None and limit < _LEAST_MEMORY_MIB:
        option = "the job (Slurm: --mem)" if job else "the container (Docker: --memory)"
        yield Problem(
            title=f"This process may use only {limit} MiB of memory",
            evidence=["Its cgroup says so. Past that, the kernel kills it without a message."],
            culprits=["memory"],
            fix=Remedy(f"Ask for more for {option}."),
            accounts_for=ended_by("SIGKILL", snapshot),
        )


@rule("allocation.address-space", Severity.ERROR, checks=_LIMITS)
@usual_fix("Remove the limit, run it in a job, or ask an admin.", ["ulimit -v unlimited"])
def address_space(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`ulimit -v` caps the address space, and TensorFlow has run into it.

    Its libraries, its threads and CUDA reserve many times the memory that they use.
    """
    limit = known(snapshot.allocation.address_space_mib)
    if limit is not None and (steps := _failing(snapshot, address_space.id, "reservation-failed")):
        yield Problem(
            title=f"TensorFlow does not fit in an address space of {gibibytes(limit)}",
            evidence=["`ulimit -v` counts what is reserved, which is far more than what is used."],
            culprits=["RLIMIT_AS"],
            accounts_for=steps,
            tentative=True,
        )


@rule("allocation.process-limit", Severity.WARNING, checks=_LIMITS)
@usual_fix("Raise `ulimit -u`, or the container's limit on pids.")
def process_limit(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The limit on processes, which counts threads, is below what the thread pools start.

    It is an error once a thread could not be started.
    """
    allocation, variables = snapshot.allocation, snapshot.environment.variables
    if (limit := known(allocation.processes)) is None:
        return
    sizes = (thread_count(variables.get(name, "")) or default_threads(snapshot) for name in POOLS)
    ranks = known(allocation.ranks_on_node)
    needed = (sum(sizes) + OTHER_THREADS) * ranks
    failing = _failing(snapshot, process_limit.id, "thread-not-started")
    fix = process_limit.fix
    # Half of what fits, since the user's other processes count too.
    if (fewer := min(allocation.cpus_per_rank(), largest_pool(allocation) // 2)) >= 1:
        fix = set_threads(f"{fix.summary} Or start fewer:", POOLS, fewer)
    if needed > limit or failing:
        yield Problem(
            title=f"The limit of {count(limit, 'thread')} is too low for TensorFlow",
            evidence=[
                f"Its pools and NumPy's start about {needed:,}, and your other processes count too."
            ],
            culprits=["RLIMIT_NPROC"],
            fix=fix,
            accounts_for=failing,
        )


@rule("allocation.open-files", Severity.WARNING, checks=_LIMITS)
@usual_fix(
    "Raise the limit to the most that is allowed. If that is too low, read fewer shards at a time, "
    "or ask an admin.",
    ['ulimit -n "$(ulimit -Hn)"'],
)
def open_files(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The process may open fewer than 256 files, which a sharded data set soon needs."""
    limit = known(snapshot.allocation.open_files)
    if limit is not None and limit < _LEAST_OPEN_FILES:
        yield Problem(
            title=f"This process may open only {count(limit, 'file')}",
            evidence=["Each shard that tf.data interleaves, and each worker's socket, takes one."],
            culprits=["RLIMIT_NOFILE"],
            accounts_for=_failing(snapshot, open_files.id, "open-files"),
        )


@rule("allocation.swapping", Severity.WARNING, checks="memory")
def swapping(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Under 5% of the machine's memory is free, and swap is in use. Swap alone is no fault."""
    memory = snapshot.machine.memory
    free, total = known(memory.available_mib), known(memory.total_mib)
    if free < _LITTLE_FREE_SHARE * total and (swapped := known(memory.swap_used_mib)):
        yield Problem(
            title="The machine is out of memory, and is swapping",
            evidence=[
                f"{gibibytes(free)} of {gibibytes(total)} is free; {gibibytes(swapped)} is in swap."
            ],
            culprits=["memory"],
            fix=Remedy("End other jobs, or run fewer processes at once."),
        )


@rule("allocation.shared-memory", Severity.WARNING, checks="/dev/shm")
def shared_memory(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """/dev/shm has 64 MiB or less, and there are several GPUs or ranks to talk through it."""
    size = known(snapshot.allocation.shared_memory_mib)
    if size is None or size > _SMALL_SHARED_MEMORY_MIB:
        return
    if known(snapshot.allocation.ranks_on_node) > 1 or len(snapshot.selected_gpus()) > 1:
        yield Problem(
            title=f"/dev/shm has only {size} MiB",
            evidence=["NCCL and MPI keep their buffers there, and fail when it is full."],
            culprits=["/dev/shm"],
            fix=Remedy("Start the container with `--shm-size=1g`."),
        )
