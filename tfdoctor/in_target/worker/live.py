"""Imports TensorFlow and runs it. The doctor asks for one step at a time, to see which fails."""

from __future__ import annotations

import contextlib
import importlib
import inspect
import os
import sys
import tempfile
from typing import Any, Callable, Iterator, Mapping

from . import first_step, user_path
from .files import keras_settings_file

_FIRST_USES: dict[str, Callable[[Any, Any], object]] = {
    "keras": lambda keras, tf: keras.layers.Dense(1),  # Not called: its back end may be JAX.
    "tensorflow_probability": lambda tfp, tf: tfp.distributions.Normal(0.0, 1.0).log_prob(0.0),
    # Its import logs an error and swallows it. Importing `core` again raises it.
    "tensorflow_datasets": lambda tfds, tf: importlib.import_module("tensorflow_datasets.core"),
    "tensorflow_io": lambda io, tf: io.audio.encode_wav(tf.zeros((1, 1), tf.int16), 8000),
}


def import_tensorflow(variables: Mapping[str, str]) -> str:
    os.environ.update(variables)
    os.environ["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"  # The default takes the whole card.
    if not os.path.exists(keras_settings_file()):  # Keras would create it.
        os.environ["KERAS_HOME"] = os.path.join(os.devnull, "keras")
    user_path.forget_modules_that_pythonpath_replaces()
    with user_path.as_users_script():
        return str(getattr(importlib.import_module("tensorflow"), "__version__", ""))


def strays_imported() -> list[str]:
    return sorted(user_path.strays_imported)


def list_devices(only_gpus: list[str] | None) -> list[dict[str, str | None]]:
    """`only_gpus` names the cards that may be touched, where another job holds some."""
    if only_gpus is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(only_gpus) or "-1"
    tf = sys.modules["tensorflow"]
    with user_path.as_users_script():
        names = [short_name(device.name) for device in tf.config.list_logical_devices()]
        return [
            {"name": name, "description": _description(tf, name)}
            for name in names
            if name.startswith(("CPU", "GPU"))
        ]


def short_name(device: str) -> str:
    """Turn /job:localhost/replica:0/task:0/device:GPU:0 into GPU:0."""
    return device.rpartition("device:")[2]


def _description(tf: Any, name: str) -> str | None:
    kind, _, index = name.partition(":")
    cards = tf.config.get_visible_devices("GPU")
    if kind != "GPU" or len(cards) != len(tf.config.list_logical_devices("GPU")):
        return None
    details = tf.config.experimental.get_device_details(cards[int(index)])
    return str(details["device_name"]) if "device_name" in details else None


def run_op(op: str, device: str) -> None:
    """Run a small op there, and raise unless the device gave the right answer."""
    tf = sys.modules["tensorflow"]
    if op == "training":
        with user_path.as_users_script(), tf.device(device), private_temporary_folder():
            first_step.train(tf)
        return
    compute, expected = _OPS[op]
    with user_path.as_users_script(), tf.device(device):
        result = compute(tf, tf.constant([[1.0, 2.0], [3.0, 4.0]]))
        answer = [[round(value, 2) for value in row] for row in result.numpy().tolist()]
    require_placement(result, device)
    if answer != expected:
        raise ArithmeticError(f"the result is {answer}, not {expected}")


@contextlib.contextmanager
def private_temporary_folder() -> Iterator[None]:
    """AutoGraph writes a file for each function, and leaves it to an exit that we skip."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Without any, the step shows what the user would get.
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="tfdoctor-"))
            stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
            tempfile.tempdir = folder
        yield


def _scale(tf: Any, matrix: Any) -> Any:
    """These kernels are generated apart from the others, and fail alone on a card too new."""
    return tf.cast(tf.cast(matrix, tf.int64), tf.float32) * matrix


def _convolve(tf: Any, matrix: Any) -> Any:
    """Large enough that TensorFlow needs cuDNN, and cannot turn it into a product."""
    image = tf.reshape(tf.concat([matrix, matrix], 0), (1, 4, 2, 1))
    return tf.reshape(tf.nn.conv2d(image, tf.reshape(matrix, (2, 2, 1, 1)), 1, "VALID"), (1, -1))


def _compile(tf: Any, matrix: Any) -> Any:
    """`pow` comes from libdevice."""
    return with_xla(tf, lambda value: tf.pow(value, value))(matrix)


def in_mode(tf: Any, mode: str, function: Callable[..., Any], autograph: bool = False) -> Any:
    if mode == "xla":
        return with_xla(tf, function, autograph)
    return function if mode == "eager" else tf.function(function, autograph=autograph)


def with_xla(tf: Any, function: Callable[..., Any], autograph: bool = False) -> Any:
    """Our own functions have no Python control flow for AutoGraph, which leaves files behind."""
    has_new_name = "jit_compile" in inspect.signature(tf.function).parameters
    option = "jit_compile" if has_new_name else "experimental_compile"
    return tf.function(function, autograph=autograph, **{option: True})


_OPS: dict[str, tuple[Callable[[Any, Any], Any], list[list[float]]]] = {
    "product": (lambda tf, matrix: tf.matmul(matrix, matrix), [[7.0, 10.0], [15.0, 22.0]]),
    "element-wise": (_scale, [[1.0, 4.0], [9.0, 16.0]]),
    "convolution": (_convolve, [[30.0, 22.0, 30.0]]),
    "XLA": (_compile, [[1.0, 4.0], [27.0, 256.0]]),
}


def require_placement(tensor: Any, device: str) -> None:
    """TensorFlow moves an op to another device without a word when it has no kernel."""
    if short_name(tensor.device) != device:
        raise RuntimeError(f"it ran on {short_name(tensor.device)}, not on {device}")


def first_use(name: str) -> str:
    """Import a package and use it once, since several fail only then. Return its version.

    "keras" stands for `tf.keras`, whichever package is behind that.
    """
    tf = sys.modules["tensorflow"]
    with user_path.as_users_script(), tf.device("CPU:0"):
        module = _keras_of(tf) if name == "keras" else importlib.import_module(name)
        if name in _FIRST_USES:
            _FIRST_USES[name](module, tf)
        return str(getattr(module, "__version__", ""))


def _keras_of(tf: Any) -> Any:
    try:
        return tf.keras.layers and tf.keras
    except ImportError as error:
        # TensorFlow says "Keras cannot be imported", whatever the reason was.
        raise (error.__context__ or error) from None
