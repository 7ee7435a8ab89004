"""Reads a log or a notebook from a stream of any size and encoding."""

import itertools
from collections.abc import Iterator
from typing import BinaryIO

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import as_utf8
from tfdoctor.collect.notebooks import read_notebook, starts_a_notebook
from tfdoctor.model.logs import Log

_READ_SIZE = 1 << 18
_UNPACK = "Unpack it into a pipe: `{} FILE | tfdoctor explain -`."
_NOT_TEXT = {
    b"\x1f\x8b\x08": f"is compressed. {_UNPACK.format('zcat')}",
    b"\xfd7zXZ\x00": f"is compressed. {_UNPACK.format('xzcat')}",
    b"\x28\xb5\x2f\xfd": f"is compressed. {_UNPACK.format('zstdcat')}",
    b"PK\x03\x04": f"is a zip archive. {_UNPACK.format('unzip -p')}",
    b"\x89PNG\r\n": "is a picture. Give the text itself.",
    b"\xff\xd8\xff": "is a picture. Give the text itself.",
    b"%PDF-": "is a PDF. Give the text itself.",
}


def read_log(stream: BinaryIO, name: str) -> Log:
    reads = _reads(stream)
    start = next(reads)
    for magic, what in _NOT_TEXT.items():
        if start.startswith(magic):
            raise BadInput(f"{name} {what}")
    pieces = as_utf8(start, reads)
    first = next((piece for piece in pieces if piece.strip()), None)
    if first is None:
        hint = "TensorFlow logs to standard error, which `2>&1` sends into a pipe or a file."
        raise BadInput(f"{name} is empty. {hint}")
    pieces = itertools.chain([first], pieces)
    if name.lower().endswith(".ipynb") or starts_a_notebook(first):
        notebook = read_notebook(pieces, name)
        return Log(name, [notebook.text.encode(errors="replace")], notebook.first_lines)
    return Log(name, pieces, None)


def _reads(stream: BinaryIO) -> Iterator[bytes]:
    """A short read is the last: asking again would make a terminal wait for a second Ctrl-D."""
    while len(piece := stream.read(_READ_SIZE)) == _READ_SIZE:
        yield piece
    yield piece
