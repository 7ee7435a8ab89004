"""The folder through which the witness gets into a program's Pythons, and their reports return."""

import ast
import marshal
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

FOLDER_VARIABLE = "TFDOCTOR_WITNESS"
# For a .pth file, which also reaches a Python whose launcher has replaced PYTHONPATH.
START_LINE = (
    f"import os, sys; folder = os.environ.get('{FOLDER_VARIABLE}'); folder and ("
    "sys.path.insert(0, folder), "
    "__import__('_tfdoctor_target.witness.reporting').witness.reporting.start(folder), "
    "sys.path.remove(folder))\n"
)

_IN_TARGET = Path(__file__).parents[2] / "in_target"


class Report(msgspec.Struct):
    """Each Python gives one as it starts, and another if it ends in good order."""

    pid: int
    executable: str
    prefix: str
    is_outermost: bool = False  # No other Python started it. Only its first report says so.
    has_ended: bool = False
    exit_status: int | None = None  # Where it is known.
    modules: tuple[str, ...] = ()
    keras_backend: str | None = None
    raised: dict[str, Any] | None = None
    stack: tuple[tuple[str, int], ...] = ()
    uses: tuple[str, ...] = ()


class Redirection(msgspec.Struct, frozen=True):
    """The arguments of the witness's `redirect`."""

    prefixes: Sequence[str] = ()
    python: str | None = None
    folders: Mapping[str, str] = {}


class Witness:
    def __init__(self, folder: Path, redirection: Redirection) -> None:
        self._folder = folder
        package = folder / "_tfdoctor_target"
        shutil.copytree(_IN_TARGET / "witness", package / "witness")
        (package / "worker").mkdir()
        for name in ("__init__.py", "worker/__init__.py", "worker/failures.py"):
            shutil.copy(_IN_TARGET / name, package / name)
        shutil.copy(_IN_TARGET / "witness" / "sitecustomize.py", folder)
        (folder / "settings").write_bytes(marshal.dumps(msgspec.to_builtins(redirection), 2))

    def added_to(self, variables: Mapping[str, str]) -> dict[str, str]:
        entries = filter(None, [str(self._folder), variables.get("PYTHONPATH")])
        own = {"PYTHONPATH": os.pathsep.join(entries), FOLDER_VARIABLE: str(self._folder)}
        return {**variables, **own}

    def reports(self) -> list[Report]:
        """In the order in which they were written."""
        file = self._folder / "reports"
        found = []
        for line in file.read_text("ascii").splitlines() if file.exists() else ():
            try:
                found.append(msgspec.convert(ast.literal_eval(line), Report))
            except (SyntaxError, ValueError, msgspec.ValidationError):  # It was ended in mid-line.
                continue
        return found
