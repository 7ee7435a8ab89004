"""Compares folders of files, and makes one the same as another."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

Stamp = tuple[int, int, int]  # Inode, size and time. All folders have the same one.

# The few files that are appended to or edited in place, and so need real copies.
_EDITED_IN_PLACE = (".pth", "history")
_OF_A_FOLDER: Stamp = (0, 0, 0)


def is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def stamps(top: Path) -> Iterator[tuple[Path, Stamp]]:
    """Of it and all below it, the outer first. Bytecode is nobody's work, and is left out."""
    try:
        if not is_folder(top):
            status = top.lstat()
            yield top, (status.st_ino, status.st_size, status.st_mtime_ns)
        elif top.name != "__pycache__":
            yield top, _OF_A_FOLDER
            for name in os.listdir(top):
                yield from stamps(top / name)
    except FileNotFoundError:
        return


def mirror(source: Path, target: Path) -> None:
    """Make `target` the same as `source`, touching only what differs."""
    if is_folder(source):
        if not is_folder(target):
            remove(target)
            target.mkdir(parents=True)
            shutil.copymode(source, target)
        for name in {*os.listdir(source), *os.listdir(target)}:
            mirror(source / name, target / name)
    elif not is_same_file(source, target):
        remove(target)
        if os.path.lexists(source):
            duplicate(source, target)


def is_same_file(first: Path, second: Path) -> bool:
    try:
        if os.path.samestat(first.lstat(), second.lstat()):
            return True
        if first.is_symlink() or second.is_symlink():
            return os.readlink(first) == os.readlink(second)
        return first.is_file() and filecmp.cmp(first, second, shallow=False)
    except OSError:
        return False


def duplicate(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if not source.is_symlink() and not source.name.endswith(_EDITED_IN_PLACE):
        try:
            os.link(source, target)
            return
        except OSError:  # Some file systems have no hard links, and none links to another.
            pass
    shutil.copy2(source, target, follow_symlinks=False)


def remove(path: Path) -> None:
    if is_folder(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        path.unlink()
