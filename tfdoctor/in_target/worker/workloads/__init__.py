"""What `bench` times. Each module has `prepare(tf, case, in_mode)`; `tf` is None if unneeded."""

from __future__ import annotations

from typing import Any, Callable, NamedTuple, Sequence

# Wraps a function so that it runs eagerly, as a graph, or compiled by XLA.
InMode = Callable[[Callable[..., Any]], Callable[..., Any]]

# Wide enough for TensorFloat-32, which TensorFlow uses by default on recent NVIDIA cards.
_TOLERANCE = 0.02


class Case(NamedTuple):
    workload: str
    size: int
    mode: str
    dtype: str
    chains: int
    variant: str | None


class Workload(NamedTuple):
    call: Callable[[], Any]  # A tensor that it returns may still be in the making on a GPU.
    work_per_call: float  # In the numerator of the workload's unit: GFLOP, draws.
    complaint: Callable[[Any], str | None]  # What is wrong with a result, given as an array.
    effective_share: Callable[[Any], float | None] = lambda result: None  # Of a chain's draws.


def difference(found: Any, expected: Any, whose: str, tolerance: float = _TOLERANCE) -> str | None:
    error = abs(found.astype("float64") - expected).max() / abs(expected).max()
    return None if error <= tolerance else f"the result is off by {error:.1%} from {whose}"


def checked_against_cpu(
    tf: Any, function: Callable[..., Any], arrays: Sequence[Any], in_mode: InMode, work: float
) -> Workload:
    """The arrays become arguments, not constants, so that no optimiser can fold them."""
    arguments = [tf.identity(array) for array in arrays]
    run = in_mode(function)

    def complaint(result: Any) -> str | None:
        with tf.device("CPU:0"):
            return difference(result, function(*map(tf.identity, arrays)).numpy(), "the CPU's")

    return Workload(lambda: run(*arguments), work, complaint)
