"""Messages and questions for the user. They go to stderr, since stdout carries the result."""

import os
import sys
from typing import TextIO

from tfdoctor.report.screen import printable


def tell(line: str) -> None:
    _say(printable(line) + "\n")


def complain(message: str) -> None:
    lines = "\n".join(map(printable, message.split("\n")))
    _say(f"tfdoctor: {lines}\n")


def agrees(question: str) -> bool:
    _say(f"{question} [y/N] ")
    answer = sys.stdin.readline() if sys.stdin else ""
    _say("\n")
    return answer.strip().lower() in ("y", "yes")


def _say(text: str) -> None:
    try:
        print(text, end="", file=sys.stderr, flush=True)
    except OSError:  # Nobody reads it.
        silence(sys.stderr)


def silence(stream: TextIO) -> None:
    """After a failed write. Python would try again on its way out, and exit with 120."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
