"""Reads files and folders that may not be there."""

from __future__ import annotations

import os

_MOST_CHARACTERS = 1 << 20


def read_text(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_CHARACTERS)
    except OSError:
        return None


def read_bytes(path: str, most: int = -1) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read(most)
    except OSError:
        return b""


def keras_settings_file() -> str:
    home = os.environ.get("KERAS_HOME") or os.path.expanduser(os.path.join("~", ".keras"))
    return os.path.join(home, "keras.json")


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except OSError:
        return []
