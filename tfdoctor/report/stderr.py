"""Messages and questions for the user. They go to stderr, since stdout carries the result."""

import sys

from tfdoctor.report.screen import printable


def tell(line: str) -> None:
    print(printable(line), file=sys.stderr, flush=True)


def complain(message: str) -> None:
    lines = "\n".join(map(printable, message.split("\n")))
    print(f"tfdoctor: {lines}", file=sys.stderr)


def agrees(question: str) -> bool:
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline() if sys.stdin else ""
    print(file=sys.stderr, flush=True)
    return answer.strip().lower() in ("y", "yes")
