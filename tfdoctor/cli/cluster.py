import contextlib
from collections.abc import Generator
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.cli.gate_options import GateOptions, gate_options
from tfdoctor.cli.launcher_options import LauncherOptions, launcher_options
from tfdoctor.cli.output_options import PATH, output_options
from tfdoctor.cli.target_options import matrix_option, quick_option, target_options
from tfdoctor.collect.cluster.visits import NodeVisitor
from tfdoctor.collect.saved_files import load_run
from tfdoctor.collect.target.locate import find_target
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.cluster.fleet import Merger
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import Node, Visit
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.cluster import cluster_screen
from tfdoctor.report.destination import Destination
from tfdoctor.report.progress import ProgressDisplay

_AT_ONCE = 32
_JOB_MINUTES = 15


@click.command()
@click.option("--nodes", metavar="NAMES", help="Only these, such as n[1-8] with Slurm or n1,n2.")
@quick_option
@click.option("--bench", is_flag=True, help="Also time matrix products, to find stragglers.")
@click.option(
    "--wait",
    default=30,
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    show_default=True,
    help="How long to wait for a node before it counts as busy.",
)
@click.option(
    "--from",
    "folder",
    type=PATH,
    metavar="DIR",
    help="Merge saved snapshots, checks or bench results, named NODE.json, and start nothing.",
)
@launcher_options("slurm", "mpirun")
@matrix_option
@gate_options
@target_options
@output_options
def cluster(
    nodes: str | None,
    quick: bool,
    bench: bool,
    wait: int,
    folder: Path | None,
    launching: LauncherOptions,
    matrix: Matrix,
    gating: GateOptions,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Check every node, group those that are alike, and name the odd, slow and dead ones.

    \b
    Example:
      tfdoctor cluster --partition gpu --gres gpu:4 --require gpus=4 --bench
    """
    if quick and bench:
        raise click.UsageError("--bench needs the import that --quick leaves out.")
    if folder and (nodes or quick or bench or target.python or target.via):
        raise click.UsageError(
            "--from starts nothing: leave out --nodes, --quick, --bench, --python and --via."
        )
    files = _files_in(folder) if folder else []
    destination = Destination(form, output, inputs=[*files, *gating.files])
    merger = Merger(gating.gate, matrix)
    visits, total = _saved(files), len(files)
    if folder is None:
        floors = {floor.workload for floor in gating.gate.policy.floors}
        workloads = set() if quick else floors | ({"matmul"} if bench else set())
        # A timing means little on a node that other jobs share.
        job = (f"--time={_JOB_MINUTES}", *(("--exclusive",) if workloads else ()))
        launcher = launching.choose(may_be_local=False, more_for_slurm=job)
        assert launcher is not None
        if not (states := launcher.nodes(nodes)):
            raise BadInput("Slurm lists no such nodes.")
        tour = NodeVisitor(
            launcher,
            find_target(target.python, target.via),
            target.limits,
            matrix,
            quick,
            workloads,
            wait,
        )
        visits, total = tour.visit_all(states, _AT_ONCE), len(states)
    with ProgressDisplay() as progress, contextlib.closing(visits):
        progress.advance(f"0 of {total:,} nodes", 0)
        for done, visit in enumerate(visits, start=1):
            merger.add(visit)
            if done % (total // 20 + 1) == 0:
                progress.advance(f"{done:,} of {total:,} nodes", done / total)
    report = merger.report()
    destination.deliver(report, cluster_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)


def _files_in(folder: Path) -> list[Path]:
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
