"""Imports a package and uses it once. Several import well and fail only when they are used."""

from __future__ import annotations

import importlib
import sys
from typing import Any, Callable

from . import user_path

_USES: dict[str, Callable[[Any, Any], object]] = {
    "keras": lambda keras, tf: keras.layers.Dense(1),  # Not called: its back end may be JAX.
    "tensorflow_probability": lambda tfp, tf: tfp.distributions.Normal(0.0, 1.0).log_prob(0.0),
    # Its import logs an error and swallows it. Importing `core` again raises it.
    "tensorflow_datasets": lambda tfds, tf: importlib.import_module("tensorflow_datasets.core"),
    "tensorflow_io": lambda io, tf: io.audio.encode_wav(tf.zeros((1, 1), tf.int16), 8000),
}


def use(name: str) -> str:
    """Return its version. "keras" stands for `tf.keras`, whichever package is behind that."""
    tf = sys.modules["tensorflow"]
    with user_path.as_users_script(), tf.device("CPU:0"):
        module = _keras_of(tf) if name == "keras" else importlib.import_module(name)
        if name in _USES:
            _USES[name](module, tf)
        return str(getattr(module, "__version__", ""))


def _keras_of(tf: Any) -> Any:
    try:
        return tf.keras.layers and tf.keras
    except ImportError as error:
        # TensorFlow says "Keras cannot be imported", whatever the reason was.
        raise (error.__context__ or error) from None
