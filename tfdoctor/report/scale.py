"""The screen of `scale`."""

from tfdoctor.model.scaling import ScaleResult, ScaleRun
from tfdoctor.report.findings import add_advice, add_unknown
from tfdoctor.report.screen import Screen
from tfdoctor.report.tables import Table

_BAR_CELLS = 48


def scale_tables(result: ScaleResult) -> list[Table]:
    """Runs that were measured stand under their strategy; those from logs, together."""
    are_measured = any(run.communication is not None for run in result.runs)
    last_column = "communication" if are_measured else "log"
    header = ["workers", "total", "per worker", "speed-up", "efficiency", last_column]
    tables: dict[str, Table] = {}
    for run in result.runs:
        title = f"{run.source if are_measured else 'Throughput'}, in {result.unit}"
        row = [
            str(run.workers),
            f"{run.throughput:,.2f}",
            f"{run.per_worker:,.2f}",
            f"{run.speed_up:.2f}x",
            f"{run.efficiency:.0%}",
            run.source if run.communication is None else f"{run.communication:.0%}",
        ]
        tables.setdefault(title, Table(title, header, [])).rows.append(row)
    return list(tables.values())


def scale_screen(result: ScaleResult) -> Screen:
    screen = Screen()
    screen.heading(f"tfdoctor scale: {result.title}")
    for table in scale_tables(result):
        screen.table(*table)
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
    add_advice(screen, result.findings)
    return screen


def _perfect(run: ScaleRun) -> float:
    return run.speed_up / run.efficiency
