"""The exceptions and crashes in a log, and which of them no known cause accounts for."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tfdoctor.base.privacy import scrub_log
from tfdoctor.diagnose.log.causes import Cause
from tfdoctor.diagnose.log.scanning import Scan, Sighting
from tfdoctor.diagnose.log.tracebacks import (
    exception_below,
    exception_line,
    frames,
    op_error_below,
    was_ignored,
)
from tfdoctor.knowledge.signatures.load import log_signatures
from tfdoctor.model.findings import Severity

_NEAR_LINES = 200
_LINES_OF_A_MESSAGE = 12
_METRIC = re.compile(r"[\w.]+(?:: [-\d]|: nan|:?$)")
_ASKED_FOR = ("KeyboardInterrupt", "SystemExit")


class Remark(NamedTuple):
    line: int
    text: str


class Failures(NamedTuple):
    consequences: list[Remark]  # Crashes that follow from the first cause that stops a program.
    unplaced: list[Remark]  # Unknown exceptions beside such a cause, which may follow from it.
    unexplained: list[Remark]  # The likeliest first.


def sort_failures(scan: Scan, causes: Sequence[Cause]) -> Failures:
    members = [one for cause in causes for one in cause.family]
    serious = [
        one for cause in members if cause.severity is not Severity.INFO for one in cause.sightings
    ]
    stopping = [one.line for cause in members if cause.stops for one in cause.sightings]

    def is_near_a_cause(line: int) -> bool:
        return any(abs(line - other) <= _NEAR_LINES for other in stopping)

    wrappers = {one.line for one in scan.of("wrapper")}
    exceptions = [one for one in _exceptions(scan) if not _is_known(one, serious)]
    spoken_for = {one.line for one in (*serious, *scan.of("exception"))}
    crashes = [one for one in scan.of("crash") if one.line not in spoken_for]
    beside = [one for one in exceptions if is_near_a_cause(one.line) and one.line not in wrappers]
    alone = [one for one in reversed(exceptions) if not is_near_a_cause(one.line)]
    unexplained = [_described(one, one.line in wrappers) for one in alone]
    if not stopping:
        unexplained += _unnamed_exceptions(scan)
        unexplained += map(_remark, crashes)
    return Failures(
        consequences=[_remark(one) for one in crashes if stopping and one.line > min(stopping)],
        unplaced=[_remark(one) for one in beside if not _has_a_signature(one, scan)],
        unexplained=unexplained,
    )


def likeliest_complaint(scan: Scan) -> Remark | None:
    """Where nothing failed outright: the last line that speaks of an error, and is not known."""
    unknown = [one for one in scan.of("complaint") if not _has_a_signature(one, scan)]
    return _remark(unknown[-1]) if unknown else None


def _has_a_signature(sighting: Sighting, scan: Scan) -> bool:
    """On its line, or on another of the same wrapped line."""
    known = scan.of(*(signature.name for signature in log_signatures()))
    return any(
        sighting.passage.line in one.passage.record.unwrapped_line()
        or one.passage.line in sighting.passage.record.unwrapped_line()
        for one in known
    )


def line_before(scan: Scan, crash: Remark) -> str | None:
    """A crash seldom says why, and the last thing printed may."""
    above = (one.passage.above for one in scan.of("crash") if one.line == crash.line)
    return next((scrub_log(lines[0]) for lines in above if lines), None)


def _exceptions(scan: Scan) -> list[Sighting]:
    """`MeanSquaredError: 0.12` is none, unless a traceback leads to it."""
    return [
        one
        for one in scan.of("exception")
        if (frames(one.passage) or not _METRIC.match(one.passage.line))
        and not was_ignored(one.passage)
    ]


def _is_known(exception: Sighting, serious: Sequence[Sighting]) -> bool:
    return any(
        0 <= one.line - exception.line <= _LINES_OF_A_MESSAGE
        and exception_line(one.passage) is not None
        for one in serious
    )


def _unnamed_exceptions(scan: Scan) -> list[Remark]:
    """A traceback that is cut short, or ends in an exception whose name does not say so."""
    if _exceptions(scan):
        return []
    for header in scan.of("traceback"):
        ending = exception_below(header.passage) or header.passage.line
        if not ending.startswith(_ASKED_FOR) and not was_ignored(header.passage):
            return [Remark(header.line, scrub_log(ending))]
    return []


def _described(exception: Sighting, is_wrapper: bool) -> Remark:
    line, text = _remark(exception)
    detail = op_error_below(exception.passage) if is_wrapper else None
    return Remark(line, f"{text} {scrub_log(detail)}" if detail else text)


def _remark(sighting: Sighting) -> Remark:
    return Remark(sighting.line, sighting.record.unwrapped_line())
