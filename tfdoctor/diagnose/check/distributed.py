"""Set-ups for training on several workers: Horovod, ranks, TF_CONFIG and modules."""

import json
import re
from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import count, listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.installers.pip import horovod_build
from tfdoctor.diagnose.remedies import Remedy, Run
from tfdoctor.diagnose.subjects import PackageNamed, Subject
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known, known_or
from tfdoctor.model.steps import ImportOf

_HOROVOD = "horovod.tensorflow"
_HOROVOD_FAULTS: Sequence[Subject] = (ImportOf(_HOROVOD), PackageNamed("horovod"))
_WITH_NCCL = "HOROVOD_GPU_OPERATIONS=NCCL"
# MPICH and Intel MPI share one binary interface.
_MPI_BY_LIBRARY = {"40": "Open MPI", "20": "Open MPI", "12": "MPICH"}
_MPI_BY_LAUNCHER = {"Open MPI": r"Open ?(MPI|RTE)", "MPICH": r"HYDRA|Intel"}
_MPI_MODULE = re.compile(r"(cray-)?(open-?mpi|mpich|mvapich2?|impi|intel-?(oneapi-)?mpi)")
_ONE_AT_A_TIME = ("cuda", "cudnn", "nccl", "python", "tensorflow", "horovod")
_TASK_TYPES = ("chief", "worker", "ps", "evaluator", "master")


def _rebuild(summary: str, environment: Environment, *settings: str) -> Remedy:
    horovod = environment.package("horovod")
    if any(build.has_nccl for build in known(environment.horovod)):
        settings += (_WITH_NCCL,)  # A build has it only when asked.
    pin = horovod.pin if horovod else "horovod"
    return Run(summary, horovod_build(pin, settings, environment))


