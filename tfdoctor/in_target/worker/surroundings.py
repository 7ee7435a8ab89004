"""What lies around the environment: other Pythons, notebook kernels and Keras's settings."""

from __future__ import annotations

import glob
import json
import os
import shutil
import sys
from typing import Any

from .files import keras_settings_file, read_text


def other_pythons() -> list[dict[str, object]]:
    """The environments that the user's commands lead to, and whether each has TensorFlow."""
    found = {
        "`python` on PATH": _prefix_of(shutil.which("python") or shutil.which("python3")),
        "`pip` on PATH": _prefix_of(shutil.which("pip") or shutil.which("pip3")),
        "VIRTUAL_ENV": os.environ.get("VIRTUAL_ENV"),
        "CONDA_PREFIX": os.environ.get("CONDA_PREFIX"),
        **{f"./{name}": os.path.abspath(name) for name in (".venv", "venv") if os.path.isdir(name)},
        "this environment": sys.prefix,
    }
    return [_describe(route, prefix) for route, prefix in found.items() if prefix]


def kernels() -> list[dict[str, object]]:
    """Jupyter's Python kernels that name their interpreter by its path."""
    found = []
    for folder in _jupyter_folders():
        for path in sorted(glob.glob(os.path.join(glob.escape(folder), "kernels/*/kernel.json"))):
            command = _json_object(path).get("argv")
            if not isinstance(command, list) or "ipykernel" not in str(command):
                continue
            program = str(command[0])
            if os.path.basename(program).startswith("python"):
                # A bare `python` is that of the environment which holds the kernel.
                is_own = not os.path.isabs(program) and path.startswith(sys.prefix + os.sep)
                prefix = sys.prefix if is_own else _prefix_of(program)
                if prefix:
                    found.append(_describe(os.path.dirname(path), prefix))
    return found


def keras_settings() -> list[dict[str, str]]:
    path = keras_settings_file()
    backend = _json_object(path).get("backend")
    return [{"path": path, "backend": backend}] if isinstance(backend, str) else []


def manifest(folder: str | None, names: list[str]) -> str:
    """Poetry's own folder of environments does not say whose each is: take the nearest project."""
    place = folder or os.getcwd()
    while True:
        texts = (read_text(os.path.join(place, name)) for name in names)
        text = next(filter(None, texts), "")
        if text or folder or place == os.path.dirname(place):
            return text
        place = os.path.dirname(place)


def _jupyter_folders() -> list[str]:
    users = {
        "win32": os.path.join(os.environ.get("APPDATA", ""), "jupyter"),
        "darwin": os.path.expanduser("~/Library/Jupyter"),
    }.get(sys.platform, os.path.expanduser("~/.local/share/jupyter"))
    return [os.environ.get("JUPYTER_DATA_DIR", users), os.path.join(sys.prefix, "share", "jupyter")]


def _prefix_of(program: str | None) -> str | None:
    if program is None or not os.path.isabs(program):
        return None
    folder = os.path.dirname(program)
    if os.path.basename(folder) == "shims":
        return None  # A version manager decides where it leads.
    prefix = os.path.dirname(folder) if os.path.basename(folder) in ("bin", "Scripts") else folder
    real = os.path.realpath(program)
    # Only a venv's Python has a prefix of its own through a link; /usr/local/bin/python has not.
    if real != program and not os.path.exists(os.path.join(prefix, "pyvenv.cfg")):
        return _prefix_of(real)
    return prefix


def _describe(route: str, prefix: str) -> dict[str, object]:
    patterns = ("lib/python3*/*-packages", "local/lib/python3*/*-packages", "Lib/site-packages")
    tensorflows = [
        os.path.dirname(path)
        for pattern in patterns
        for path in glob.glob(os.path.join(glob.escape(prefix), pattern, "tensorflow/__init__.py"))
    ]
    return {
        "route": route,
        "prefix": prefix,
        "is_target": os.path.realpath(prefix) == os.path.realpath(sys.prefix),
        "tensorflow": min(tensorflows, default=None),
    }


def _json_object(path: str) -> dict[str, Any]:
    try:
        fields = json.loads(read_text(path) or "")
    except (ValueError, RecursionError):
        return {}
    return fields if isinstance(fields, dict) else {}
