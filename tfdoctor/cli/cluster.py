from pathlib import Path

import click

from tfdoctor.cli.gate_options import gate_options
from tfdoctor.cli.launcher_options import launcher_options
from tfdoctor.cli.model_options import model_options
from tfdoctor.cli.options import PATH, OutputOptions, file_option, output_options
from tfdoctor.cli.target_options import matrix_option, quick_option, target_options
from tfdoctor.commands.cluster import merge_saved, read_baseline, saved_reports, visit_nodes
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.launcher import LauncherOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.users_model import ModelSpec
from tfdoctor.report.cluster import cluster_screen


@click.command()
@click.option("--nodes", metavar="NAMES", help="Only these, such as n[1-8] with Slurm or n1,n2.")
@quick_option
@click.option(
    "--bench", is_flag=True, help="Also time matrix products and any --model, to find stragglers."
)
@click.option(
    "--wait",
    default=30,
    type=click.IntRange(1, 86_400),
    metavar="SECONDS",
    show_default=True,
    help="How long to wait for a node before it counts as busy.",
)
@click.option("--wake", is_flag=True, help="Also check nodes that Slurm has powered down.")
@file_option(
    "--baseline", help="Time each node, and hold it against its own speed in this earlier report."
)
@click.option(
    "--from",
    "folder",
    type=PATH,
    metavar="DIR",
    help="Merge saved snapshots, checks or bench results, named NODE.json, and start nothing.",
)
@model_options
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
    wake: bool,
    baseline: Path | None,
    folder: Path | None,
    model: ModelSpec | None,
    launching: LauncherOptions,
    matrix: Matrix,
    gating: GateOptions,
    target: TargetOptions,
    output: OutputOptions,
) -> int:
    """Check every node, group those that are alike, and name the odd, slow and dead ones.

    \b
    Example:
      tfdoctor cluster --partition gpu --gres gpu:4 --require gpus=4 --bench
    """
    if model and not bench:
        raise click.UsageError("--model needs --bench.")
    if quick and bench:
        raise click.UsageError("--bench needs the import that --quick leaves out.")
    if quick and baseline:
        raise click.UsageError("--baseline needs the import that --quick leaves out.")
    if folder and (nodes or quick or bench or target.python or target.via):
        raise click.UsageError(
            "--from starts nothing: leave out --nodes, --quick, --bench, --python and --via."
        )
    gating.require_a_rule_to_run("cluster")
    files = saved_reports(folder) if folder else []
    destination = output.destination(*files, *gating.files, *launching.files)
    earlier = read_baseline(baseline) if baseline else None
    if folder:
        report = merge_saved(files, matrix, gating, earlier)
    else:
        report = visit_nodes(
            nodes, launching, target, matrix, gating, quick, bench, wait, wake, model, earlier
        )
    destination.deliver(report, cluster_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)
