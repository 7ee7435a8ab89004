"""The outputs of a Jupyter notebook, as one log. Its source is not what happened."""

import bisect
import itertools
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

import msgspec

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import decode

MOST_MIB = 256

_Text = str | list[str]
_START = re.compile(rb'\s*\{\s*"(?:cells|nbformat|nbformat_minor)"\s*:')


class _Output(msgspec.Struct):
    text: _Text = ""
    data: dict[str, object] = {}
    traceback: list[str] = []
    ename: str = ""
    evalue: str = ""


class _Cell(msgspec.Struct):
    outputs: list[_Output] = []


class _File(msgspec.Struct):
    cells: list[_Cell]


@dataclass(frozen=True)
class Notebook:
    text: str
    first_lines: list[int]  # Of each cell's output.

    def place(self, line: int) -> str:
        return f"Cell {bisect.bisect_right(self.first_lines, line)}"


def starts_a_notebook(start: bytes) -> bool:
    return _START.match(start) is not None


def read_notebook(pieces: Iterable[bytes], name: str) -> Notebook:
    data = bytearray()
    for piece in pieces:
        data += piece
        if len(data) > MOST_MIB << 20:
            raise BadInput(f"{name} is larger than {MOST_MIB} MiB, the most for a notebook.")
    try:
        fields = json.loads(decode(data, "utf-8"), strict=False)
        cells = msgspec.convert(fields, _File).cells
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise BadInput(f"{name} is damaged, or is not a Jupyter notebook: {error}.") from None
    texts = ["".join(map(_printed, cell.outputs)) for cell in cells]
    texts = [text + "\n" if text and not text.endswith("\n") else text for text in texts]
    starts = itertools.accumulate((text.count("\n") for text in texts), initial=1)
    return Notebook("".join(texts), list(starts)[:-1])


def _printed(output: _Output) -> str:
    if output.ename or output.traceback:
        return "\n".join(["", *output.traceback, f"{output.ename}: {output.evalue}", ""])
    shown = output.data.get("text/plain")
    if isinstance(shown, str | list):
        return "\n" + "".join(map(str, shown)) + "\n"
    return "".join(output.text)
