"""What every op pays: being dispatched, reading memory, and crossing to a device."""

from __future__ import annotations

import importlib
from typing import Any

from . import Case, InMode, Workload, checked_against_cpu, difference

_MARK_EVERY = 4096  # Few enough ones that a float32 sum of them is exact.


def prepare(tf: Any, case: Case, in_mode: InMode) -> Workload:
    """`size` is in MiB, but for "dispatch", whose one number has none."""
    numpy = importlib.import_module("numpy")
    if case.workload == "dispatch":
        unit = numpy.ones(1, case.dtype)
        return checked_against_cpu(tf, lambda number: tf.add(number, number), [unit], in_mode, 1)
    array = numpy.zeros((case.size << 20) // 4, "float32")
    array[::_MARK_EVERY] = 1
    gigabytes = array.nbytes / 1e9
    total = numpy.float64(len(array) // _MARK_EVERY)

    def complaint(result: Any) -> str | None:
        return difference(result.sum(), total, "the true sum")

    if case.workload == "copy":
        # From NumPy each time: a tensor remembers its copy on a device.
        return Workload(lambda: tf.identity(array), gigabytes, complaint)
    tensor = tf.identity(array)
    read = in_mode(lambda data: tf.reduce_sum(data, keepdims=True))
    return Workload(lambda: read(tensor), gigabytes, complaint)
