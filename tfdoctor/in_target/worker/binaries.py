"""Reads a few headers of ELF and PE files. The libraries for that do not run on Python 3.7."""

from __future__ import annotations

import struct
from typing import IO, Any, Iterator

from .files import read_bytes

_UNREADABLE = (OSError, ValueError, OverflowError, struct.error)
_MOST_ENTRIES = 4096
_LONGEST_STRING = 1 << 23
_ELF_64_LITTLE = b"\x7fELF\x02\x01"
_LOAD, _DYNAMIC = 1, 2
_STRINGS, _RPATH, _RUNPATH = 5, 15, 29
_VERSION_MARK = b"\xbd\x04\xef\xfe"


def is_32_bit(path: str) -> bool:
    return read_bytes(path, 5) == b"\x7fELF\x01"


def elf_search_paths(path: str) -> tuple[list[str], list[str]]:
    """The file's RPATH and its RUNPATH, each without repeats."""
    try:
        with open(path, "rb") as file:
            if file.read(6) != _ELF_64_LITTLE:
                return [], []
            table, size, number = _read(file, 32, "<Q14xHH")
            segments = [_read(file, table + size * row, "<I4xQQ8xQ") for row in range(number)]
            loaded = [segment[1:] for segment in segments if segment[0] == _LOAD]
            start = min(offset for kind, offset, _, _ in segments if kind == _DYNAMIC)
            tags = dict(_entries(file, start, "<qQ"))
            strings = _offset_of(tags.get(_STRINGS, -1), loaded)
            texts = [
                _string(file, strings + tags[tag]) if tag in tags else ""
                for tag in (_RPATH, _RUNPATH)
            ]
    except _UNREADABLE:
        return [], []
    rpath, runpath = (list(dict.fromkeys(filter(None, text.split(":")))) for text in texts)
    return rpath, runpath


def pe_imports(path: str) -> tuple[list[str], str | None]:
    """The DLLs that a 64-bit file imports, and the version of its linker."""
    try:
        with open(path, "rb") as file:
            (header,) = _read(file, 60, "<I")
            number, size, major, minor = _read(file, header, "<6xH12xH4xBB")
            (imports,) = _read(file, header + 144, "<I")
            table = header + 24 + size
            rows = (_read(file, table + 40 * row, "<12xIII") for row in range(number))
            sections = [(offset, address, length) for address, length, offset in rows]
            entries = list(_entries(file, _offset_of(imports, sections), "<12xI4x"))
            names = [_string(file, _offset_of(name, sections)) for (name,) in entries]
    except _UNREADABLE:
        return [], None
    return names, f"{major}.{minor}"


def pe_version(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            minor, major, build = _read(file, file.read().rindex(_VERSION_MARK), "<8xHH2xH")
    except _UNREADABLE:
        return None
    return f"{major}.{minor}.{build}"


def _read(file: IO[bytes], offset: int, layout: str) -> tuple[Any, ...]:
    file.seek(offset)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _entries(file: IO[bytes], offset: int, layout: str) -> Iterator[tuple[Any, ...]]:
    """Up to the one that starts with zero."""
    for index in range(_MOST_ENTRIES):
        entry = _read(file, offset + index * struct.calcsize(layout), layout)
        if not entry[0]:
            return
        yield entry


def _offset_of(address: int, ranges: list[tuple[Any, ...]]) -> int:
    for offset, start, length in ranges:
        if start <= address < start + length:
            return int(offset + address - start)
    raise ValueError("the address is outside the file")


def _string(file: IO[bytes], offset: int) -> str:
    file.seek(offset)
    text = chunk = b"-"
    while chunk and b"\0" not in chunk and len(text) < _LONGEST_STRING:
        chunk = file.read(len(text) + 256)
        text += chunk
    return text[1:].partition(b"\0")[0].decode(errors="replace")
