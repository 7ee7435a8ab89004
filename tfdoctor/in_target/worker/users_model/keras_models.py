"""A Keras model, timed in Keras's own `fit` and `predict`, since those are what users call."""

from __future__ import annotations

import contextlib
import importlib
import sys
import time
from typing import Any, Callable, Container, Iterator

from . import (
    INFERENCE,
    OWN_TYPE,
    TRAINING,
    Prepared,
    Spec,
    Subject,
    Unusable,
    examples,
    some_numbers,
    wait_for_the_device,
)

_ENDLESS = 1 << 62
_RUN_UP = 1 / 3  # Of a sample. A new input pipeline slows a small model's first dozens of steps.


class KerasModel(Subject):
    kind = "keras"
    unit = "examples/s"

    def __init__(self, tf: Any, spec: Spec, model: Any, x: Any = None, y: Any = None) -> None:
        backend = getattr(sys.modules.get("keras.src.backend.config"), "_BACKEND", "tensorflow")
        if backend != "tensorflow" and type(model).__mro__[-2].__module__.startswith("keras."):
            raise Unusable("other-backend", f"Keras runs on {backend} here.")
        self._tf, self._model = tf, model
        if isinstance(x, tf.data.Dataset):
            x, y, _ = tf.keras.utils.unpack_x_y_sample_weight(next(iter(x)))
            spec = spec._replace(batch_size=spec.batch_size or len(tf.nest.flatten(x)[0]))
        self.has_examples = x is not None
        self._x = self._made_up(spec) if x is None else self._given(x, spec)
        self.inputs = examples.in_words(tf.nest.flatten(self._x))
        self._distinct = examples.distinct_examples(self.size)
        outputs = model(tf.nest.map_structure(tf.constant, self._batch_of(self._x)))  # Builds it.
        self.tasks = (TRAINING, INFERENCE) if model.trainable_weights else (INFERENCE,)
        if getattr(model, "optimizer", None) is None:
            model.compile("adam", "mse")
            self.notes += ("It has no optimizer and loss, so it was trained with Adam on `mse`.",)
        self._y = self._targets(outputs) if y is None else self._as_arrays(y)
        self.has_targets = self._y is not None
        self.mode = "eager" if model.run_eagerly else "xla" if _uses_xla(model) else "graph"
        self.precision = _policy_of(model)
        self._first_state: list[tuple[Any, Any]] = []

    def weights(self) -> list[Any]:
        return list(self._model.weights)

    def prepare(self, task: str, mode: str, size: int) -> Prepared:
        tf, model = self._tf, self._model
        # A lone input in a tuple would cost each step of a small model a seventh of its speed.
        pool = tf.keras.utils.pack_x_y_sample_weight(self._x, self._y if task == TRAINING else None)
        count = len(tf.nest.flatten(self._x)[0])
        varied, alike = (self._dataset(pool, size, own) for own in (count, self._distinct))
        loop = _Loop(model, "train" if task == TRAINING else "predict", mode)
        at_once = int(getattr(model, "steps_per_execution", None) or 1)

        def start(dataset: Any, calls: int, epochs: int = 1) -> Any:
            steps = calls * at_once
            if task == TRAINING:
                return model.fit(
                    dataset, steps_per_epoch=steps, epochs=epochs, shuffle=False, verbose=0
                )
            return model.predict(dataset, steps=steps, verbose=0)

        def run(calls: int) -> float:
            run_up = round(calls * _RUN_UP)
            with loop.timed(wait_after=(run_up, calls)) as times:
                start(varied, calls)
                # `predict` ends by joining its outputs, at a cost for each step.
                joining = time.perf_counter() - times[-1] if task == INFERENCE else 0
            return (times[-1] - times[run_up]) * calls / (calls - run_up) + joining

        def numbers() -> list[float]:
            self._go_back_to_the_first_state()
            with loop.timed():
                result = start(alike, 1, epochs=2)
            if task == TRAINING:  # The second loss also shows whether the gradient was right.
                losses = result.history.get("loss") or list(result.history.values())
                return some_numbers(tf, losses)
            return some_numbers(tf, [own[: self._distinct] for own in tf.nest.flatten(result)])

        return Prepared(run, numbers, size * at_once)

    def _made_up(self, spec: Spec) -> Any:
        tensors = getattr(self._model, "inputs", None)
        if not tensors:
            raise Unusable("inputs", "It does not say what its inputs are.")
        inputs = [
            examples.Input(
                own.name.partition(":")[0],
                list(own.shape),
                getattr(own.dtype, "name", own.dtype),
                _rows_of_its_embedding(own),
            )
            for own in tensors
        ]
        fixed = examples.fixed_batch(inputs)
        self.size, self.has_sizes = fixed or spec.batch_size or examples.USUAL_BATCH, not fixed
        self.notes += examples.assumptions(inputs, spec)
        arrays = examples.made_up(inputs, spec, self.size)
        return (
            self._tf.nest.pack_sequence_as(_tuples(self._model.input), arrays)
            if arrays[1:]
            else arrays[0]
        )

    def _given(self, x: Any, spec: Spec) -> Any:
        arrays = self._as_arrays(x)
        counts = {array.shape[:1] for array in self._tf.nest.flatten(arrays)}
        if len(counts) != 1 or not any(*counts):
            raise Unusable("inputs", "Its example inputs do not all have one row for each example.")
        self.size = spec.batch_size or examples.USUAL_BATCH
        return arrays

    def _as_arrays(self, nest: Any) -> Any:
        return self._tf.nest.map_structure(importlib.import_module("numpy").asarray, _tuples(nest))

    def _batch_of(self, nest: Any) -> Any:
        rows = range(self._distinct if self.has_sizes else self.size)
        return self._tf.nest.map_structure(lambda array: array.take(rows, 0, mode="wrap"), nest)

    def _targets(self, outputs: Any) -> Any:
        """Classes for a sparse loss, and otherwise numbers of the output's shape."""
        tf, numpy = self._tf, importlib.import_module("numpy")
        losses = tf.nest.flatten(self._model.loss or [])
        if not any(losses):
            return None  # It has a `train_step` or losses of its own.
        count, targets = len(tf.nest.flatten(self._x)[0]), []
        for number, output in enumerate(tf.nest.flatten(outputs)):
            loss = losses[number % len(losses)]
            values = numpy.random.RandomState(number).random_sample((count, *output.shape[1:]))
            if "sparse" in str(getattr(loss, "name", loss)).lower():
                targets.append(values.argmax(-1).astype("int32"))
            else:
                targets.append(values.astype("float32"))
        return tf.nest.pack_sequence_as(_tuples(outputs), targets)

    def _dataset(self, pool: Any, size: int, count: int) -> Any:
        """As Keras makes one from arrays, which would take it longer than a sample each time."""
        tf = self._tf
        count = min(count, len(tf.nest.flatten(pool)[0]))
        tensors = tf.nest.map_structure(lambda array: tf.constant(array[:count]), pool)

        def batch(number: Any) -> Any:
            rows = (number * size + tf.range(size, dtype=tf.int64)) % count
            return tf.nest.map_structure(lambda own: tf.gather(own, rows), tensors)

        return tf.data.Dataset.range(_ENDLESS).map(batch, num_parallel_calls=-1).prefetch(-1)

    def _go_back_to_the_first_state(self) -> None:
        model, optimizer = self._model, self._model.optimizer
        if not self._first_state:
            with contextlib.suppress(Exception):  # Keras 2's older optimizers cannot.
                if not getattr(optimizer, "built", False):
                    optimizer.build(model.trainable_weights)
            self._first_state = [(own, own.numpy()) for own in (*model.weights, *_state(optimizer))]
        known = {id(own) for own, _ in self._first_state}
        made_since = [(own, 0 * own.numpy()) for own in _state(optimizer) if id(own) not in known]
        for variable, value in (*self._first_state, *made_since):
            variable.assign(value)


