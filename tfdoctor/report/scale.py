"""The screen of `scale`."""

from tfdoctor.model.scaling import ScaleResult, ScaleRun
from tfdoctor.report.bench import add_findings
from tfdoctor.report.findings import add_unknown
from tfdoctor.report.screen import Screen
from tfdoctor.report.tables import Table

_BAR_CELLS = 48


def scale_tables(result: ScaleResult) -> list[Table]:
    """Runs that were measured stand under their strategy; those from logs, together."""
    are_measured = any(run.communication is not None for run in result.runs)
    header = [
        "workers",
        "total",
        "per worker",
        "speed-up",
        "efficiency",
        "communication" if are_measured else "log",
    ]
    tables: dict[str, Table] = {}
    for run in result.runs:
        title = f"{run.source if are_measured else 'Throughput'}, in {result.unit}"
        last = run.source if run.communication is None else f"{run.communication:.0%}"
        figures = [
            f"{run.throughput:,.2f}",
            f"{run.per_worker:,.2f}",
            f"{run.speed_up:.2f}x",
            f"{run.efficiency:.0%}",
        ]
        tables.setdefault(title, Table(title, header, [])).rows.append(
            [str(run.workers), *figures, last]
        )
    return list(tables.values())


def scale_screen(result: ScaleResult) -> Screen:
    screen = Screen()
    screen.paragraph(f"tfdoctor scale: {result.title}", style="bold")
    for table in scale_tables(result):
        screen.gap()
        screen.line((table.title, "bold"))
        screen.table(table.header, table.rows)
    if len(result.runs) > 1:
        screen.gap()
        screen.line(("Speed-up (#), and what perfect scaling would add (.)", "dim"))
        most = max(max(run.speed_up, _perfect(run)) for run in result.runs)
        names = [run.source if run.communication is not None else "" for run in result.runs]
        for index, run in enumerate(result.runs):
            if len(set(names)) > 1 and names.index(names[index]) == index:
                screen.line("  ", run.source)
            done = round(_BAR_CELLS * run.speed_up / most)
            ideal = round(_BAR_CELLS * _perfect(run) / most)
            screen.line(f"  {run.workers:>7}  ", ("#" * done).ljust(ideal, "."))
    add_unknown(screen, "Not known", result.unknown)
    add_findings(screen, result.findings)
    return screen


def _perfect(run: ScaleRun) -> float:
    return run.speed_up / run.efficiency
