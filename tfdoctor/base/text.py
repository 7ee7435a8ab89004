"""Turns bytes into text: a user's file however it was saved, and what a program prints."""

import codecs
import itertools
import json
import re
from collections.abc import Iterator
from pathlib import Path

from tfdoctor.base.errors import BadInput

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


def decode(data: bytes | bytearray, encoding: str | None = None, errors: str = "replace") -> str:
    """With no `encoding`, it goes by a byte-order mark, or by zero bytes in the first characters.

    A program may print zero bytes first, so give "utf-8" for its output.
    """
    return data.decode(encoding or json.detect_encoding(data), errors)


def as_utf8(first: bytes, rest: Iterator[bytes]) -> Iterator[bytes]:
    """A log of any size, piece by piece. Most are UTF-8 already, and too large to decode."""
    if first.startswith(_WIDE_MARKS):
        pieces = itertools.chain([first], rest)
        return map(str.encode, codecs.iterdecode(pieces, json.detect_encoding(first), "replace"))
    # Without its zero bytes, the messages in unmarked or appended UTF-16 are plain ASCII.
    pieces = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], rest)
    return (piece.replace(b"\0", b"") for piece in pieces)


def read_text(path: Path, most_mib: int, errors: str = "strict") -> str:
    is_stdin = path == Path("-")
    try:
        with open(0 if is_stdin else path, "rb", closefd=not is_stdin) as file:
            data = file.read((most_mib << 20) + 1)
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > most_mib << 20:
        raise BadInput(f"{path} is larger than {most_mib} MiB, the most that tfdoctor reads.")
    try:
        return decode(data, errors=errors)
    except UnicodeDecodeError:
        raise BadInput(f"{path} is damaged: it is not UTF-8 or UTF-16 text.") from None


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
