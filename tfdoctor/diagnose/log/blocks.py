"""A stream of any size and encoding, as UTF-8 blocks of whole lines."""

import codecs
import itertools
import json
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from tfdoctor.base.errors import BadInput

LONGEST_LINE = 4000  # Bytes. A longer one is cut into pieces, which are read as a wrapped line.
_READ_SIZE = 1 << 18

_BYTE_ORDER_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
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


def as_utf8(stream: BinaryIO, name: str) -> Iterator[bytes]:
    reads = _reads(stream)
    first = next(reads)
    for start, what in _NOT_TEXT.items():
        if first.startswith(start):
            raise BadInput(f"{name} {what}")
    if first.startswith(_BYTE_ORDER_MARKS):
        encoding = json.detect_encoding(first)
        texts = codecs.iterdecode(itertools.chain([first], reads), encoding, "replace")
        return (text.encode() for text in texts)
    # Without its zero bytes, the messages in unmarked or appended UTF-16 are plain ASCII.
    pieces = itertools.chain([first.removeprefix(codecs.BOM_UTF8)], reads)
    return (piece.replace(b"\0", b"") for piece in pieces)


def _reads(stream: BinaryIO) -> Iterator[bytes]:
    """A short read is the last: asking again would make a terminal wait for a second Ctrl-D."""
    while len(piece := stream.read(_READ_SIZE)) == _READ_SIZE:
        yield piece
    yield piece


def blocks_of_lines(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Each ends in a break: \\n ends a line, and \\r a redrawing or a piece of one."""
    rest = b""
    for piece in pieces:
        text = rest + piece
        text = _with_long_lines_cut(text.replace(b"\r\n", b"\n") if b"\r" in text else text)
        # A \r at the very end may be half of a \r\n.
        end = max(text.rfind(b"\n"), text.rfind(b"\r", 0, -1)) + 1
        rest = text[end:]
        if end:
            yield text[:end]
    if rest:
        yield rest + b"\n"


def _with_long_lines_cut(text: bytes) -> bytes:
    pieces, kept_from, start = [], 0, 0
    while len(text) - start > LONGEST_LINE:
        end = start + LONGEST_LINE
        last_break = max(text.rfind(b"\n", start, end + 1), text.rfind(b"\r", start, end + 1))
        if last_break < 0:
            pieces.append(text[kept_from:end])
            kept_from = start = end
        else:
            start = last_break + 1
    return b"\r".join([*pieces, text[kept_from:]])
