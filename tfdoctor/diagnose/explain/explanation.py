"""A log in, findings out."""

import bisect
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tfdoctor.base.privacy import scrub
from tfdoctor.base.shell import Shell
from tfdoctor.base.wording import count, listing, quote
from tfdoctor.diagnose.engine import fold, in_order, new_finding
from tfdoctor.diagnose.explain.confirmation import Confirmer
from tfdoctor.diagnose.explain.failures import (
    Remark,
    likeliest_complaint,
    line_before,
    sort_failures,
)
from tfdoctor.diagnose.log import PASTED, UNKNOWN_FAILURE
from tfdoctor.diagnose.log.cards import table_in
from tfdoctor.diagnose.log.causes import Cause
from tfdoctor.diagnose.log.fixes import fix_for_any_shell, on_target, with_its_command
from tfdoctor.diagnose.log.scanning import Scan, scan
from tfdoctor.diagnose.log.software import Software, software_in
from tfdoctor.diagnose.log.tracebacks import command_in, frames
from tfdoctor.diagnose.log.weighing import weigh
from tfdoctor.diagnose.policy.site import SiteSearch, finding_of, with_sites_fixes
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import Explanation
from tfdoctor.model.findings import Finding, Severity, Unchecked, reaches
from tfdoctor.model.logs import Log
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.policy import Policy
from tfdoctor.model.snapshot import Snapshot

_MOST_QUOTES = 3
_NO_POLICY = Policy()
_HOST = re.compile(r"(?<=on this host \()[^)]*|(?<= on node )[\w.-]+")


def findings_in(text: str, matrix: Matrix, shell: Shell | None) -> tuple[Finding, ...]:
    """The faults that signatures find in what a program printed."""
    log = Log("", [text.encode(errors="replace")], None)
    findings = explain_log(log, matrix, None, shell).findings
    faults = (finding for finding in findings if finding.severity is not Severity.INFO)
    return tuple(finding for finding in faults if finding.rule != UNKNOWN_FAILURE.id)


def _shell_for(is_from_windows: bool, own: Shell | None) -> Shell:
    """The user's own, unless the log is from another kind of system than that shell is for."""
    is_for_windows = own is not None and own.is_for_windows
    return own if own and is_for_windows == is_from_windows else Shell.of(is_from_windows)


def explain_log(
    log: Log,
    matrix: Matrix,
    look: Callable[[], Snapshot] | None = None,
    own_shell: Shell | None = None,
    policy: Policy = _NO_POLICY,
) -> Explanation:
    """`look` examines the environment, once the log has been read."""
    of_the_site = SiteSearch(policy.signatures)
    seen = scan(of_the_site.through(log.pieces))
    snapshot = look() if look else None
    target = Confirmer(snapshot, matrix) if snapshot else None
    causes = weigh(seen, matrix, snapshot)
    failures = sort_failures(seen, causes)
    ending = next((cause for cause in causes if cause.stops), None)
    shell = _shell_for(bool(seen.of("windows")), own_shell)
    findings = [
        replace(finding_of(own, [_cited(Remark(*match), log)]), log_place=_place(match.line, log))
        for own, match in of_the_site.found.items()
    ]
    for cause in causes:
        quotes = _quotes(cause, log)
        crashes = failures.consequences if cause is ending else []
        finding = fold(_finding(cause, quotes, log, shell), _effects(cause, crashes))
        findings.append(target.confirm(cause, finding, quotes) if target else finding)
    unknown = [
        Unchecked(_cited(remark, log), "no signature has it; it may follow from the cause above")
        for remark in failures.unplaced[-_MOST_QUOTES:]
    ]
    software = software_in(seen)
    if software.listed:
        # Imported late, since it loads the rules of `check`.
        from tfdoctor.diagnose.explain.pasted import judge_list, with_the_list

        listed, doubts = judge_list(software, seen, matrix, shell)
        findings = with_the_list(findings, listed, _place(software.list_line, log))
        unknown += doubts
    findings += _pasted_facts(seen, software, log)
    known_to_the_site = {match.line for match in of_the_site.found.values()}
    if unexplained := [own for own in failures.unexplained if own.line not in known_to_the_site]:
        findings.append(_unknown_failure(seen, unexplained, log, target))
        unknown.append(Unchecked("the cause of the failure", "no signature has that message"))
    elif not reaches(findings, Severity.WARNING):
        if complaint := likeliest_complaint(seen, causes):
            why = "no signature has it; it is the likeliest line, if something went wrong"
            unknown.append(Unchecked(_cited(complaint, log), why))
        elif all(finding.rule == PASTED.id for finding in findings):
            unknown.append(Unchecked("whether anything is wrong", "no message in it is known"))
    return Explanation(
        log=scrub(log.name),
        findings=_once_each(list(with_sites_fixes(findings, policy))),
        unknown=tuple(dict.fromkeys(unknown)),
        snapshot=snapshot,
    )


