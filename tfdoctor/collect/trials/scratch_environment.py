"""A venv in which packages can be changed freely.

As a twin of the target, it holds hard links to the target's own files. So editable, local and
conda packages are there as they are, at no cost in disk. Installers replace files and never write
into them, which keeps the target safe.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from tfdoctor.collect.file_trees import mirror
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.program.witness import START_LINE
from tfdoctor.model.environment import Python
from tfdoctor.model.packages import name_in_entry

_SCRIPTS = "Scripts" if os.name == "nt" else "bin"
_LARGEST_SCRIPT_BYTES = 1 << 20
# Compiled packages find conda's libraries, and some find their data, from their own place.
_BESIDE_THE_PACKAGES = ("lib", "share", "etc", "ssl", "Library")


class ScratchEnvironment:
    def __init__(self, folder: Path, python: str, uv: Uv) -> None:
        self.prefix = folder / "env"
        self.scripts = self.prefix / _SCRIPTS
        self.python = self.scripts / ("python.exe" if os.name == "nt" else "python")
        self._untouched = folder / "untouched"
        self._uv = uv
        self._is_changed = False
        uv.make_environment(self.prefix, python)
        pattern = "Lib/site-packages" if os.name == "nt" else "lib/*/site-packages"
        self._site = next(self.prefix.glob(pattern))
        # The last by name, so that editable packages are on the path by then.
        (self._site / "zzz-tfdoctor.pth").write_text(START_LINE)
        self._remember()

    def become_twin_of(self, target: Python, site_folders: Sequence[str]) -> None:
        """`site_folders` hold its packages, in the order in which it searches them."""
        for folder in site_folders:
            _merge(Path(folder), self._site)
        if target.layout != "system":
            self._copy_scripts(Path(target.prefix))
        if target.layout == "conda":
            for name in _BESIDE_THE_PACKAGES:
                self._add_missing(Path(target.prefix, name), self.prefix / name)
        self._remember()

    def change(self, remove: Sequence[str], install: Sequence[str]) -> None:
        """From its first state, whatever was changed before."""
        if self._is_changed:
            for name, folder in (("site", self._site), ("scripts", self.scripts)):
                mirror(self._untouched / name, folder)
        self._is_changed = bool(remove or install)
        if remove:
            self._uv.uninstall(self.python, remove)
        if install:
            self._uv.install(self.python, install)

    def _remember(self) -> None:
        mirror(self._site, self._untouched / "site")
        mirror(self.scripts, self._untouched / "scripts")

    def _copy_scripts(self, prefix: Path) -> None:
        """Console scripts name their Python. Other programs are still found on PATH."""
        for script in (prefix / _SCRIPTS).glob("*"):
            copy = self.scripts / script.name
            is_small = script.is_file() and script.stat().st_size < _LARGEST_SCRIPT_BYTES
            if os.path.lexists(copy) or not is_small:
                continue
            text, own = script.read_bytes(), os.fsencode(prefix / _SCRIPTS / "python")
            if text.startswith(b"#!") and own in text:
                copy.write_bytes(text.replace(own, os.fsencode(self.python)))
                copy.chmod(0o755)

    def _add_missing(self, source: Path, target: Path) -> None:
        for path in source.glob("*"):
            if not re.fullmatch(r"python3\.\d+", path.name):
                mirror(path, target / path.name)


def _merge(source: Path, site: Path) -> None:
    """What is there already hides what comes later, as on sys.path."""
    present = set(_distributions(os.listdir(site)))
    for name in os.listdir(source):
        if name == "__pycache__" or present.intersection(_distributions([name])):
            continue
        original, copy = source / name, site / name
        is_a_namespace = original.is_dir() and not any(copy.glob("__init__.py"))
        if not os.path.lexists(copy):
            # Through a link, uninstalling would delete the real files.
            mirror(Path(os.path.realpath(original)), copy)
        elif is_a_namespace and copy.is_dir():
            _merge(original, copy)


def _distributions(names: Iterable[str]) -> Iterable[str]:
    records = (name for name in names if name.endswith((".dist-info", ".egg-info")))
    return map(name_in_entry, records)
