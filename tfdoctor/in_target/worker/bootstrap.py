"""The first code to run in the target: it makes the modules that were sent importable.

Until sys.path is made safe, any import could be a stray file, even `typing` or `__future__`.
Hence the quoted annotations.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

PACKAGE = "_tfdoctor_worker"


class SentModules:
    """An importer for sources that are held in memory."""

    def __init__(self, sources: "dict[str, str]") -> None:
        self._sources = {f"{PACKAGE}.{name}": source for name, source in sources.items()}

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        is_package = f"{name}.__init__" in self._sources
        if not is_package and name not in self._sources:
            return None
        from importlib.machinery import ModuleSpec

        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: "ModuleSpec") -> None:
        return None

    def exec_module(self, module: "ModuleType") -> None:
        name = module.__name__
        source = self._sources.get(name) or self._sources[f"{name}.__init__"]
        exec(compile(source, f"<{name}>", "exec", dont_inherit=True), module.__dict__)


def _path_without_users_folders() -> "list[str]":
    library = os.path.dirname(os.__file__)
    pythonpath = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    users = {os.path.abspath(entry) for entry in pythonpath} if pythonpath != [""] else set()
    return [library, *(entry for entry in sys.path if entry and entry not in users)]


def start(sources: "dict[str, str]", module: str, function: str) -> None:
    sys.dont_write_bytecode = True
    users_path = sys.path[:]
    loaded_at_start = set(sys.modules)
    sys.path[:] = _path_without_users_folders()
    __import__("importlib.machinery")
    sys.meta_path.insert(0, SentModules(sources))

    __import__(f"{PACKAGE}.user_path")
    sys.modules[f"{PACKAGE}.user_path"].remember(users_path, loaded_at_start)
    __import__(f"{PACKAGE}.{module}")
    getattr(sys.modules[f"{PACKAGE}.{module}"], function)()