def _pasted_facts(seen: Scan, software: Software, log: Log) -> list[Finding]:
    """So that the user sees what was read."""
    problems = {}
    if software.listed:
        main = (software.listed.get(name) for name in (*TENSORFLOW_DISTRIBUTIONS, "keras", "numpy"))
        among = listing(str(package) for package in main if package and package.version)
        title = f"A list of {count(len(software.listed), 'package')}"
        evidence = f"It has {among}." if among else "It gives no version of TensorFlow."
        if any(name in software.listed for name in TENSORFLOW_DISTRIBUTIONS) and among:
            evidence += " It was held against the known limits of that TensorFlow."
        problems[software.list_line] = Problem(title, [evidence], ["packages"])
    if table := table_in(seen):
        problems[table.seen.line] = Problem(
            "A table of nvidia-smi", [f"It shows {table}."], ["gpu"]
        )
    return [
        replace(new_finding(PASTED, problem), log_place=_place(line, log), is_harmless=True)
        for line, problem in problems.items()
    ]


def _once_each(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Two messages may be confirmed as one fault."""
    faults: dict[tuple[str, str], Finding] = {}
    for finding in in_order(findings):
        faults.setdefault((finding.rule, finding.title), finding)
    return tuple(faults.values())


def _place(line: int, log: Log) -> str:
    if log.cell_starts is None:
        return f"Line {line:,}"
    return f"Cell {bisect.bisect_right(log.cell_starts, line)}"


def _cited(remark: Remark, log: Log) -> str:
    return f"{_place(remark.line, log)}: {_shown(remark.text)}"


def _shown(text: str) -> str:
    return quote(_HOST.sub("***", text))


def _quotes(cause: Cause, log: Log) -> list[str]:
    firsts = (member.sightings[0] for member in (cause, *cause.alike))
    by_line = {sighting.line: sighting for sighting in reversed(list(firsts))}
    kept = list(reversed(by_line.values()))[:_MOST_QUOTES]
    return [_cited(Remark(sighting.line, sighting.words or ""), log) for sighting in kept]


def _finding(cause: Cause, quotes: Sequence[str], log: Log, shell: Shell) -> Finding:
    problem = Problem(
        title=cause.title,
        evidence=[*quotes, *map(scrub, cause.evidence)],
        culprits=list(dict.fromkeys(cause.culprits)) or ["tensorflow"],
        fix=fix_for_any_shell(cause, shell),
        severity=cause.severity,
    )
    return replace(
        new_finding(cause.rule, problem),
        log_place=_place(cause.sightings[0].line, log),
        is_harmless=cause.signature.harmless,
    )


def _effects(cause: Cause, crashes: Sequence[Remark]) -> list[Finding]:
    """In the log's own words, unless those are quoted already."""
    quoted = {sighting.place for own in (cause, *cause.alike) for sighting in own.sightings}
    by_words: dict[str, Finding] = {}
    for effect in (effect for member in cause.family for effect in member.consequences):
        if effect.sightings[0].place not in quoted:
            problem = Problem(_shown(effect.sightings[0].words or ""), [], severity=effect.severity)
            by_words.setdefault(problem.title, new_finding(effect.rule, problem))
    for words in (_shown(crash.text) for crash in crashes[:_MOST_QUOTES]):
        by_words.setdefault(words, new_finding(UNKNOWN_FAILURE, Problem(words, [])))
    return list(by_words.values())


def _unknown_failure(
    seen: Scan, failures: Sequence[Remark], log: Log, target: Confirmer | None
) -> Finding:
    likeliest, *others = failures
    evidence = [f"The likeliest is {_place(likeliest.line, log).lower()}: {_shown(likeliest.text)}"]
    if before := line_before(seen, likeliest):
        evidence.append(f"Printed before it: {_shown(before)}")
    others = [other for other in others if other.text != likeliest.text]
    evidence += [_cited(other, log) for other in others[: _MOST_QUOTES - 1]]
    stacks = (frames(own.passage) for own in seen.of("exception") if own.line == likeliest.line)
    commands = [f"tfdoctor fix -- {command_in(next(stacks, []))}"]
    summary = with_its_command(
        "Start from that line. If the code has run elsewhere, this searches for the versions with "
        "which it runs here.",
        commands,
    )
    if target:
        evidence += target.errors or ["`check` finds no error in that environment."]
        if target.snapshot.environment.interpreter:
            commands = [on_target(command, target.snapshot) for command in commands]
    fix = Remedy(summary, lines=commands)
    title = "The program failed, and tfdoctor does not know the cause"
    return new_finding(UNKNOWN_FAILURE, Problem(title, evidence, fix=fix))
