"""Thread pools against the CPUs that the target may use."""

import sys
from collections.abc import Iterable, Iterator

from tfdoctor.base.wording import count, listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.diagnose.subjects import Variable
from tfdoctor.knowledge.signatures.load import signatures_of
from tfdoctor.knowledge.signatures.matching import match
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import NotKnown, known, known_or, require_known
from tfdoctor.model.threads import (
    INTER_OP,
    INTRA_OP,
    MKL,
    OPENBLAS,
    OPENMP,
    OPENMP_BINDERS,
    thread_count,
)
from tfdoctor.model.usable import default_threads

_SETTINGS = "thread settings"
POOLS = (INTRA_OP, INTER_OP, OPENMP)
OTHER_THREADS = 16
_EFFECTS = {
    INTRA_OP: "TensorFlow splits each large op over that many threads",
    OPENMP: "Stock TensorFlow ignores it, but OpenMP libraries start that many threads",
    OPENBLAS: "NumPy's OpenBLAS starts that many threads",
    MKL: "MKL starts that many threads",
}
_CAPPED_BY_AFFINITY = (OPENBLAS, MKL)
_CLASHING = ("Intel OpenMP", "LLVM OpenMP")


def largest_pool(allocation: Allocation) -> int:
    """The size at which all the pools still fit in the limit on processes."""
    limit = known(allocation.processes) or sys.maxsize
    return (limit // known(allocation.ranks_on_node) - OTHER_THREADS) // len(POOLS)


def set_threads(summary: str, names: Iterable[str], threads: int) -> SetVariables:
    return SetVariables(summary, dict.fromkeys(names, str(threads)))


def _share(snapshot: Snapshot) -> tuple[int, str]:
    """The CPUs for this process, and what holds it to that."""
    allocation = snapshot.allocation
    cpus = allocation.cpus_per_rank()
    quota = allocation.cpu_quota
    if cpus < known(allocation.cpus):
        shared = count(known(allocation.node_cpus), "CPU")
        return cpus, f"{allocation.ranks_on_node} ranks share {shared}"
    if isinstance(quota, float) and quota <= cpus:
        return cpus, f"its cgroup's CPU quota is {quota:g}"
    holder = "the job" if allocation.job and cpus != allocation.affinity else "this process"
    return cpus, f"{holder} has {count(cpus, 'CPU')}"


@rule("threads.oversubscribed", Severity.WARNING, checks=_SETTINGS)
def oversubscribed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """There will be more computing threads than CPUs to run them.

    A variable may be left over from a larger machine. Without one, TensorFlow ignores a CPU quota,
    a grant that the scheduler does not enforce, and the other ranks on the node; that counts from
    two threads a CPU. TF_NUM_INTEROP_THREADS is not counted, since its spare threads sleep.
    """
    variables = snapshot.environment.variables
    # A captured machine has no variables either.
    require_known(snapshot.environment.tensorflow.location)
    cpus, holder = _share(snapshot)
    asked = {name: thread_count(variables[name]) for name in _EFFECTS if name in variables}
    is_capped = known_or(snapshot.allocation.affinity, cpus) <= cpus
    excessive = [
        name
        for name, threads in asked.items()
        if threads > cpus and not (is_capped and name in _CAPPED_BY_AFFINITY)
    ]
    default = 0 if asked.get(INTRA_OP) else default_threads(snapshot)
    evidence = [f"{_EFFECTS[name]}, and they wait for each other." for name in excessive]
    title = listing(f"{name}={asked[name]}" for name in excessive)
    culprits = list(excessive)
    if default >= 2 * cpus:
        title = title or f"TensorFlow starts {default} threads"
        evidence.append(f"Unless told, TensorFlow sizes its pools for {default} CPUs.")
        culprits += [INTRA_OP] if OPENMP in asked else [INTRA_OP, OPENMP]
    if culprits:
        yield Problem(
            title=f"{title}, but {holder}",
            evidence=evidence,
            culprits=culprits,
            fix=set_threads("Match the CPUs, in your shell or job script.", culprits, cpus),
            accounts_for=list(map(Variable, culprits)),
        )
    for name in asked:
        if not asked[name] and variables[name].strip() not in ("", "0"):
            raise NotKnown(f"{name} does not hold a count")


@rule("threads.too-few", Severity.INFO, checks=_SETTINGS)
def too_few(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TF_NUM_INTRAOP_THREADS leaves half of this process's cores idle, or more.

    That is right for small ops, or for several processes side by side. It is a warning in a job
    that asked for those CPUs for this one task.
    """
    threads = thread_count(snapshot.environment.variables.get(INTRA_OP, ""))
    if not threads:
        return
    cpus, holder = _share(snapshot)
    is_idle = 2 * threads <= cpus // snapshot.machine.cpu.threads_per_core
    if is_idle and cpus <= largest_pool(snapshot.allocation):
        yield Problem(
            title=f"{INTRA_OP}={threads}, but {holder}",
            evidence=[f"A large op runs on {count(threads, 'thread')}, and the other CPUs wait."],
            culprits=[INTRA_OP],
            fix=set_threads("Unless you run several processes, match the CPUs.", [INTRA_OP], cpus),
            severity=Severity.WARNING if snapshot.allocation.launcher == "srun" else None,
        )


@rule("threads.pinned-by-openmp", Severity.WARNING, checks=_SETTINGS)
def pinned_by_openmp(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An OpenMP library has pinned the main thread as it loaded, and later threads inherit that."""
    environment, runtime = snapshot.environment, snapshot.environment.live.runtime
    names = [name for name in OPENMP_BINDERS if name in environment.variables]
    pinned = runtime.affinity if runtime else None
    if names and pinned and pinned < known(snapshot.allocation.affinity):
        yield Problem(
            title=f"{listing(names)} confines this process to {count(pinned, 'CPU')}",
            evidence=[
                f"It had {snapshot.allocation.affinity} at its start. New threads inherit the pin."
            ],
            culprits=names,
            fix=SetVariables("Unset it.", dict.fromkeys(names)),
        )


@rule("threads.two-openmp-runtimes", Severity.WARNING, checks="the thread pools")
@usual_fix(
    "Install NumPy, TensorFlow and the like from one source: all pip, or all conda. "
    "KMP_DUPLICATE_LIB_OK only hides the clash, and risks wrong results."
)
def two_openmp_runtimes(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Two copies of Intel's or LLVM's OpenMP runtime are in one process, which can crash or hang.

    pip's wheels beside conda's packages are the usual cause. KMP_DUPLICATE_LIB_OK only hides it.
    GNU's runtime beside another is common and works, so it is not reported.
    """
    live = snapshot.environment.live
    failing = [
        what
        for what, failure in live.failures.items()
        if match(failure, signatures_of(two_openmp_runtimes.id, "two-openmp"))
    ]
    pools = known(live.runtime.pools) if live.runtime and not failing else ()
    paths = [pool.path for pool in pools if pool.kind in _CLASHING]
    if failing or len(paths) > 1:
        yield Problem(
            title="Two OpenMP runtimes are loaded in one process",
            evidence=paths or ["The second one stopped the process with `OMP: Error #15`."],
            culprits=paths or ["openmp"],
            accounts_for=failing,
        )
