"""Packs the worker into one line of Python for the target's standard input."""

import functools
import sys
from collections.abc import Callable
from pathlib import Path

# Runs the first line of standard input. It is odd so that it means the same whether it reaches
# Python as it is, or through a shell that removes the quotes (`--via "ssh node"`).
RUN_FIRST_LINE = r"'exec(input())#\'';exec(input())#'"

OLDEST_PYTHON = (3, 7)
TOO_OLD = "tfdoctor: too old: "

_WORKER_FOLDER = Path(__file__).parents[2] / "in_target" / "worker"


@functools.cache
def worker_program(entry_point: Callable[[], object]) -> bytes:
    module, function = str(entry_point).split(".")  # It is one of `jobs`.
    sources = {
        ".".join(path.relative_to(_WORKER_FOLDER).with_suffix("").parts): path.read_text("utf-8")
        for path in _WORKER_FOLDER.rglob("*.py")
    }
    bootstrap = sources.pop("bootstrap")
    if binding := _nvml_binding():
        sources["pynvml"] = binding.read_text("utf-8")
    # One expression that Python 2 can parse too, so that any Python can say that it is too old.
    line = (
        f"(lambda sys, scope: ("
        f"sys.version_info < {OLDEST_PYTHON} and sys.exit({TOO_OLD!r} + sys.version.split()[0]),"
        f"eval(compile({bootstrap!a}, '<bootstrap>', 'exec'), scope),"
        f"scope['start']({sources!a}, {module!a}, {function!a})"
        f"))(__import__('sys'), {{'__name__': 'bootstrap'}})\n"
    )
    return line.encode("ascii")


def _nvml_binding() -> Path | None:
    # Not find_spec: the unrelated `pynvml` distribution puts a package of that name in front.
    paths = (Path(entry, "pynvml.py") for entry in sys.path if entry)
    return next((path for path in paths if path.is_file()), None)
