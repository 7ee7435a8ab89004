"""The file systems under the environment, the current folder and TMPDIR."""

from pathlib import PurePosixPath

import msgspec
from msgspec.structs import replace

from tfdoctor.collect.probes.text import mounts
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.storage import Folder


class _Storage(msgspec.Struct):
    folders: list[Folder]
    mounts: str


def probe_storage(worker: Worker) -> tuple[Folder, ...] | Unknown:
    raw = worker.ask(jobs.storage.describe, _Storage, "the file systems")
    if isinstance(raw, Unknown):
        return raw
    folders = []
    for listed in raw.folders:
        kind, options = mount_under(listed.path, raw.mounts)
        folder = replace(listed, file_system=kind)
        has_quotas = any("quota" in option and option != "noquota" for option in options)
        # Running a program writes nothing to its environment.
        if (has_quotas or folder.is_on_a_network) and folder.role != "environment":
            error = worker.ask(jobs.storage.write_error, str | None, "the quota", folder.path)
            folder = replace(folder, write_error=known_or(error, None))
        folders.append(folder)
    return tuple(folders)


def mount_under(path: str, mounted: str) -> tuple[str | None, list[str]]:
    """Its type and options. Of two mounts on one folder, the later hides the earlier."""
    above = [row for row in mounts(mounted) if PurePosixPath(path).is_relative_to(row[0])]
    nearest = max(reversed(above), key=lambda row: len(row[0]), default=None)
    return (nearest[1], nearest[2]) if nearest else (None, [])
