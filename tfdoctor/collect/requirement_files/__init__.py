"""Reads the files in which people list what to install. What is not read is said, not dropped."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.collect.requirement_files.conda import read_environment
from tfdoctor.collect.requirement_files.lines import MOST_MIB, LineReader
from tfdoctor.collect.requirement_files.pyproject import read_pyproject
from tfdoctor.model.wishes import Wishes


def read_requirement_files(paths: Iterable[Path]) -> tuple[Wishes, list[Path]]:
    """Also returns every file that was read, with those that they include."""
    reader = LineReader()
    for path in paths:
        if Path(os.path.normpath(path)) in reader.included:
            continue
        before = len(reader.wishes.packages) + len(reader.wishes.left_out)
        text = read_text(path, MOST_MIB)
        reader.included.append(Path(os.path.normpath(path)))
        if path.suffix.lower() == ".toml" or re.search(
            r"^\[(?:project|tool\.)", text, re.MULTILINE
        ):
            read_pyproject(text, path, reader)
        elif path.suffix.lower() in (".yml", ".yaml") or re.search(r"(?im)^dependencies:", text):
            read_environment(text, path, reader)
        else:
            reader.read(text, path)
        if len(reader.wishes.packages) + len(reader.wishes.left_out) == before:
            raise BadInput(f"{path} lists no package.")
    return reader.wishes, reader.included
