"""Imports a package in a process of its own, since many change how TensorFlow loads."""

from __future__ import annotations

import os
import shutil
import site
import subprocess
import sys
import tempfile

from .files import keras_settings_file

BACKEND_MARKER = "@tfdoctor-keras-backend:"
_TAIL_BYTES = 30_000
_PROGRAM = f"""
import faulthandler, importlib, os, sys
faulthandler.enable(all_threads=False)
importlib.import_module(sys.argv[1])
config = sys.modules.get("keras.src.backend.config")
print("\\n{BACKEND_MARKER}" + (config.backend() if config else ""), flush=True)
os._exit(0)
"""
_HOMES = ("HOME", "USERPROFILE", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "TMPDIR")


def try_import(module: str, seconds: float, is_named: bool) -> tuple[int | None, str]:
    """Its exit status, or None if time ran out, and the end of what it printed.

    Only a module that the user has named sees the current folder, where it may lie.
    """
    with tempfile.TemporaryDirectory(prefix="tfdoctor-") as home, tempfile.TemporaryFile() as log:
        try:
            status: int | None = subprocess.call(
                [sys.executable, "-B", "-c", _PROGRAM, module],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=None if is_named else home,
                env=_variables(home),
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            status = None
        log.seek(max(0, log.tell() - _TAIL_BYTES))
        return status, log.read().decode(errors="replace")


def _variables(home: str) -> dict[str, str]:
    """What it writes for its user goes to `home`. What it reads of Keras's stays the same."""
    if os.path.isfile(keras_settings_file()):
        shutil.copy(keras_settings_file(), home)
    variables = {**os.environ, **dict.fromkeys((*_HOMES, "KERAS_HOME"), home)}
    variables["PYTHONUSERBASE"] = site.getuserbase()
    variables["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
    if os.environ.get("PYTHONPATH"):
        entries = os.environ["PYTHONPATH"].split(os.pathsep)
        variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, entries))
    return variables
