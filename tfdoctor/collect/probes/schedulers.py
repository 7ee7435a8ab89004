"""What a scheduler granted, and how many ranks share the node, from their variables."""

import re
from collections.abc import Mapping

from tfdoctor.collect.probes.text import number
from tfdoctor.model.allocation import Job
from tfdoctor.model.facts import Unknown

Variables = Mapping[str, str]

# Inside a Slurm job, MPI's own count is the true one, so srun's is read last.
_LOCAL_SIZES = {
    "OMPI_COMM_WORLD_LOCAL_SIZE": "Open MPI",
    "MPI_LOCALNRANKS": "MPICH",
    "HOROVOD_LOCAL_SIZE": "Horovod",
}
# They hold host names, so they are read but not stored.
VARIABLES = (
    *_LOCAL_SIZES,
    "SLURM_JOB_ID",
    "SLURM_JOB_NODELIST",
    "SLURMD_NODENAME",
    "SLURM_NODEID",
    "SLURM_STEP_TASKS_PER_NODE",
    "SLURM_CPUS_PER_TASK",
    "SLURM_CPUS_ON_NODE",
    "SLURM_GPUS_ON_NODE",
    "SLURM_MEM_PER_NODE",
    "SLURM_MEM_PER_CPU",
    "SLURM_MEM_PER_GPU",
    "PBS_JOBID",
    "PBS_NUM_PPN",
    "NCPUS",
    "LSB_JOBID",
    "LSB_MCPU_HOSTS",
)
SUBMIT_COMMANDS = ("sbatch", "qsub", "bsub")
_MOST = 1 << 20


def read_job(variables: Variables, host: str) -> Job | None:
    if "SLURM_JOB_ID" in variables:
        return _slurm(variables)
    if "PBS_JOBID" in variables:
        # OpenPBS's NCPUS is for one chunk, and a node may hold several.
        on_node = _count(variables, "PBS_NUM_PPN")
        return Job("PBS", _count(variables, "NCPUS") or on_node, on_node)
    if "LSB_JOBID" in variables:
        slots = _lsf_slots(variables.get("LSB_MCPU_HOSTS", "").split(), host)
        return Job("LSF", slots, slots)
    return None


def read_ranks(variables: Variables) -> tuple[str | None, int | Unknown]:
    """The launcher, and the ranks that it started on this node."""
    for name, launcher in _LOCAL_SIZES.items():
        if (ranks := _count(variables, name)) is not None:
            return launcher, ranks
    if (text := variables.get("SLURM_STEP_TASKS_PER_NODE")) is None:
        return None, 1
    counts = expand_counts(text)
    node = number(variables.get("SLURM_NODEID")) or 0
    return "srun", counts[node] if node < len(counts) else _junk("SLURM_STEP_TASKS_PER_NODE")


def granted_memory_mib(variables: Variables) -> int:
    """What Slurm gave the job on this node, or 0."""
    for_node, for_cpu, cpus, for_gpu, gpus = (
        number(variables.get(f"SLURM_{name}")) or 0
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE", "MEM_PER_GPU", "GPUS_ON_NODE")
    )
    return for_node or for_cpu * cpus or for_gpu * gpus


def memory_variables(record: str) -> dict[str, str]:
    """From `scontrol show job`. Unlike sbatch and salloc, a lone srun does not set them."""
    found = re.search(r"\bMinMemory(Node|CPU)=(\d+(?:\.\d+)?)([MGT])", record)
    if found is None:
        return {}
    mib = round(float(found[2]) * 1024 ** "MGT".index(found[3]))
    return {f"SLURM_MEM_PER_{found[1].upper()}": str(mib)}


def expand_counts(text: str) -> list[int]:
    """Slurm's "72(x2),36" is 72, 72, 36. Anything else gives nothing."""
    counts: list[int] = []
    for part in text.strip().split(","):
        run = re.fullmatch(r"([1-9][0-9]{0,5})(?:\(x([0-9]{1,6})\))?", part)
        if run is None or len(counts) > _MOST:
            return []
        counts += [int(run[1])] * int(run[2] or 1)
    return counts


def _slurm(variables: Variables) -> Job:
    on_node = _count(variables, "SLURM_CPUS_ON_NODE")
    if on_node is None and "SLURM_JOB_NODELIST" in variables and "SLURMD_NODENAME" not in variables:
        return Job("Slurm")  # The shell of `salloc`, which is not on the job's node.
    per_task = _count(variables, "SLURM_CPUS_PER_TASK")
    # The batch script itself has all the CPUs of its tasks.
    is_task = "SLURM_STEP_TASKS_PER_NODE" in variables and _LOCAL_SIZES.keys().isdisjoint(variables)
    cpus = (per_task or on_node) if is_task else (on_node or per_task)
    has_gpus = bool(number(variables.get("SLURM_GPUS_ON_NODE")))
    return Job("Slurm", cpus, on_node, has_gpus, granted_memory_mib(variables) or None)


def _lsf_slots(words: list[str], host: str) -> int | Unknown | None:
    pairs = list(zip(words[::2], map(number, words[1::2]), strict=False))
    if len(words) % 2 or not all(slots for _, slots in pairs):
        return _junk("LSB_MCPU_HOSTS")
    names = {name.partition(".")[0] for name, _ in pairs}
    here = names if len(names) == 1 else {host.partition(".")[0]}
    return sum(slots or 0 for name, slots in pairs if name.partition(".")[0] in here) or None


def _count(variables: Variables, name: str) -> int | Unknown | None:
    if name not in variables:
        return None
    count = number(variables[name])
    return count if count and count <= _MOST else _junk(name)


def _junk(name: str) -> Unknown:
    return Unknown(f"{name} does not hold a count")
