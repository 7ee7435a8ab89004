"""A log in, findings out."""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import BinaryIO

from msgspec.structs import replace

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub_log
from tfdoctor.base.wording import quote
from tfdoctor.collect.notebooks import read_notebook, starts_a_notebook
from tfdoctor.diagnose.explain.confirmation import Target
from tfdoctor.diagnose.explain.failures import (
    Remark,
    likeliest_complaint,
    line_before,
    sort_failures,
)
from tfdoctor.diagnose.log.blocks import as_utf8
from tfdoctor.diagnose.log.causes import Cause
from tfdoctor.diagnose.log.fixes import fix_for_any_shell
from tfdoctor.diagnose.log.scanning import Scan, scan
from tfdoctor.diagnose.log.weighing import weigh
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import Explanation
from tfdoctor.model.findings import Finding, Fix, Severity, Unchecked, reaches
from tfdoctor.model.snapshot import Snapshot

UNKNOWN_FAILURE = "log.unknown-failure"
_MOST_QUOTES = 3
_HOST = re.compile(r"(?<=on this host \()[^)]*|(?<= on node )[\w.-]+")

Place = Callable[[int], str]


def findings_in(text: str, matrix: Matrix | None = None) -> list[Finding]:
    """The findings in what TensorFlow printed, most severe first. Harmless messages are `info`."""
    seen = scan([text.encode(errors="replace")])
    return _explained(seen, _line, matrix or shipped_matrix(), None)[0]


def explain_log(
    stream: BinaryIO, name: str, matrix: Matrix, look: Callable[[], Snapshot] | None = None
) -> Explanation:
    """`look` examines the environment, once the log has been read."""
    pieces = as_utf8(stream, name)
    first = next((piece for piece in pieces if piece.strip()), None)
    if first is None:
        hint = " TensorFlow logs to standard error, which `2>&1` sends into a pipe or a file."
        raise BadInput(f"{name} is empty.{hint}")
    pieces = itertools.chain([first], pieces)
    place: Place = _line
    if name.lower().endswith(".ipynb") or starts_a_notebook(first):
        notebook = read_notebook(pieces, name)
        pieces, place = iter([notebook.text.encode(errors="replace")]), notebook.place
    seen = scan(pieces)
    snapshot = look() if look else None
    target = Target(snapshot, matrix) if snapshot else None
    findings, unknown = _explained(seen, place, matrix, target)
    return Explanation(
        log=scrub_log(name), findings=tuple(findings), unknown=tuple(unknown), snapshot=snapshot
    )


def _line(number: int) -> str:
    return f"Line {number:,}"


def _explained(
    seen: Scan, place: Place, matrix: Matrix, target: Target | None
) -> tuple[list[Finding], list[Unchecked]]:
    causes = weigh(seen, matrix, target.tensorflow if target else None)
    failures = sort_failures(seen, causes)
    ending = next((cause for cause in causes if cause.stops), None)
    findings = []
    for cause in causes:
        quotes = _quotes(cause, place)
        crashes = failures.consequences if cause is ending else []
        finding = _finding(cause, quotes, crashes, is_windows=bool(seen.of("windows")))
        findings.append(target.confirm(cause, finding, quotes) if target else finding)
    unknown = [
        Unchecked(_cited(one, place), "no signature has it; it may follow from the cause above")
        for one in failures.unplaced[-_MOST_QUOTES:]
    ]
    if failures.unexplained:
        findings.append(_unknown_failure(seen, failures.unexplained, place, target))
        unknown.append(Unchecked("the cause of the failure", "no signature has that message"))
    elif not reaches(findings, Severity.WARNING):
        if complaint := likeliest_complaint(seen):
            why = "no signature has it; it is the likeliest line, if something went wrong"
            unknown.append(Unchecked(_cited(complaint, place), why))
        elif not findings:
            unknown.append(Unchecked("whether anything is wrong", "no message in it is known"))
    return _once_each(findings), list(dict.fromkeys(unknown))


def _once_each(findings: Sequence[Finding]) -> list[Finding]:
    """Two messages may be confirmed as one fault."""
    by_title: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda one: one.severity.rank):
        by_title.setdefault(finding.title, finding)
    return list(by_title.values())


def _cited(remark: Remark, place: Place) -> str:
    return f"{place(remark.line)}: {_shown(remark.text)}"


def _shown(text: str) -> str:
    return quote(_HOST.sub("***", text))


def _quotes(cause: Cause, place: Place) -> list[str]:
    firsts = (one.sightings[0] for one in (cause, *cause.alike))
    by_line = {one.line: one for one in reversed(list(firsts))}
    kept = list(reversed(by_line.values()))[:_MOST_QUOTES]
    return [_cited(Remark(one.line, one.words or ""), place) for one in kept]


def _finding(
    cause: Cause, quotes: Sequence[str], crashes: Sequence[Remark], is_windows: bool
) -> Finding:
    said = {one.place for own in (cause, *cause.alike) for one in own.sightings}
    following = (effect.sightings[0] for one in cause.family for effect in one.consequences)
    effects = [one.words or "" for one in following if one.place not in said]
    effects += [crash.text for crash in crashes[:_MOST_QUOTES]]
    finding = Finding(
        rule=cause.rule,
        severity=cause.severity,
        title=cause.title,
        evidence=(*quotes, *map(scrub_log, cause.evidence)),
        culprits=tuple(dict.fromkeys(cause.culprits)),
        consequences=tuple(dict.fromkeys(map(_shown, effects))),
        fix=fix_for_any_shell(cause, is_windows),
    )
    return finding if finding.culprits else replace(finding, culprits=("tensorflow",))


def _unknown_failure(
    seen: Scan, failures: Sequence[Remark], place: Place, target: Target | None
) -> Finding:
    likeliest, *others = failures
    evidence = [f"The likeliest is {place(likeliest.line).lower()}: {_shown(likeliest.text)}"]
    if before := line_before(seen, likeliest):
        evidence.append(f"Printed before it: {_shown(before)}")
    others = [one for one in others if one.text != likeliest.text]
    evidence += [_cited(one, place) for one in others[: _MOST_QUOTES - 1]]
    if target is None:
        summary = "Start from that line. This shows whether the environment is at fault."
        fix = Fix(summary, ("tfdoctor check",))
    else:
        evidence += target.errors or ["`check` finds no error in that environment."]
        fix = Fix("Start from that line.")
    title = "The program failed, and tfdoctor does not know the cause"
    return Finding(UNKNOWN_FAILURE, Severity.ERROR, title, tuple(evidence), (), (), fix)
