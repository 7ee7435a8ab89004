"""The backup of a `fix` that was killed.

Anything may have been installed since, and nothing tells that from the killed installer's work. So
no file in the environment is deleted or replaced: only those that are missing are put back.
"""

import contextlib
import csv
import functools
import json
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import decode
from tfdoctor.collect.backup import KEPT_FOLDER, BackupFolder
from tfdoctor.collect.file_trees import duplicate, is_folder, is_same_file, stamps
from tfdoctor.model.environment import Python
from tfdoctor.model.packages import name_in_entry

_METADATA = (".dist-info", ".egg-info")


class AbandonedBackup:
    def __init__(self, python: Python) -> None:
        """Refuses one whose owner may still be at work."""
        self.folder = folder = BackupFolder(python)
        if not is_folder(folder.path):
            raise BadInput(f"{folder.path} is in the way, and tfdoctor did not make it. Move it.")
        if not os.path.lexists(folder.owner):
            return
        way_out = f"If you are sure that it has ended, delete {folder.owner}."
        try:
            host, *processes = json.loads(folder.owner.read_bytes())
            running = [pid for pid in processes if pid != os.getpid() and _is_running(pid)]
        except (OSError, ValueError, TypeError):
            raise BadInput(f"Another `tfdoctor fix` may be at work here. {way_out}") from None
        if host != socket.gethostname():
            raise BadInput(
                f"Another `tfdoctor fix`, on {host}, may still be repairing {folder.prefix}. "
                f"Run `tfdoctor fix` on that host. {way_out}"
            )
        if running:
            raise BadInput(
                f"Another `tfdoctor fix`, or its installer (process {running[0]}), is repairing "
                f"{folder.prefix}. {way_out}"
            )

    def lost_packages(self) -> dict[str, list[tuple[Path, Path]]]:
        """By name, the kept files of each and their places, if nothing newer has taken any part."""
        folder = self.folder
        if not folder.complete.exists() or folder.at_rest.exists():
            return {}  # Then it was not one of our installers that removed them.
        site = Path(folder.python.site_packages or "")
        kept_site = self._kept(site)
        if kept_site is None or not is_folder(kept_site):
            return {}
        newer = [entry for entry in site.iterdir() if not (kept_site / entry.name).exists()]
        replaced = {name_in_entry(entry.name) for entry in newer if entry.suffix in _METADATA}
        lost = {}
        for metadata in sorted(kept_site.iterdir()):
            if metadata.suffix not in _METADATA or name_in_entry(metadata.name) in replaced:
                continue
            files = {real: self._kept(real) for real in _files_of(metadata, site)}
            pairs = [(kept, real) for real, kept in files.items() if kept and os.path.lexists(kept)]
            missing = [(kept, real) for kept, real in pairs if not os.path.lexists(real)]
            present = ((kept, real) for kept, real in pairs if os.path.lexists(real))
            if missing and all(is_same_file(*pair) for pair in present if site in pair[1].parents):
                lost[name_in_entry(metadata.name)] = missing
        return lost

    def put_back(self, lost: dict[str, list[tuple[Path, Path]]]) -> None:
        for kept, real in (pair for pairs in lost.values() for pair in pairs):
            if not os.path.lexists(real):  # Two packages may share a file.
                duplicate(kept, real)

    def retire(self) -> Path | None:
        """Deletes what the environment has too. The rest, if any, stays in the returned folder."""
        folder = self.folder
        parts = self._parts
        name = f"{KEPT_FOLDER}-{time.strftime('%Y-%m-%d')}-"
        aside = Path(tempfile.mkdtemp(prefix=name, dir=folder.prefix))
        aside.rmdir()
        folder.path.rename(aside)  # First, so that being killed again loses nothing.
        for real, kept in parts.items():
            moved = aside / kept.relative_to(folder.path)
            for path, _ in list(stamps(moved)):
                if is_same_file(path, real / path.relative_to(moved)):
                    path.unlink()
        for own in (folder.owner, folder.complete, folder.at_rest):
            (aside / own.name).unlink(missing_ok=True)
        for parent, _, names in os.walk(aside, topdown=False):
            if Path(parent).name == "__pycache__":
                for bytecode in names:
                    os.unlink(os.path.join(parent, bytecode))
            with contextlib.suppress(OSError):  # It is not empty.
                os.rmdir(parent)
        return aside if aside.exists() else None

    def _kept(self, path: Path) -> Path | None:
        for real, kept in self._parts.items():
            if path.is_relative_to(real):
                return kept / path.relative_to(real)
        return None

    @functools.cached_property
    def _parts(self) -> dict[Path, Path]:
        return self.folder.parts()


def _is_running(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)


def _files_of(metadata: Path, site: Path) -> Iterator[Path]:
    """Where they belong. Without a record of them, a package is the folder of its name."""
    record = metadata / "RECORD"
    tops = [metadata]
    if record.is_file():
        rows = csv.reader(decode(record.read_bytes(), "utf-8").splitlines())
        names = (row[0] for row in rows if row and "__pycache__" not in row[0])
        yield from (Path(os.path.normpath(site / name)) for name in names)
    else:
        tops.append(metadata.with_name(metadata.stem.partition("-")[0]))
    for path, _ in (entry for top in tops for entry in stamps(top)):
        if not is_folder(path):
            yield site / path.relative_to(metadata.parent)
