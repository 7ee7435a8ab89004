"""The screen of `scale`."""

from collections import Counter
from collections.abc import Sequence

from tfdoctor.base.wording import count, node_names
from tfdoctor.model.scaling import Place, ScaleResult, ScaleRun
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
    if placements := dict.fromkeys(_placement(run.places) for run in result.runs if run.places):
        screen.gap()
        for placement in placements:
            screen.paragraph(placement)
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


def _placement(places: Sequence[Place]) -> str:
    on_nodes = Counter(place.node for place in places)
    gpus = len({(place.node, place.gpu) for place in places if place.gpu is not None})
    threads = count(min(place.threads for place in places), "thread")
    shares = f"{threads} each" + (f", and {count(gpus, 'GPU')} in all" if gpus else "")
    nodes = f"{node_names(on_nodes)}, up to {max(on_nodes.values())} on each"
    where = nodes if len(on_nodes) > 1 else places[0].node
    return f"{count(len(places), 'worker')} ran on {where}, with {shares}."