class _Loop:
    """One mode's compiled step. Cases share a model, so each puts its own step in for its turn."""

    def __init__(self, model: Any, name: str, mode: str) -> None:
        self._model, self._name, self._mode = model, f"{name}_function", mode
        self._set_mode()
        setattr(model, self._name, None)
        getattr(model, f"make_{self._name}")()
        self._step: Callable[..., Any] = getattr(model, self._name)

    @contextlib.contextmanager
    def timed(self, wait_after: Container[int] = ()) -> Iterator[list[float]]:
        """Gives the start of the first step, and the end of each.

        Keras's setting up and closing of its pipeline take far longer than many a step.
        """
        times: list[float] = []
        callers = []  # Keras's frame holds the pipeline, which so stays open until the end here.

        def step(*arguments: object) -> object:
            if not times:
                callers.append(sys._getframe(1))
                times.append(time.perf_counter())
            result = self._step(*arguments)
            if len(times) in wait_after:
                wait_for_the_device(sys.modules["tensorflow"])
            times.append(time.perf_counter())
            return result

        self._set_mode()
        setattr(self._model, self._name, step)
        try:
            yield times
        finally:
            callers.clear()

    def _set_mode(self) -> None:
        model, wants_xla = self._model, self._mode == "xla"
        model.run_eagerly = self._mode == "eager"
        if hasattr(type(model), "jit_compile"):
            model.jit_compile = wants_xla
        elif hasattr(model, "_jit_compile"):
            model._jit_compile = wants_xla
        if _uses_xla(model) != wants_xla:
            raise RuntimeError("this Keras does not use XLA for this model")


