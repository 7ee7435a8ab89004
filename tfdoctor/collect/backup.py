"""Keeps an environment's files until a repair is verified, and can put them all back.

Installers have no transactions, and a locally built package cannot be downloaded again. They do
replace files and never write into them, so hard links keep the old contents at no cost in disk.
"""

import json
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

import psutil

from tfdoctor.base.errors import BadInput
from tfdoctor.model.environment import BACKUP_FOLDER, Python

# The few files that are appended to or edited in place, and so need real copies.
_EDITED_IN_PLACE = (".pth", "history")
# In a base conda environment, these hold other environments and the download cache.
_NOT_PART_OF_IT = ("envs", "pkgs", BACKUP_FOLDER)


class Backup:
    def __init__(self, python: Python) -> None:
        self._python = python
        self._prefix = Path(os.path.realpath(python.prefix))
        self.folder = self._prefix / BACKUP_FOLDER
        self._files = self.folder / "files"
        self._owner = self.folder / "owner.json"
        self._complete = self.folder / "complete"  # From then on the environment may differ.

    def require_abandoned(self) -> None:
        try:
            host, pid = json.loads(self._owner.read_bytes())
        except (OSError, ValueError, TypeError):
            return
        if host == socket.gethostname() and pid != os.getpid() and psutil.pid_exists(pid):
            raise BadInput(
                f"Another `tfdoctor fix` (process {pid}) is repairing {self._prefix}. "
                f"If that process is something else, delete {self._owner}."
            )

    def take(self) -> None:
        self.folder.mkdir()  # Fails if another repair got there first.
        try:
            self._owner.write_text(json.dumps([socket.gethostname(), os.getpid()]))
            self._files.mkdir()
            for root in self._roots():
                _mirror(self._prefix / root, self._files / root)
            self._complete.touch()
        except BaseException:
            self.discard()
            raise

    def restore(self) -> None:
        """The backup stays whole until the end, so this can be interrupted and run again."""
        if self._complete.exists():
            for root in {*self._roots(), *self._roots(self._files)}:
                _mirror(self._files / root, self._prefix / root)
        self.discard()

    def discard(self) -> None:
        self._complete.unlink(missing_ok=True)  # First, so that half a backup is never restored.
        shutil.rmtree(self.folder, ignore_errors=True)

    def _roots(self, top: Path | None = None) -> Iterator[str]:
        """A venv may be made in a project's own folder, so only what installers write is taken."""
        if self._python.layout == "conda":
            names = os.listdir(top or self._prefix)
            yield from (name for name in names if name not in _NOT_PART_OF_IT)
        else:
            yield os.path.relpath(self._python.site_packages or "", self._prefix)
            yield "Scripts" if os.name == "nt" else "bin"


def _mirror(source: Path, target: Path) -> None:
    """Make `target` the same as `source`, touching only what differs."""
    if source.is_dir() and not source.is_symlink():
        if target.is_symlink() or not target.is_dir():
            _remove(target)
            target.mkdir(parents=True)
            shutil.copymode(source, target)
        for name in {*os.listdir(source), *os.listdir(target)}:
            _mirror(source / name, target / name)
    elif not _is_same_file(source, target):
        _remove(target)
        if os.path.lexists(source):
            _duplicate(source, target)


def _is_same_file(source: Path, target: Path) -> bool:
    try:
        return os.path.samestat(source.lstat(), target.lstat())
    except OSError:
        return False


def _duplicate(source: Path, target: Path) -> None:
    if not source.is_symlink() and not source.name.endswith(_EDITED_IN_PLACE):
        try:
            os.link(source, target)
            return
        except OSError:  # Some network file systems have no hard links.
            pass
    shutil.copy2(source, target, follow_symlinks=False)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
