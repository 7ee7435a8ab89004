"""Reads small text files that may not be there."""

from __future__ import annotations

_MOST_CHARACTERS = 1 << 20


def read_text(path: str) -> str | None:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            return file.read(_MOST_CHARACTERS)
    except OSError:
        return None
