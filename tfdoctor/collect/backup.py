"""Keeps an environment's files until a repair is verified, and can undo what its installers did.

Installers have no transactions, and a locally built package cannot be downloaded again. They do
replace files and never write into them, so hard links keep the old contents at no cost in disk.
"""

import contextlib
import json
import os
import shutil
import socket
from collections.abc import Iterator
from pathlib import Path

from tfdoctor.collect.file_trees import Stamp, mirror, stamps
from tfdoctor.model.environment import BACKUP_FOLDER, Python

KEPT_FOLDER = ".tfdoctor-kept"  # With a date: files that only an abandoned backup had.


class BackupFolder:
    """Where a backup lies, and which parts of the environment it holds."""

    def __init__(self, python: Python) -> None:
        self.python = python
        self.prefix = Path(os.path.realpath(python.prefix))
        self.path = self.prefix / BACKUP_FOLDER
        self.files = self.path / "files"
        self.owner = self.path / "owner.json"  # Its host, then its processes.
        self.complete = self.path / "complete"  # From then on the environment may differ.
        self.at_rest = self.path / "at-rest"  # No installer was at work, and no undoing.

    def parts(self) -> dict[Path, Path]:
        """Each real path in the environment, and its place in the backup.

        A venv may be made in a project's own folder, so only what installers write is taken.
        """
        folders = {"site-packages": Path(self.python.site_packages or self.prefix / "lib")}
        parts = {}
        if self.python.layout == "conda":
            names = {*os.listdir(self.prefix), *_names_in(self.files)} - set(folders)
            kept = (name for name in names if not _is_apart(name))
            parts = {self.prefix / name: self.files / name for name in kept}
        else:
            scripts = "Scripts" if os.name == "nt" else "bin"
            folders[scripts] = Path(os.path.realpath(self.prefix / scripts))
        for name, folder in folders.items():
            if not folder.is_relative_to(self.prefix):  # A link leads there.
                parts[folder] = self.files / name
            elif self.python.layout != "conda":
                parts[folder] = self.files / folder.relative_to(self.prefix)
        return parts


class Backup:
    """It belongs to the process that takes it. A later one sees an `AbandonedBackup`."""

    def __init__(self, python: Python) -> None:
        self.folder = BackupFolder(python)
        self._seen: dict[Path, Stamp] = {}  # The environment, as our last installer left it.

    def take(self) -> None:
        folder = self.folder
        folder.path.mkdir()  # Fails if another repair got there first.
        try:
            self.note_owner()
            folder.files.mkdir()
            self._seen = self._scan()
            for real, kept in folder.parts().items():
                mirror(real, kept)
            folder.at_rest.touch()
            folder.complete.touch()
        except BaseException:
            self.discard()
            raise

    def note_owner(self, *installers: int) -> None:
        """An installer outlives a `fix` that is killed."""
        partial = self.folder.owner.with_suffix(".partial")
        partial.write_text(json.dumps([socket.gethostname(), os.getpid(), *installers]))
        partial.replace(self.folder.owner)

    @contextlib.contextmanager
    def installing(self) -> Iterator[None]:
        """What changes in here is ours to undo, and nothing else is."""
        self._take_in_the_users_changes()
        self.folder.at_rest.unlink()
        try:
            yield
        except BaseException:
            self._seen = {}  # It is undone at once, so nobody else has time to change anything.
            raise
        self._seen = self._scan()
        self.folder.at_rest.touch()

    def restore(self) -> None:
        if self._seen:
            self._take_in_the_users_changes()
        self.folder.at_rest.unlink(missing_ok=True)
        for real, kept in self.folder.parts().items():
            mirror(kept, real)
        self.discard()

    def discard(self) -> None:
        self.folder.complete.unlink(missing_ok=True)  # First, so that half of it is never used.
        shutil.rmtree(self.folder.path, ignore_errors=True)

    def _scan(self) -> dict[Path, Stamp]:
        return {path: stamp for real in self.folder.parts() for path, stamp in stamps(real)}

    def _take_in_the_users_changes(self) -> None:
        """Such as an install in another terminal, while this one waits for an answer."""
        now = self._scan()
        parts = self.folder.parts()
        for path in sorted(now.keys() | self._seen.keys()):
            if now.get(path) == self._seen.get(path):
                continue
            for real, kept in parts.items():
                if path.is_relative_to(real):
                    mirror(path, kept / path.relative_to(real))
        self._seen = now


def _names_in(folder: Path) -> list[str]:
    return os.listdir(folder) if folder.is_dir() else []


def _is_apart(name: str) -> bool:
    """In a base conda environment, two folders hold other environments and the download cache."""
    return name in ("envs", "pkgs", BACKUP_FOLDER) or name.startswith(KEPT_FOLDER)
