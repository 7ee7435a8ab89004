"""Times one case at the doctor's request. The doctor decides the order and does the statistics."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import time
from typing import Any, Callable, Iterator

from . import live, system, user_path
from .files import read_text
from .workloads import Case, Workload, peak

_WINDOWS_PROCESSOR_GROUP = 64
_UNPLACED = "unplaced"
_prepared: dict[int, tuple[Callable[[int], float], float]] = {}


def warm_up(
    key: int, module: str, case: dict[str, Any], device: str, has_rivals: bool
) -> dict[str, object]:
    """Build a case, make its first call, and check the result. `key` names it from then on."""
    tf = sys.modules.get("tensorflow")
    wanted = Case(**case)
    code = importlib.import_module(f".workloads.{module}", __package__)
    with on_device(device):
        prepared = code.prepare(tf, wanted, functools.partial(live.in_mode, tf, wanted.mode))
        with _counting_ops(has_rivals and wanted.mode == "graph") as ops:
            start = time.perf_counter()
            result = prepared.call()
            is_tensor = hasattr(result, "numpy")
            array = result.numpy() if is_tensor else result
            seconds = time.perf_counter() - start
        if is_tensor and device != _UNPLACED:
            live.require_placement(result, device)
            _require_most_ops(ops, device)
        _wait_for(result)  # The op that fetches a result has a first call too.
        complaint = prepared.complaint(array)
    remember(key, functools.partial(_seconds_of, prepared, device), prepared.work_per_call)
    return {
        "seconds": seconds,
        "complaint": complaint,
        "threads": intra_op_threads(tf) if is_tensor else 1,
        "work_per_call": prepared.work_per_call,
        "effective_share": None if complaint else prepared.effective_share(array),
        "ran_on": live.short_name(result.device) if is_tensor else device,
    }


def remember(key: int, run: Callable[[int], float], work_per_call: float) -> None:
    """`run` makes a number of calls, and gives their seconds."""
    _prepared[key] = run, work_per_call


def sample(key: int, calls: int) -> dict[str, float | None]:
    run, work_per_call = _prepared[key]
    others = _seconds_used_by_others()
    seconds = run(calls)
    after = _seconds_used_by_others()
    return {
        "seconds": seconds,
        "work": calls * work_per_call,
        "seconds_of_others": None if others is None or after is None else after - others,
    }


def _seconds_of(prepared: Workload, device: str, calls: int) -> float:
    """Make `calls` calls in a row, and stop the clock once the last result has arrived."""
    with on_device(device):
        start = time.perf_counter()
        for _ in range(calls - 1):
            prepared.call()  # A result that was kept would make the next call take fresh memory.
        _wait_for(prepared.call())
        return time.perf_counter() - start


@contextlib.contextmanager
def on_device(device: str) -> Iterator[None]:
    tf = sys.modules.get("tensorflow")
    with user_path.as_users_script(), contextlib.ExitStack() as placement:
        if tf is not None and device != _UNPLACED:
            placement.enter_context(tf.device(device))
        yield


@contextlib.contextmanager
def _counting_ops(is_wanted: bool) -> Iterator[dict[str, int]]:
    """By device. A graph's result can arrive on one device while its ops ran on another."""
    ops: dict[str, int] = {}
    context: Any = sys.modules.get("tensorflow.python.eager.context")
    if not is_wanted or not hasattr(context, "enable_graph_collection"):
        yield ops
        return
    context.enable_graph_collection()
    try:
        yield ops
        for function in context.export_run_metadata().function_graphs:
            for node in (node for graph in function.partition_graphs for node in graph.node):
                if not node.op.startswith("_") and node.op != "Const":
                    device = live.short_name(node.device)
                    ops[device] = ops.get(device, 0) + 1
    finally:
        context.disable_graph_collection()


def _require_most_ops(ops: dict[str, int], device: str) -> None:
    if 2 * ops.get(device, 0) < sum(ops.values()):
        raise RuntimeError(
            f"only {ops.get(device, 0)} of its {sum(ops.values())} ops ran on {device}"
        )


def _wait_for(result: Any) -> None:
    """A GPU runs its queue in order, so one element proves that every call is done."""
    if hasattr(result, "numpy"):
        result[(0,) * len(result.shape)].numpy()


def intra_op_threads(tf: Any) -> int:
    """TensorFlow reports 0 unless its setter was called, so follow its own order of defaults."""
    variable = os.environ.get("TF_NUM_INTRAOP_THREADS", "").strip()
    cpus = system.usable_cpus() or os.cpu_count() or 1
    return int(
        tf.config.threading.get_intra_op_parallelism_threads()
        or (int(variable) if variable.isdecimal() else 0)
        or (min(cpus, _WINDOWS_PROCESSOR_GROUP) if sys.platform == "win32" else cpus)
    )


def _seconds_used_by_others() -> float | None:
    """On each of this process's CPUs, on average. A hypervisor's other guests count too."""
    if sys.platform != "linux":
        return None
    ours = {f"cpu{number}" for number in os.sched_getaffinity(0)}
    rows = [line.split() for line in (read_text("/proc/stat") or "").splitlines()]
    # The fields are user, nice, system, idle, iowait, irq, softirq and steal.
    busy = [sum(map(int, row[1:4] + row[6:9])) for row in rows if row and row[0] in ours]
    if not any(busy):
        return None
    return (sum(busy) / os.sysconf("SC_CLK_TCK") - time.process_time()) / len(busy)


def peak_of_one_core(bits: int) -> float:
    return peak.of_one_core(bits)
