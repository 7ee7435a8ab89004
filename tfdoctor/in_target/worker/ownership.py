"""Which package owns a file, and whether its files are whole."""

from __future__ import annotations

import base64
import csv
import hashlib
import os
from typing import Iterator

from . import packages
from .files import read_text

_CODE = (".py", ".so", ".pyd", ".dll", ".dylib")


def owners(files: list[str]) -> list[dict[str, object]]:
    """Every package's modules, and which of `files` it owns."""
    wanted = {os.path.realpath(file): file for file in files}
    found: list[dict[str, object]] = []
    for folder, entry in packages.metadata_entries():
        names = [name for name, _, _ in _records(folder, entry)]
        if not names:
            names = _guessed_names(folder, entry, list(wanted))
        paths = (os.path.normpath(os.path.join(folder, name)) for name in names)
        found.append(
            {
                "folder": folder,
                "entry": entry,
                "modules": sorted(set(map(_module_of, names))),
                "owns": [wanted[path] for path in paths if path in wanted],
            }
        )
    return found


def inventory() -> list[dict[str, object]]:
    """What each package holds, and the parts of its metadata that a snapshot leaves out."""
    found: list[dict[str, object]] = []
    for folder, entry in packages.metadata_entries():
        names = [name for name, _, _ in _records(folder, entry)]
        found.append(
            {
                "folder": folder,
                "entry": entry,
                "modules": sorted(set(map(_module_of, names or _guessed_names(folder, entry, [])))),
                "is_compiled": any(not name.endswith(".py") for name in names),
                "headers": packages.headers(os.path.join(folder, entry)),
                "direct_url": read_text(os.path.join(folder, entry, "direct_url.json")),
            }
        )
    return found


def _guessed_names(folder: str, entry: str, paths: list[str]) -> list[str]:
    """Without a record: its top-level modules, and those of `paths` that lie in them."""
    listed = (read_text(os.path.join(folder, entry, "top_level.txt")) or "").split()
    tops = [
        top for top in listed or [entry.rpartition(".")[0].partition("-")[0]] if top != "google"
    ]
    start = os.path.join(folder, "")
    inside = (path[len(start) :].replace(os.sep, "/") for path in paths if path.startswith(start))
    return [*tops, *(name for name in inside if _module_of(name) in tops)]


def shares_intact(folder: str, entries: list[str]) -> list[float]:
    """For each record, the share of its files that are there, at the recorded size."""
    shares = []
    for entry in entries:
        recorded = sum(1 for _ in _records(folder, entry))
        damaged = sum(map(len, damage(folder, entry, [], libraries=False)))
        shares.append(1 - damaged / recorded if recorded else 0)
    return shares


def damage(folder: str, entry: str, files: list[str], libraries: bool) -> list[list[str]]:
    """One package's missing and altered files.

    Hashing a gigabyte is slow, so sizes are compared, and only `files` and, if asked, the
    shared libraries are hashed.
    """
    hashed = set(map(os.path.realpath, files))
    missing, altered = [], []
    for name, digest, size in _records(folder, entry):
        path = os.path.normpath(os.path.join(folder, name))
        is_hashed = path in hashed or (libraries and not name.endswith(".py"))
        try:
            is_resized = size.isdecimal() and os.path.getsize(path) != int(size)
            if is_resized or (is_hashed and not _matches(path, digest)):
                altered.append(name)
        except OSError:
            missing.append(name)
    return [missing, altered]


def _records(folder: str, entry: str) -> Iterator[list[str]]:
    """The name, hash and size of each code file."""
    try:
        with open(os.path.join(folder, entry, "RECORD"), encoding="utf-8", newline="") as file:
            yield from (row for row in csv.reader(file) if len(row) == 3 and _is_code(row[0]))
    except (OSError, ValueError, csv.Error):
        return


def _is_code(name: str) -> bool:
    return not name.startswith(("..", "/")) and (name.endswith(_CODE) or ".so." in name)


def _module_of(name: str) -> str:
    """The import name. `google` is shared by many packages, so it takes two parts."""
    parts = name.split("/")
    return ".".join(part.partition(".")[0] for part in parts[: 2 if parts[0] == "google" else 1])


def _matches(path: str, recorded: str) -> bool:
    algorithm, _, expected = recorded.partition("=")
    if algorithm != "sha256":
        return True
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        for chunk in iter(lambda: file.read(1 << 20), b""):
            digest.update(chunk)
    found = base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")
    return expected.rstrip("=") in (found, digest.hexdigest())
