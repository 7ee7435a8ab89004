"""Small networks in plain ops, so that the figures do not depend on the Keras in use."""

from __future__ import annotations

import importlib
from typing import Any

from . import Case, InMode, Workload, checked_against_cpu

_SIDE = 32
_CLASSES = 10
_CHANNELS = (3, 16, 32, 64)
_LEARNING_RATE = 0.1
_WIDTH = 16
_HOPS = 8
_EDGES_PER_NODE = 3
_LAYERS = (64, 128, 128, 8)


def prepare(tf: Any, case: Case, in_mode: InMode) -> Workload:
    numpy = importlib.import_module("numpy")
    build = {"conv": _training_step, "graphnet": _message_passing, "inference": _inference}
    function, arrays, work = build[case.workload](tf, numpy.random.RandomState(0), case.size)
    arrays = [array.astype(case.dtype if array.dtype.kind == "f" else "int32") for array in arrays]
    return checked_against_cpu(tf, function, arrays, in_mode, work)


def _weights(random: Any, *shape: int) -> Any:
    values = random.standard_normal(shape)
    return values * (shape[-1] / values.size) ** 0.5


def _training_step(tf: Any, random: Any, batch: int) -> tuple[Any, list[Any], int]:
    """Three convolutions and a dense layer, forward and back, in images."""

    def step(images: Any, labels: Any, *weights: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(weights)
            for index, kernel in enumerate(weights[:-1]):
                images = tf.nn.relu(tf.nn.conv2d(images, kernel, 2 if index else 1, "SAME"))
            logits = tf.matmul(tf.reduce_mean(images, (1, 2)), weights[-1])
            loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits))
        updates = [-_LEARNING_RATE * slope for slope in tape.gradient(loss, weights)]
        return tf.concat([tf.reshape(update, (-1,)) for update in updates], 0)

    kernels = [_weights(random, 3, 3, *pair) for pair in zip(_CHANNELS, _CHANNELS[1:])]
    images = random.standard_normal((batch, _SIDE, _SIDE, _CHANNELS[0]))
    labels = random.randint(_CLASSES // 2, size=batch)  # Lopsided, so that the slope is steep.
    return step, [images, labels, *kernels, _weights(random, _CHANNELS[-1], _CLASSES)], batch


def _message_passing(tf: Any, random: Any, nodes: int) -> tuple[Any, list[Any], int]:
    """A chain of tiny ops on one graph, each waiting for the last, in graphs."""

    def step(states: Any, senders: Any, receivers: Any, weights: Any) -> Any:
        for _ in range(_HOPS):
            messages = tf.nn.relu(tf.matmul(tf.gather(states, senders), weights))
            states = tf.tanh(
                states + 0.1 * tf.math.unsorted_segment_sum(messages, receivers, nodes)
            )
        return states

    edges = random.randint(nodes, size=(2, _EDGES_PER_NODE * nodes))
    states = random.standard_normal((nodes, _WIDTH))
    return step, [states, *edges, _weights(random, _WIDTH, _WIDTH)], 1


def _inference(tf: Any, random: Any, batch: int) -> tuple[Any, list[Any], int]:
    """Three dense layers, in examples."""

    def step(examples: Any, *weights: Any) -> Any:
        for matrix in weights[:-1]:
            examples = tf.nn.relu(tf.matmul(examples, matrix))
        return tf.matmul(examples, weights[-1])

    weights = [_weights(random, *pair) for pair in zip(_LAYERS, _LAYERS[1:])]
    return step, [random.standard_normal((batch, _LAYERS[0])), *weights], batch
