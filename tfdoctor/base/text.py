"""Reads a user's text file, however it was saved."""

import json
import re
from pathlib import Path

from tfdoctor.base.errors import BadInput

MAX_NESTING = 32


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
        # It goes by a byte-order mark, or by the zero bytes in the first characters.
        return data.decode(json.detect_encoding(data), errors)
    except UnicodeDecodeError:
        raise BadInput(f"{path} is damaged: it is not UTF-8 or UTF-16 text.") from None


def without_colour(text: str) -> str:
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", text)
