"""The screens of `bench` and `compare`. The advice comes last, where the eye lands."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tfdoctor.base.wording import count
from tfdoctor.model.findings import NOTHING_TO_CHANGE, Finding, Fix, Severity
from tfdoctor.model.measurements import BenchResult, Comparison, Figure, letter
from tfdoctor.report import tables
from tfdoctor.report.areas import CPU, GPU, TENSORFLOW, THREADS, add_facts
from tfdoctor.report.findings import (
    add_finding,
    add_heading,
    add_lines_to_paste,
    add_unknown,
    tally,
)
from tfdoctor.report.screen import Screen

MACHINE = (TENSORFLOW, CPU, GPU, THREADS)


def bench_screen(result: BenchResult) -> Screen:
    screen = Screen()
    add_heading(screen, "bench", result.snapshot)
    add_facts(screen, result.snapshot, MACHINE)
    _add_tables(screen, tables.measurement_tables(result.measurements))
    add_unknown(screen, "Not measured", result.unknown)
    add_findings(screen, result.findings)
    if not result.measurements:
        screen.gap()
        screen.line((f"Nothing was measured: {tally(result.findings)}.", "bold"))
    return screen


def comparison_screen(comparison: Comparison) -> Screen:
    screen = Screen()
    for index, run in enumerate(comparison.runs):
        screen.paragraph(
            f"{letter(index)}: {run.file}, taken {run.snapshot.taken_at[:10]}", style="bold"
        )
        add_facts(screen, run.snapshot, MACHINE, indent=2)
    _add_tables(screen, tables.comparison_tables(comparison))
    if comparison.differences and not comparison.cases:
        screen.gap()
        screen.line(("What differs", "bold"))
        for what, *values in tables.difference_table(comparison).rows:
            screen.paragraph(f"{what}: {' -> '.join(values)}", indent=2)
    add_findings(screen, comparison.findings)
    screen.gap()
    for index in range(1, len(comparison.runs)):
        if line := outcome(letter(index), (case.figures[index] for case in comparison.cases)):
            screen.paragraph(line, style="bold")
    return screen


def outcome(name: str, figures: Iterable[Figure | None]) -> str | None:
    verdicts = Counter(figure.verdict for figure in figures if figure and figure.verdict)
    if not verdicts:
        return None
    return (
        f"{name} against A, in {count(verdicts.total(), 'case')}: {verdicts['faster']} faster, "
        f"{verdicts['slower']} slower, {verdicts['same']} the same, "
        f"{verdicts['cannot tell']} too noisy to tell."
    )


def _add_tables(screen: Screen, found: Sequence[tables.Table]) -> None:
    for table in found:
        screen.gap()
        screen.line((table.title, "bold"))
        screen.table(table.header, table.rows)
    if found:
        screen.gap()
        screen.line((tables.LEGEND, "dim"))


def add_findings(screen: Screen, findings: Sequence[Finding]) -> None:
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
            add_lines_to_paste(screen, finding)
