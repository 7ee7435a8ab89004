"""Trains one step, as a user's program would: from NumPy arrays, and back to one."""

from __future__ import annotations

import importlib
from typing import Any

_RATE = 0.1
# One step of gradient descent on the mean squared error, from weights of zero.
_INPUTS, _TARGETS, _PREDICTED = [[1.0, 2.0], [3.0, 4.0]], [[1.0], [2.0]], [3.0, 6.4]


def train(tf: Any) -> None:
    numpy = importlib.import_module("numpy")
    inputs, targets = numpy.array(_INPUTS, "float32"), numpy.array(_TARGETS, "float32")
    is_ours = tf.keras.backend.backend() == "tensorflow"
    predicted = (_with_keras if is_ours else _without_keras)(tf, inputs, targets)
    answer = [round(value, 1) for value in predicted.numpy().ravel().tolist()]
    if answer != _PREDICTED:
        raise ArithmeticError(f"after one step the model predicts {answer}, not {_PREDICTED}")


def _with_keras(tf: Any, inputs: Any, targets: Any) -> Any:
    keras = tf.keras
    model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="zeros")])
    model.compile(optimizer=keras.optimizers.SGD(_RATE), loss="mse")
    model.fit(inputs, targets, verbose=0)
    return model(inputs)


def _without_keras(tf: Any, inputs: Any, targets: Any) -> Any:
    """Keras would run on JAX or PyTorch here, which says nothing of TensorFlow."""
    kernel, bias = tf.Variable(tf.zeros((2, 1))), tf.Variable(0.0)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.matmul(inputs, kernel) + bias - targets) ** 2)
    for weight, gradient in zip((kernel, bias), tape.gradient(loss, (kernel, bias))):
        weight.assign_sub(_RATE * gradient)
    return tf.matmul(inputs, kernel) + bias
