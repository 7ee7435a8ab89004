"""What can be set from outside a script."""

import os
import shutil
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfdoctor.collect.timing.search import thread_axes, thread_counts
from tfdoctor.knowledge.variables import ONEDNN_SWITCH
from tfdoctor.model.facts import known_or
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.threads import BLAS_POOLS, INTER_OP, INTRA_OP, thread_count
from tfdoctor.model.usable import default_pools, usable_cores, usable_cpus

_AUTO_CLUSTERING = "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"


class Adjustment(NamedTuple):
    variables: tuple[tuple[str, str], ...] = ()
    prefix: tuple[str, ...] = ()


AS_IT_IS = Adjustment()
Point = tuple[Adjustment, ...]  # One from each axis.


def combined(point: Point) -> Adjustment:
    return Adjustment(
        tuple(pair for adjustment in point for pair in adjustment.variables),
        tuple(word for adjustment in point for word in adjustment.prefix),
    )


def axes_for(snapshot: Snapshot) -> list[list[Adjustment]]:
    """Each holds AS_IT_IS. The thread pools come first, each from one thread upwards."""
    cpus, cores = usable_cpus(snapshot), usable_cores(snapshot)
    variables = snapshot.environment.variables
    intra_now, inter_now = default_pools(snapshot)
    intra, inter = thread_axes(snapshot)
    blas_now = max(thread_count(variables.get(name, "")) for name in BLAS_POOLS) or cpus
    return [
        _counts([INTRA_OP], intra, intra_now),
        _counts([INTER_OP], inter, inter_now),
        _counts(BLAS_POOLS, thread_counts(cpus, cores, blas_now), blas_now),
        *([AS_IT_IS, *others] for others in _switches(snapshot)),
    ]


def one_thread_each(axes: Sequence[Sequence[Adjustment]]) -> Point:
    """A pool of workers gains only once all its thread pools are small."""
    return tuple(axis[0] for axis in axes)


def _counts(names: Sequence[str], counts: Sequence[int], now: int) -> list[Adjustment]:
    return [
        AS_IT_IS if count == now else Adjustment(tuple((name, str(count)) for name in names))
        for count in counts
    ]


def _switches(snapshot: Snapshot) -> Iterator[list[Adjustment]]:
    environment = snapshot.environment

    def setting(name: str, *values: str) -> list[Adjustment]:
        return [Adjustment(((name, value),)) for value in values]

    if known_or(snapshot.machine.gpus, ()) and snapshot.selected_gpus():
        yield setting("CUDA_VISIBLE_DEVICES", "-1")
    if environment.os.family != "Darwin":
        # Which is the default depends on the CPU, the system and the release.
        now = environment.variables.get(ONEDNN_SWITCH)
        yield setting(ONEDNN_SWITCH, *(value for value in ("0", "1") if value != now))
    if "auto_jit" not in (flags := os.environ.get("TF_XLA_FLAGS", "")):
        yield setting("TF_XLA_FLAGS", f"{flags} {_AUTO_CLUSTERING}".strip())
    if snapshot.machine.cpu.has_several_numa_nodes and shutil.which("numactl"):
        options = (("--interleave=all",), ("--cpunodebind=0", "--membind=0"))
        yield [Adjustment(prefix=("numactl", *words)) for words in options]
