"""The user's own model, as `bench --model` times it. Each kind has a module and a `Subject`."""

from __future__ import annotations

import functools
import importlib
import time
from typing import Any, Callable, NamedTuple

from .. import live

OWN_TYPE = "as given"  # The number type of a case that leaves the model's precision alone.
TRAINING, INFERENCE, STEP, HMC, NUTS = "training", "inference", "step", "HMC", "NUTS"
_MOST_NUMBERS = 64
_NOT_FINITE = 1e30  # JSON has no NaN.


class Unusable(Exception):
    """`cause` is one of those of `model.users_model.Obstacle`."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


class Spec(NamedTuple):
    file: str
    function: str | None
    batch_size: int | None
    input_shapes: dict[str, list[int]]
    integers_below: int | None
    custom_objects: str | None
    allows_code: bool


class Prepared(NamedTuple):
    run: Callable[[int], float]  # Makes that many calls, and gives their seconds.
    numbers: Callable[[], list[float]]  # Some of its results, from the model's first state.
    work_per_call: float
    has_random_ops: Callable[[], bool] = lambda: False  # Where a second run would not show them.


class Subject:
    """What a model is like as it is given, and how to run it in other ways."""

    kind: str
    tasks: tuple[str, ...]
    unit: str
    mode = "graph"
    modes: tuple[str, ...] = ("eager", "graph", "xla")
    size = 1  # Examples in a batch, or chains.
    has_sizes = True
    precision: str | None = None  # Keras's policy, where that can be changed.
    is_wrapped = False  # In a tf.function of its own.
    has_examples = False  # The user's own, which are not made up.
    has_targets = True
    inputs: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # What was assumed.

    def weights(self) -> list[Any]:
        return []

    def prepare(self, task: str, mode: str, size: int) -> Prepared:
        raise NotImplementedError


in_mode = functools.partial(live.in_mode, autograph=True)  # A user's code may need it.


def wait_for_the_device(tf: Any) -> None:
    """A GPU runs its queue in order."""
    tf.abs(0.0).numpy()


def repeated(tf: Any, call: Callable[[], object]) -> Callable[[int], float]:
    def run(calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls):
            call()
        wait_for_the_device(tf)
        return time.perf_counter() - start

    return run


def some_numbers(tf: Any, result: Any) -> list[float]:
    """Spread evenly over the numbers in a nest of tensors."""
    numpy = importlib.import_module("numpy")
    leaves = (leaf.numpy() if hasattr(leaf, "numpy") else leaf for leaf in tf.nest.flatten(result))
    arrays = [
        numpy.ravel(leaf) for leaf in leaves if isinstance(leaf, float) or hasattr(leaf, "dtype")
    ]
    arrays = [array for array in arrays if array.size and array.dtype.kind not in "OSU"]
    each = max(1, _MOST_NUMBERS // max(1, len(arrays)))
    picked = [
        float(value.real)
        for array in arrays[:_MOST_NUMBERS]
        for value in array[numpy.linspace(0, array.size - 1, min(each, array.size)).astype(int)]
    ]
    return [value if abs(value) < _NOT_FINITE else _NOT_FINITE for value in picked]


def are_finite(numbers: list[float]) -> bool:
    return _NOT_FINITE not in numbers
