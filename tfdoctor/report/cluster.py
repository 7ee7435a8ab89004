"""The screen of `cluster`. It fits one screen however many nodes there are."""

import textwrap
from collections import Counter

from tfdoctor.base.wording import count, node_names
from tfdoctor.model.cluster import ClusterReport
from tfdoctor.report.findings import add_finding, add_ignored, add_unknown, tally
from tfdoctor.report.screen import STATUS_STYLES, Screen

_HEIGHT = 24
_MOST_GROUPS, _MOST_FINDINGS = 3, 6


def cluster_screen(report: ClusterReport) -> Screen:
    whole = _screen(report, is_short=len(report.findings) > _MOST_FINDINGS)
    return whole if whole.height <= _HEIGHT else _screen(report, is_short=True)


def _screen(report: ClusterReport, is_short: bool) -> Screen:
    screen = Screen()

    def cut(text: str, room: int = 0) -> str:
        return textwrap.shorten(text, screen.width - room, placeholder="...")

    def rest(total: int, shown: int, noun: str) -> None:
        if total > shown:
            screen.line(
                (f"... and {count(total - shown, f'more {noun}')}, which --output saves.", "dim")
            )

    statuses = Counter(node.status for node in report.nodes)
    tallies = ", ".join(f"{number:,} {status}" for status, number in statuses.most_common())
    screen.line((cut(f"tfdoctor cluster: {count(len(report.nodes), 'node')}; {tallies}"), "bold"))
    if report.policy:
        screen.line((cut(f"Policy {report.policy}"), "dim"))
    screen.gap()
    for group in report.groups[:_MOST_GROUPS]:
        screen.line(cut(f"{node_names(group.nodes)}: {group.summary}"))
    rest(len(report.groups), _MOST_GROUPS, "group")
    if is_short:
        screen.gap()
        with screen.finding():
            for finding in report.findings[:_MOST_FINDINGS]:
                label = f"{finding.severity.value:<9}", STATUS_STYLES[finding.severity.value]
                screen.line(label, (cut(finding.title, 9), "bold"))
                screen.line(" " * 9, cut(" ".join(finding.evidence[:2]), 9))
            rest(len(report.findings), _MOST_FINDINGS, "finding")
            if 0 < len(report.findings) <= _MOST_FINDINGS:
                screen.line(("--output FILE.json saves their fixes and all evidence.", "dim"))
        if report.unknown:
            first, *others = report.unknown
            more = f", and {len(others)} more" if others else ""
            screen.line(cut(f"Not checked: {first.what} ({first.why}){more}."))
    else:
        for finding in report.findings:
            add_finding(screen, finding)
        add_unknown(screen, "Not checked", report.unknown)
    add_ignored(screen, report.ignored)
    screen.gap()
    checked = f"{statuses['checked']:,} of {count(len(report.nodes), 'node')} checked"
    screen.line(
        (f"{checked}, in {count(len(report.groups), 'group')}: {tally(report.findings)}.", "bold")
    )
    return screen
