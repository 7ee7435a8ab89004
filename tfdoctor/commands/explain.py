"""`explain`: the causes in a log, confirmed against a target where one is named."""

import contextlib
import functools
import os
import sys
from typing import BinaryIO

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub_log
from tfdoctor.collect.log_file import read_log
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.explain.explanation import explain_log
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import Explanation


def run_explain(file: str | None, matrix: Matrix, target: TargetOptions) -> Explanation:
    """Without a file, it reads standard input."""
    look = functools.partial(target.snapshot, matrix, quick=False)
    name = "standard input" if file is None else scrub_log(file)
    try:
        with _standard_input() if file is None else open(file, "rb") as stream:
            log = read_log(stream, name)
            return explain_log(log, matrix, look if target.saved or target.is_named else None)
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.") from None


def _standard_input() -> contextlib.AbstractContextManager[BinaryIO]:
    if sys.stdin is None:
        raise BadInput("Standard input is closed. Give a file.")
    if sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        print(f"Paste the log, then press {end}.", file=sys.stderr)
    return contextlib.nullcontext(sys.stdin.buffer)
