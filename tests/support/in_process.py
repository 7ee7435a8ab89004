"""Runs the command line in the tests' own process, which saves a start of Python each time.

Where the process matters (signals, pipes, terminals, stray files), use `program.doctor`.
"""

import contextlib
import functools
import io
import os
import signal
import sys
from unittest.mock import patch

from tests.support.program import Outcome, clean_variables
from tfdoctor.base.signals import ENDING_SIGNALS
from tfdoctor.cli.main import run

_NEEDED_VARIABLES = {"PATH", "HOME", "LD_LIBRARY_PATH", "TMPDIR"}
_NEEDED_VARIABLES |= {"PATHEXT", "SYSTEMROOT", "TEMP", "TMP", "USERPROFILE"}  # For Windows.


def invoke(*arguments, **variables):
    stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(3))
    with (
        patch.dict(os.environ, clean_variables(TFDOCTOR_DEBUG=1, **variables), clear=True),
        patch.multiple(sys, stdin=stdin, stdout=stdout, stderr=stderr),
        _signal_handlers_restored(),
    ):
        code = run(list(map(str, arguments)))
    return Outcome(code, _written_to(stdout), _written_to(stderr))


def invoke_check(*arguments, **variables):
    return invoke("check", "--format", "json", *arguments, **variables)


@contextlib.contextmanager
def few_variables():
    """Only those that a process needs. The product searches all the others for secrets to hide."""
    kept = {name: value for name, value in os.environ.items() if name in _NEEDED_VARIABLES}
    with patch.dict(os.environ, kept, clear=True):
        yield


@functools.cache
def listed_rules():
    """By id, as `tfdoctor rules` gives them."""
    return {rule["id"]: rule for rule in invoke("rules", "--format", "json").json["rules"]}


def _written_to(stream):
    stream.seek(0)
    return stream.read()


@contextlib.contextmanager
def _signal_handlers_restored():
    handlers = {number: signal.getsignal(number) for number in ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
