"""The parts that every screen shares: the target, the findings, and what is unknown."""

from collections.abc import Sequence

from tfdoctor.base.wording import count, listing
from tfdoctor.model.findings import NOTHING_TO_CHANGE, Effect, Finding, Fix, Severity, Unchecked
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.screen import STATUS_STYLES, Screen, with_tilde, wrap

_MOST_IGNORED = 3


def target_screen(command: str, snapshot: Snapshot, matrix_date: str | None = None) -> Screen:
    """A new screen, headed by the command and its target."""
    screen = Screen()
    target = "a captured machine"
    if python := snapshot.environment.interpreter:
        target = f"{with_tilde(python.executable)} (Python {python.version}, {python.layout})"
    via = f" via {snapshot.via}" if snapshot.via else ""
    screen.paragraph(f"tfdoctor {command}: {target}{via}", style="bold")
    if matrix_date is not None:
        screen.paragraph(f"Compatibility matrix of {matrix_date}", style="dim")
    screen.gap()
    return screen


def add_finding(screen: Screen, finding: Finding) -> None:
    with screen.finding():
        screen.gap()
        _add_title(screen, finding)
        if where := place_and_share(finding):
            screen.paragraph(where, indent=2)
        for line in finding.evidence:
            screen.paragraph(line, indent=2)
        if finding.consequences:
            screen.paragraph(f"Follows from it: {'; '.join(finding.consequences)}", indent=2)
        screen.paragraph(f"Fix: {finding.fix.summary}", indent=2)
        _add_lines_to_paste(screen, finding)


def add_advice(screen: Screen, findings: Sequence[Finding]) -> None:
    """An info finding is a measured result here, so it has no label and no rule id."""
    for finding in findings:
        if finding.severity is not Severity.INFO:
            add_finding(screen, finding)
            continue
        with screen.finding():
            screen.gap()
            screen.paragraph(finding.title, style="bold green")
            summary = [] if finding.fix == Fix(NOTHING_TO_CHANGE) else [finding.fix.summary]
            for line in (*finding.evidence, *summary):
                screen.paragraph(line, indent=2)
            _add_lines_to_paste(screen, finding)


def place_and_share(finding: Finding) -> str:
    if finding.share is None:
        return ""
    place = f", mostly at {with_tilde(finding.location)}" if finding.location else ""
    return f"{finding.share:.0%} of the time{place}"


def _add_lines_to_paste(screen: Screen, finding: Finding) -> None:
    for line in (*finding.fix.code, *finding.fix.commands):
        screen.line("    ", (line, "cyan"))


def _add_title(screen: Screen, finding: Finding) -> None:
    """The rule's id stands at the right, on the title's last line if there is room."""
    label = f"{finding.severity.value}  "
    lines = wrap(finding.title, screen.width - len(label))
    if len(label) + len(lines[-1]) + 2 + len(finding.rule) > screen.width:
        lines.append("")
    for number, line in enumerate(lines):
        margin = label if number == 0 else " " * len(label)
        is_last = number == len(lines) - 1
        rule = finding.rule.rjust(screen.width - len(label + line)) if is_last else ""
        screen.line((margin, STATUS_STYLES[finding.severity.value]), (line, "bold"), (rule, "dim"))


def add_unknown(screen: Screen, lead: str, unknown: Sequence[Unchecked]) -> None:
    by_reason: dict[str, list[str]] = {}
    for entry in unknown:
        by_reason.setdefault(entry.why, []).append(entry.what)
    screen.gap()
    for why, subjects in by_reason.items():
        screen.paragraph(f"{lead}: {listing(subjects)} ({why}).")


def add_ignored(screen: Screen, ignored: Sequence[Effect]) -> None:
    for entry in ignored[:_MOST_IGNORED]:
        screen.paragraph(f"Ignored: {entry.title} ({entry.rule}).")
    if more := ignored[_MOST_IGNORED:]:
        screen.paragraph(f"Ignored too: {listing(dict.fromkeys(entry.rule for entry in more))}.")


def tally(findings: Sequence[Finding]) -> str:
    counts = [
        count(number, severity.value)
        for severity in (Severity.ERROR, Severity.WARNING)
        if (number := sum(finding.severity is severity for finding in findings))
    ]
    return ", ".join(counts) or "no error, no warning"