def with_policy(tf: Any, model: Any, policy: str) -> Any:
    """A saved model, as its script would have built it under that global policy."""
    with global_policy(tf, policy):
        rebuilt = type(model).from_config(_without_types(model.get_config()))
        if not rebuilt.built:  # Keras 3 leaves a Sequential's building to its loader.
            rebuilt.build(model.input_shape)
        rebuilt.set_weights(model.get_weights())
        if getattr(model, "optimizer", None) is not None:
            rebuilt.compile_from_config(model.get_compile_config())
    return rebuilt


@contextlib.contextmanager
def global_policy(tf: Any, policy: str) -> Iterator[None]:
    """Keras's layers take it when they are made."""
    policies = tf.keras.mixed_precision
    before = policies.global_policy()
    if policy != OWN_TYPE:
        policies.set_global_policy(policy)
    try:
        yield
    finally:
        policies.set_global_policy(before)


def _without_types(config: Any) -> Any:
    if isinstance(config, (list, tuple)):
        return type(config)(map(_without_types, config))
    if not isinstance(config, dict) or config.get("class_name") == "InputLayer":
        return config
    is_a_layer = "trainable" in config
    return {
        key: _without_types(own) for key, own in config.items() if key != "dtype" or not is_a_layer
    }


def _policy_of(model: Any) -> str:
    layers = (layer for layer in model._flatten_layers() if layer.weights and layer is not model)
    return str(next(layers, model).dtype_policy.name)


def _uses_xla(model: Any) -> bool:
    return getattr(model, "jit_compile", getattr(model, "_jit_compile", None)) is True


def _state(optimizer: Any) -> list[Any]:
    variables = optimizer.variables
    return list(variables() if callable(variables) else variables)


def _rows_of_its_embedding(tensor: Any) -> int | None:
    """Of the smallest in the layers that take this input, whose type may well be float32."""
    nodes = tensor._keras_history[0]._outbound_nodes
    takers = (getattr(node, "operation", None) or getattr(node, "layer", None) for node in nodes)
    layers = (own for taker in takers for own in getattr(taker, "_flatten_layers", list)())
    return min((own.input_dim for own in layers if type(own).__name__ == "Embedding"), default=None)


def _tuples(nest: Any) -> Any:
    """tf.data takes a list for one tensor."""
    if isinstance(nest, dict):
        return {name: _tuples(value) for name, value in nest.items()}
    return tuple(map(_tuples, nest)) if isinstance(nest, (list, tuple)) else nest
