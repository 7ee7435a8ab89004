"""How much room there is in the folders that a job needs."""

from __future__ import annotations

import errno
import os
import sys
import sysconfig

from .files import read_text


def describe() -> dict[str, object]:
    paths = {
        "environment": sysconfig.get_path("purelib"),
        "current folder": os.curdir,
        # Not `tempfile`'s choice, which passes over a folder that is full.
        "TMPDIR": os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp",
    }
    folders = []
    for role, path in paths.items():
        try:
            folders.append({"role": role, "path": os.path.realpath(path), **_room_in(path)})
        except OSError:  # It does not exist.
            continue
    return {"folders": folders, "mounts": read_text("/proc/mounts") or ""}


def write_error(folder: str) -> str | None:
    """No call that all file systems have reads a quota, so it writes a byte to a nameless file."""
    import tempfile

    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"x")
            os.fsync(file.fileno())  # NFS objects only now.
    except OSError as error:
        return errno.errorcode.get(error.errno or 0)
    return None


def _room_in(path: str) -> dict[str, object]:
    room: dict[str, object] = {"is_writable": os.access(path, os.W_OK), "file_system": None}
    if sys.platform == "win32":
        import shutil

        usage = shutil.disk_usage(path)
        return {**room, "free_mib": usage.free >> 20, "total_mib": usage.total >> 20}
    status = os.statvfs(path)
    room["free_mib"] = status.f_bavail * status.f_frsize >> 20
    room["total_mib"] = status.f_blocks * status.f_frsize >> 20
    if 0 < status.f_files < 1 << 62 and 0 <= status.f_favail <= status.f_files:
        room.update(free_inodes=status.f_favail, total_inodes=status.f_files)
    return room
