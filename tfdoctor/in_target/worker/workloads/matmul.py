"""The product of two square matrices, in GFLOP: in TensorFlow, or in NumPy's tuned BLAS."""

from __future__ import annotations

import importlib
from typing import Any

from . import Case, InMode, Workload, difference

_ROWS_CHECKED = 8
_TOLERANCES = {"float16": 0.05, "bfloat16": 0.1}
_BLOCK = 1024  # Larger matrices repeat it, which is quicker than drawing them.


def prepare(tf: Any, case: Case, in_mode: InMode) -> Workload:
    numpy = importlib.import_module("numpy")
    random = numpy.random.RandomState(0)
    size = case.size
    block = min(size, _BLOCK)
    stored = "float64" if case.dtype == "float64" else "float32"
    left, right = (
        numpy.tile(random.standard_normal((block, block)).astype(stored), (size // block,) * 2)
        for _ in range(2)
    )
    rows = numpy.linspace(0, size - 1, _ROWS_CHECKED).astype(int)
    # einsum, unlike `@`, wakes no BLAS threads to spin while TensorFlow is being timed.
    expected = numpy.einsum("ik,kj->ij", left[rows], right, dtype="float64")

    def complaint(product: Any) -> str | None:
        return difference(product[rows], expected, "NumPy's", _TOLERANCES.get(case.dtype, 0.01))

    work = 2 * size**3 / 1e9
    if case.workload == "blas":
        return Workload(lambda: left @ right, work, complaint)
    # As arguments, not constants, so that no optimiser can work out the product in advance.
    operands = [tf.cast(tf.identity(matrix), case.dtype) for matrix in (left, right)]
    multiply = in_mode(lambda a, b: tf.matmul(a, b))
    return Workload(lambda: multiply(*operands), work, complaint)
