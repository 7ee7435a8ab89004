"""A log on its way to being explained."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Log(NamedTuple):
    name: str
    pieces: Iterable[bytes]  # UTF-8. They can be read once, while the stream is open.
    cell_starts: Sequence[int] | None  # For a notebook, the first line of each cell's output.
