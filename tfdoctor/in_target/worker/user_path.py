"""The two views of sys.path.

The worker's own imports see neither the current folder nor PYTHONPATH. Inside
`as_users_script()`, imports see what a script started in the current folder would see, except
that stray files are not run: they are the user's programs, and may do anything.
"""

from __future__ import annotations

import builtins
import contextlib
import functools
import os
import sys
from importlib.machinery import FrozenImporter, ModuleSpec, PathFinder
from types import ModuleType
from typing import Any, Iterator

from .files import names_in

entries: list[str] = []
strays_imported: set[str] = set()
_loaded_at_start: set[str] = set()


def remember(users_path: list[str], loaded_at_start: set[str]) -> None:
    entries[:] = users_path
    _loaded_at_start.update(loaded_at_start)


@contextlib.contextmanager
def as_users_script() -> Iterator[None]:
    _prepare_once()
    own_path = sys.path[:]
    sys.path[:] = entries
    try:
        yield
    finally:
        entries[:] = sys.path
        sys.path[:] = own_path


@functools.lru_cache(maxsize=None)
def stray_files() -> dict[str, str]:
    """The paths of files in the current folder that hide a real module, by module name."""
    if not any(map(_is_here, entries)):
        return {}
    strays = {}
    for name in module_names("."):
        mine = PathFinder.find_spec(name, [""])
        if mine is None or mine.origin is None or not mine.has_location:
            continue  # A plain folder never hides a module.
        if not _is_built_in(name) and _hides_real_module(mine):
            is_package = mine.submodule_search_locations is not None
            strays[name] = os.path.dirname(mine.origin) if is_package else mine.origin
    return strays


def _hides_real_module(mine: ModuleSpec) -> bool:
    real = _find_elsewhere(mine.name)
    is_script = mine.submodule_search_locations is None
    if real is None or real.origin is None:
        return is_script and mine.name == "tensorflow"
    if os.path.realpath(real.origin) == os.path.realpath(mine.origin or ""):
        return False
    if mine.name == "tensorflow" or PathFinder.find_spec(mine.name, _standard_library()):
        return True
    # A copy of the same shape (a vendored six.py, a checkout of keras/) is a library in use.
    return is_script and real.submodule_search_locations is not None


def _standard_library() -> list[str]:
    library = os.path.dirname(os.__file__)
    return [library, os.path.join(library, "lib-dynload")]


def _find_elsewhere(name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(name, [entry for entry in entries if not _is_here(entry)])


def _is_here(entry: str) -> bool:
    """PYTHONPATH often leads to the current folder too, by a dot or a colon too many."""
    try:
        return os.path.samefile(entry or ".", ".")
    except OSError:
        return False


def _is_built_in(name: str) -> bool:
    """Python has these before it looks at any folder."""
    return (
        name in _loaded_at_start
        or name in sys.builtin_module_names
        or FrozenImporter.find_spec(name) is not None
    )


def module_names(folder: str) -> list[str]:
    names = {file[:-3] if file.endswith(".py") else file for file in names_in(folder)}
    return sorted(name for name in names if name.isidentifier())


class _StrayFileBypass:
    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in stray_files():
            return None
        strays_imported.add(name)
        real = _find_elsewhere(name)
        if real is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return real


@functools.lru_cache(maxsize=None)
def _prepare_once() -> None:
    strays = stray_files()
    real_import = builtins.__import__
    if not strays:
        return
    sys.meta_path.insert(0, _StrayFileBypass())

    # No finder is asked for a module that the worker has already loaded for itself.
    def watching_import(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        importer = (globals or {}).get("__name__") or ""
        if level == 0 and name in strays and "" in sys.path and "tfdoctor" not in importer:
            strays_imported.add(name)
        return real_import(name, globals, locals, fromlist, level)

    builtins.__import__ = watching_import


def forget_modules_that_pythonpath_replaces() -> None:
    """Let TensorFlow get a `json.py` on PYTHONPATH, as it would, not the worker's `json`."""
    for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep):
        for name in module_names(folder):
            loaded = sys.modules.get(name)
            if loaded is None or _is_built_in(name) or name in stray_files():
                continue
            users = _find_elsewhere(name)
            if users is not None and users.origin != getattr(loaded, "__file__", None):
                del sys.modules[name]
