"""`cluster`: check every node, or read their saved reports, and merge those."""

import contextlib
from collections.abc import Generator
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.collect.cluster.visits import NodeVisitor
from tfdoctor.collect.saved_files import load_cluster_report, load_run
from tfdoctor.collect.target.locate import find_target
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.launcher import LauncherOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.cluster.merger import Merger
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import ClusterReport, Node, Visit
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.users_model import ModelSpec
from tfdoctor.report.progress import ProgressDisplay

_AT_ONCE = 32


def visit_nodes(
    nodes: str | None,
    launching: LauncherOptions,
    target: TargetOptions,
    matrix: Matrix,
    gating: GateOptions,
    quick: bool,
    bench: bool,
    wait_seconds: int,
    may_wake: bool,
    model: ModelSpec | None,
    baseline: ClusterReport | None,
) -> ClusterReport:
    floors = {floor.workload for floor in gating.gate.policy.floors}
    workloads = set() if quick else floors | ({"matmul"} if bench else set())
    if baseline:
        workloads.add("matmul")
    launcher = launching.choose(may_be_local=False)
    assert launcher is not None
    if not (listed := launcher.nodes(nodes)):
        raise BadInput("Slurm lists no such nodes.")
    python = find_target(target.python, target.via)
    visitor = NodeVisitor(
        launcher,
        python,
        target.limits,
        matrix,
        quick,
        workloads,
        wait_seconds,
        (model or gating.model_to_time()) if workloads else None,
        may_wake,
    )
    merger = Merger(gating.gate, matrix, baseline)
    return _merged(visitor.visit_all(listed, _AT_ONCE), len(listed), merger)


def merge_saved(
    files: list[Path], matrix: Matrix, gating: GateOptions, baseline: ClusterReport | None
) -> ClusterReport:
    return _merged(_saved(files), len(files), Merger(gating.gate, matrix, baseline))


def read_baseline(file: Path) -> ClusterReport:
    baseline = load_cluster_report(file)
    if not any(node.speeds for node in baseline.nodes):
        raise BadInput(f"--baseline {file} has no speeds. `cluster --bench --output` saves them.")
    return baseline


def _merged(visits: Generator[Visit, None, None], total: int, merger: Merger) -> ClusterReport:
    with ProgressDisplay() as progress, contextlib.closing(visits):
        progress.advance(f"0 of {total:,} nodes", 0)
        for done, visit in enumerate(visits, start=1):
            merger.add(visit)
            if done % (total // 20 + 1) == 0:
                progress.advance(f"{done:,} of {total:,} nodes", done / total)
    return merger.report()


def saved_reports(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.glob("*") if file.suffix.lower() == ".json")
    if not files:
        raise BadInput(f"--from {folder} is no folder with .json files in it.")
    return files


def _saved(files: list[Path]) -> Generator[Visit, None, None]:
    for file in files:
        name = scrub(file.stem)
        try:
            run = load_run(file)
        except BadInput as error:
            yield Visit(Node(name, "failed", scrub(str(error)).rstrip(".")))
        else:
            node = Node(name, "checked")
            yield Visit(node, run) if isinstance(run, Snapshot) else Visit(node, run.snapshot, run)
