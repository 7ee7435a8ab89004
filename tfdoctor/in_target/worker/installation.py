"""TensorFlow's files, found without importing it."""

from __future__ import annotations

import importlib.util
import os
from typing import Sequence

from . import user_path
from .files import read_text

_ALWAYS_IMPORTED = "python/framework/ops.py"


def describe(files: Sequence[str]) -> dict[str, object] | None:
    """Where `import tensorflow` leads, and the text of `files` there. None: not installed."""
    folder = tensorflow_folder()
    if folder is None:
        return None
    return {
        "location": folder,
        "files": {file: read_text(os.path.join(folder, file)) for file in files},
        "lacks_bytecode": _lacks_bytecode(os.path.join(folder, _ALWAYS_IMPORTED)),
    }


def tensorflow_folder() -> str | None:
    with user_path.as_users_script():
        try:
            spec = importlib.util.find_spec("tensorflow")
        except ImportError:
            return None
    if spec is None or spec.origin is None:
        return None  # A folder without __init__.py is what an uninstall leaves behind.
    return os.path.dirname(spec.origin) if spec.submodule_search_locations else spec.origin


def _lacks_bytecode(source: str) -> bool:
    if not os.path.exists(source) or os.path.exists(importlib.util.cache_from_source(source)):
        return False
    is_writable = os.access(os.path.dirname(source), os.W_OK) or "PYTHONPYCACHEPREFIX" in os.environ
    return bool(os.environ.get("PYTHONDONTWRITEBYTECODE")) or not is_writable
