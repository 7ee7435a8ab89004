"""What went wrong in a command that exited with 0, as `python train.py | tee log` always does."""

import re
import signal
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import without_colour
from tfdoctor.base.wording import quote
from tfdoctor.collect.program.output import NOT_THE_USERS
from tfdoctor.collect.program.witness import Report
from tfdoctor.collect.target.crashes import FAULTHANDLER_NAMES

_SIGNALS = {**FAULTHANDLER_NAMES, "Killed": "SIGKILL"}
# In Python's words, bash's and dash's.
_DEATH = re.compile(
    rf"(?:^|Fatal Python error: |: line \d+: +\d+ )({'|'.join(_SIGNALS)})(?:$| [ (]|  *\S*python)",
    re.MULTILINE,
)
_NOT_STARTED = re.compile(
    r"^\S*python[\d.]*: (?:can't open file|No module named) .*"
    r"|^.*\bpython[\d.]*: (?:command )?not found$",
    re.MULTILINE,
)
_TRACEBACK = re.compile(
    r'^(.*)\nTraceback \(most recent call last\):\n  File "(.*)", line .*\n(?: .*\n)*(\S.*)',
    re.MULTILINE,
)


class HiddenEnding(NamedTuple):
    report: Report
    status: int


def hidden_ending(reports: Sequence[Report], output: str) -> HiddenEnding | None:
    """The crash of any Python that the command itself started, or the failure of its last one."""
    pythons = _outermost(reports)
    vanished = [report for report in pythons if not report.has_ended]
    death = _DEATH.search(output)
    if vanished and death and (number := getattr(signal, _SIGNALS[death[1]], None)):
        return HiddenEnding(vanished[-1], -number)
    if pythons and (status := pythons[-1].exit_status):
        return HiddenEnding(pythons[-1], status)
    return None


def hidden_errors(reports: Sequence[Report], output: str, own_pid: int) -> tuple[str, ...]:
    """These may be meant, as in `python -c 'import x' || ...`, so they fail no run."""
    return tuple(dict.fromkeys(_signs(reports, without_colour(output), own_pid)))


def _signs(reports: Sequence[Report], output: str, own_pid: int) -> Iterator[str]:
    for report in _outermost(reports):
        if report.pid == own_pid:
            continue  # Its exit status is the command's.
        if not report.has_ended:
            yield "A Python that it started was ended, or left running."
        elif report.exit_status:
            yield f"A Python that it started exited with status {report.exit_status}."
        elif report.raised:
            yield f"A Python that it started failed with {quote(scrub(report.raised['message']))}"
    for line in _NOT_STARTED.findall(output)[:1]:
        yield f"It printed: {quote(scrub(line))}"
    for before, file, message in _TRACEBACK.findall("\n" + output):
        if not NOT_THE_USERS.search(file) and not before.startswith("Exception ignored"):
            yield f"It printed a traceback: {quote(scrub(message))}"
            return


def _outermost(reports: Sequence[Report]) -> list[Report]:
    """The last report of each, in the order in which they started."""
    latest = {report.pid: report for report in reports}
    return [latest[report.pid] for report in reports if report.is_outermost]