@rule("distributed.horovod-tensorflow", Severity.ERROR, checks="Horovod's build")
@usual_fix("Build it again, against the installed TensorFlow.")
def horovod_tensorflow(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Horovod was compiled against another TensorFlow, or against none.

    It is compiled as it is installed, so it has to be installed last, and again after an upgrade.
    """
    environment = snapshot.environment
    for horovod in known(environment.horovod):
        tensorflow = environment.tensorflow_package()
        if tensorflow is None or environment.live.imported(_HOROVOD):
            return
        built_for = (horovod.tensorflow or "").partition("+")[0]
        if not horovod.is_built or built_for not in ("", tensorflow.version.partition("+")[0]):
            built = f"for TensorFlow {built_for}" if horovod.is_built else "without TensorFlow"
            yield Problem(
                title=f"Horovod was built {built}, and this is {tensorflow.version}",
                evidence=[
                    "Its extension works only with the TensorFlow that it was compiled against."
                ],
                culprits=["horovod"],
                fix=_rebuild(horovod_tensorflow.fix.summary, environment),
                accounts_for=_HOROVOD_FAULTS,
            )


@rule("distributed.horovod-mpi", Severity.ERROR, checks="Horovod's build")
@usual_fix("Load the MPI module that it was built with, or build it again with this one.")
def horovod_mpi(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Horovod was linked to another MPI than the one that is loaded.

    Then its library is not found, or each rank trains alone as rank 0. It is a warning where only
    the `mpirun` on PATH differs, since the job may use another launcher.
    """
    environment = snapshot.environment
    for horovod in (build for build in known(environment.horovod) if build.mpi_library):
        library = horovod.mpi_library or ""
        failure = environment.live.failed_imports.get(_HOROVOD)
        built = _MPI_BY_LIBRARY.get(library.rpartition(".")[2])
        launchers = (
            name for name, sign in _MPI_BY_LAUNCHER.items() if re.search(sign, horovod.mpirun or "")
        )
        launcher = snapshot.allocation.launcher
        running = launcher if launcher in _MPI_BY_LAUNCHER else None
        loaded = running or next(launchers, None)
        is_lost = failure is not None and "libmpi" in failure.story
        if is_lost or (built and loaded and built != loaded):
            yield Problem(
                title=f"Horovod was built with {built or library}, "
                + ("which is not loaded" if is_lost else f"but mpirun is {loaded}'s"),
                evidence=[f"It is linked to {library}."],
                culprits=["horovod", "mpi"],
                fix=_rebuild(horovod_mpi.fix.summary, environment, "HOROVOD_WITH_MPI=1"),
                severity=None if is_lost or running else Severity.WARNING,
                accounts_for=_HOROVOD_FAULTS if is_lost else [],
            )


@rule("distributed.horovod-without-nccl", Severity.WARNING, checks="Horovod's build")
def horovod_without_nccl(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """There are NVIDIA cards, and Horovod was built without NCCL, the fast way between them."""
    environment = snapshot.environment
    for horovod in known(environment.horovod):
        lacks_nccl = horovod.is_built and not horovod.has_nccl
        if lacks_nccl and known(environment.tensorflow.cuda) and snapshot.selected_gpus():
            yield Problem(
                title="Horovod was built without NCCL",
                evidence=["Unless your MPI is CUDA-aware, every gradient travels through the CPU."],
                culprits=["horovod", "nccl"],
                fix=_rebuild("Load NCCL, and build it again.", environment, _WITH_NCCL),
            )


@rule("distributed.shared-gpu", Severity.WARNING, checks="the ranks' GPUs")
def shared_gpu(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """There are more ranks on this node than it has GPUs. NCCL refuses two ranks on one card."""
    machine, environment = snapshot.machine, snapshot.environment
    ranks = known(snapshot.allocation.ranks_on_node)
    if ranks == 1 or not snapshot.selected_gpus() or not known(environment.tensorflow.cuda):
        return
    # A scheduler may show each rank only its own card, but the bus shows them all.
    gpus = sum(known_or(gpu.mig_devices, None) or 1 for gpu in known(machine.gpus))
    if snapshot.allocation.job:
        gpus = max(gpus, sum(card.vendor == "NVIDIA" for card in machine.cards) or ranks)
    if ranks > gpus:
        yield Problem(
            title=f"{ranks} ranks on this node share {count(gpus, 'GPU')}",
            evidence=["The first TensorFlow on a card takes nearly all of its memory."],
            culprits=["ranks"],
            fix=Remedy(
                f"Start {gpus} on each node: `--ntasks-per-node` in Slurm, `-N` in Open MPI."
            ),
        )


@rule("distributed.tf-config", Severity.ERROR, checks="TF_CONFIG")
def tf_config(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TF_CONFIG is malformed. A strategy then raises, or waits for good for a peer."""
    if (text := snapshot.environment.variables.get("TF_CONFIG")) and (fault := fault_in(text)):
        example = (
            '{"cluster": {"worker": ["a:2222", "b:2222"]}, "task": {"type": "worker", "index": 0}}'
        )
        yield Problem(
            f"TF_CONFIG {fault}",
            [f"A sound one: {example}"],
            ["TF_CONFIG"],
            Remedy("Write it with `json.dumps`, with each worker's own index."),
        )


def fault_in(text: str) -> str | None:
    try:
        config = json.loads(text)
    except (ValueError, RecursionError):
        return "is not JSON" + (", which needs double quotes" if "'" in text else "")
    if not isinstance(config, dict):
        return "is not a JSON object"
    cluster, task = config.get("cluster", {}), config.get("task", {})
    lacks_cluster = task and not cluster and "environment" not in config
    if not isinstance(cluster, dict) or not isinstance(task, dict) or lacks_cluster:
        return "lacks a `cluster` object, or a `task` object"
    addresses = []
    for kind, peers in cluster.items():
        if kind not in _TASK_TYPES or not isinstance(peers, list | dict):
            return f"has `{quote(kind):.30}` in its cluster, which is no list of tasks"
        addresses += list(map(str, peers.values() if isinstance(peers, dict) else peers))
    if not all(
        re.fullmatch(r"\S+:[0-9]{1,5}", address) and int(address.rpartition(":")[2]) < 1 << 16
        for address in addresses
    ):
        return "has an address that is not host:port"
    if len(set(addresses)) < len(addresses):
        return "gives two tasks the same address"
    kind = task.get("type")
    index = str(task.get("index", ""))
    if not cluster or kind == "evaluator":
        return None
    if not isinstance(kind, str) or kind not in cluster:
        return "has no task `type` that is in its cluster"
    peers = cluster[kind]
    indices = peers if isinstance(peers, dict) else map(str, range(len(peers)))
    return None if index in indices else f"has no task `index` from 0 to {len(peers) - 1}"


@rule("distributed.module-clash", Severity.WARNING, checks="the loaded modules")
def module_clash(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Two MPIs, two versions of one library, or two of EasyBuild's toolchains are loaded at once.

    The loader then takes each file from whichever came last.
    """
    kinds: dict[str, dict[str, str]] = {}
    for module in filter(None, snapshot.environment.variables.get("LOADEDMODULES", "").split(":")):
        parts = module.lower().split("/")
        # Sites put categories in front, and a name's version follows it.
        name = next((part for part in reversed(parts[:-1] or parts) if not part[:1].isdigit()), "")
        if _MPI_MODULE.fullmatch(name) or name in _ONE_AT_A_TIME:
            kinds.setdefault("MPI" if _MPI_MODULE.fullmatch(name) else name, {})[module] = module
        if toolchain := re.search(r"GCC(?:core)?[-/](\d+\.\d+\.\d+)", module):
            kinds.setdefault("toolchain", {}).setdefault(toolchain[1], module)
    for kind, modules in kinds.items():
        if len(modules) > 1:
            yield Problem(
                title=f"Modules for more than one {kind} are loaded",
                evidence=[f"They are {listing(map(quote, modules.values()))}."],
                culprits=list(modules.values()),
                fix=Run(
                    "Unload them all, and load one set that belongs together.", ["module", "purge"]
                ),
            )
