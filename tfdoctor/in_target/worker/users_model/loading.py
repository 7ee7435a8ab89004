"""Turns what --model names into a subject."""

from __future__ import annotations

import functools
import importlib
import importlib.util
import inspect
import json
import os
import random
import re
import sys
import zipfile
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any, Callable

from . import OWN_TYPE, Spec, Subject, Unusable, own_code
from .examples import USUAL_BATCH
from .functions import SavedFunction, Step
from .keras_models import KerasModel, global_policy, with_policy
from .samplers import LogProbability

_UNKNOWN_OBJECT = re.compile(
    r"Could not locate \w+ '[^']+'|Unknown [\w ]+: ?'?\w+'?|Could not deserialize \w+ '[^']+'"
)


def load(tf: Any, spec: Spec, dtype: str) -> Subject:
    if not os.path.exists(spec.file):
        raise Unusable("missing", f"There is no {spec.file} in the target.")
    if spec.function:
        return _from_function(tf, spec, spec.function, dtype)
    if os.path.isfile(os.path.join(spec.file, "saved_model.pb")):
        own_code.require_none_in_saved_model(spec)
        return SavedFunction(tf, spec)
    if os.path.isdir(spec.file):
        raise Unusable("not-a-model", "It is a folder without a saved_model.pb.")
    return _from_keras_file(tf, spec, dtype)


def _from_keras_file(tf: Any, spec: Spec, dtype: str) -> Subject:
    own_code.require_none_in_keras_file(spec)
    objects = vars(_module(spec.custom_objects)) if spec.custom_objects else {}
    objects = {name: value for name, value in objects.items() if callable(value)}
    read = tf.keras.models.load_model
    if "safe_mode" in inspect.signature(read).parameters:
        read = functools.partial(read, safe_mode=not spec.allows_code)
    with tf.keras.utils.custom_object_scope(objects):
        try:
            model = read(spec.file)
        except Exception:  # Often only its loss or optimizer is at fault.
            try:
                model = read(spec.file, compile=False)
            except Exception as error:
                unknown = _UNKNOWN_OBJECT.findall(str(error))
                if not unknown or re.search("Functional|Sequential", unknown[-1]):
                    _require_the_same_keras(tf, spec.file)
                if unknown:
                    raise Unusable("custom-objects", f"{unknown[-1]}.") from None
                raise
        has_optimizer = getattr(model, "optimizer", None) is not None
        if has_optimizer:
            # The one that Keras 3 reads from a .h5 file refuses to train.
            model.optimizer = type(model.optimizer).from_config(model.optimizer.get_config())
        if dtype != OWN_TYPE:
            if spec.allows_code:
                _let_lambdas_be_rebuilt(tf)
            model = with_policy(tf, model, dtype)
    subject = KerasModel(tf, spec, model)
    is_keras_3 = hasattr(tf.keras, "ops")
    if has_optimizer and is_keras_3 and spec.file.lower().endswith((".h5", ".hdf5")):
        subject.notes += ("To train it, `compile` it again: Keras 3 cannot use a .h5's optimizer.",)
    return subject


def _let_lambdas_be_rebuilt(tf: Any) -> None:
    """Keras 2 does not export this switch, and its early releases need none."""
    module = inspect.getmodule(tf.keras.utils.deserialize_keras_object)
    switch = getattr(module, "enable_unsafe_deserialization", None)
    if switch is not None:
        switch()


def _require_the_same_keras(tf: Any, file: str) -> None:
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            saved_by = json.loads(archive.read("metadata.json")).get("keras_version", "")
    else:
        with importlib.import_module("h5py").File(file, "r") as saved:
            saved_by = str(saved.attrs.get("keras_version", ""))
    ours = "3" if hasattr(tf.keras, "ops") else "2"
    if saved_by[:1] in ("2", "3") and saved_by[0] != ours:
        raise Unusable(
            "other-keras", f"Keras {saved_by} saved it, and Keras {ours} cannot read it."
        )


def _from_function(tf: Any, spec: Spec, name: str, dtype: str) -> Subject:
    function = getattr(_module(spec.file), name, None)
    if not callable(function):
        raise Unusable("not-a-model", f"{spec.file} defines no function `{name}`.")
    takes_a_batch = "batch_size" in inspect.signature(function).parameters
    batch = spec.batch_size or (_default_batch(function) if takes_a_batch else None)

    def build(size: int | None) -> Any:
        _seed(tf)
        with global_policy(tf, dtype):
            return function(batch_size=size) if takes_a_batch else function()

    made = build(batch)
    first, *rest = made if isinstance(made, (tuple, list)) and made else [made]
    if hasattr(first, "fit") and hasattr(first, "layers") and len(rest) <= 2:
        subject = KerasModel(tf, spec._replace(batch_size=batch), first, *rest)
        if dtype not in (OWN_TYPE, subject.precision):
            raise Unusable("inputs", "it sets its own precision")
        return subject
    if callable(first) and len(rest) == 1:
        return LogProbability(tf, spec, first, rest[0])
    if callable(first) and not rest:
        return Step(tf, first, build, batch if takes_a_batch else None)
    raise Unusable("not-a-model", f"`{name}` returned {type(made).__name__}.")


def _default_batch(function: Callable[..., Any]) -> int:
    default = inspect.signature(function).parameters["batch_size"].default
    return default if isinstance(default, int) else USUAL_BATCH


def _seed(tf: Any) -> None:
    """So that each process, on each machine, builds the same weights."""
    random.seed(0)
    importlib.import_module("numpy").random.seed(0)
    tf.random.set_seed(0)
    getattr(tf.keras.utils, "set_random_seed", random.seed)(0)


@functools.lru_cache(maxsize=None)
def _module(file: str) -> ModuleType:
    """Imported as a script would find it, but not as `__main__`."""
    if not os.path.isfile(file):
        raise Unusable("missing", f"There is no {file} in the target.")
    path = os.path.abspath(file)
    name = os.path.splitext(os.path.basename(path))[0]
    name = f"users_{name}" if name in sys.modules else name
    loader = SourceFileLoader(name, path)
    found = importlib.util.spec_from_file_location(name, path, loader=loader)
    assert found is not None
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    sys.path.insert(0, os.path.dirname(path))
    sys.argv[:] = [file]
    _seed(sys.modules["tensorflow"])
    loader.exec_module(module)
    return module
