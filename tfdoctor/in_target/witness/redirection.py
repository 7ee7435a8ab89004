"""Moves a trial out of the user's environment and folder, however its Python was started."""

from __future__ import annotations

import os
import sys


def redirect(prefixes: list[str], python: str | None, folders: dict[str, str]) -> None:
    """A Python of one of `prefixes` starts again as `python`. `folders` maps each to its copy."""
    if folders:
        os.chdir(_moved(os.getcwd(), folders))
        _import_from_the_copy(folders)
    if python is None or os.path.realpath(sys.prefix) not in prefixes:
        return
    words = [python, *(_moved(word, folders) for word in _command_line()[1:])]
    if sys.platform == "win32":  # There, exec leaves the parent thinking that it has ended.
        import subprocess

        os._exit(subprocess.call(words))
    os.execv(python, words)


def _import_from_the_copy(folders: dict[str, str]) -> None:
    """An editable package may write beside its own files."""
    sys.path[:] = [
        entry if "site-packages" in entry else _moved(entry, folders) for entry in sys.path
    ]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools' finder, for a package in a flat layout.
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: _moved(path, folders) for package, path in mapping.items()})


def _moved(path: str, folders: dict[str, str]) -> str:
    for real, copy in folders.items():
        if (path + os.sep).startswith(real + os.sep) and os.path.lexists(copy + path[len(real) :]):
            return copy + path[len(real) :]
    return path


def _command_line() -> list[str]:
    if hasattr(sys, "orig_argv"):  # From Python 3.10.
        return list(sys.orig_argv)
    with open("/proc/self/cmdline", "rb") as file:
        return [os.fsdecode(word) for word in file.read().split(b"\0")[:-1]]
