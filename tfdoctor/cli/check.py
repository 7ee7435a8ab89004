from pathlib import Path

import click

from tfdoctor.base.privacy import scrub
from tfdoctor.cli.gate_options import GateOptions, gate_options
from tfdoctor.cli.output_options import PATH, output_options
from tfdoctor.cli.target_options import matrix_option, quick_option, snapshot_option, target_options
from tfdoctor.collect.saved_files import load_snapshot
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.report.check import check_screen
from tfdoctor.report.destination import Destination


@click.command()
@quick_option
@snapshot_option
@click.option(
    "--hardware",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="Also judge the target on the machine in this snapshot. Repeatable.",
)
@matrix_option
@gate_options
@target_options
@output_options
def check(
    quick: bool,
    saved: Path | None,
    hardware: tuple[Path, ...],
    matrix: Matrix,
    gating: GateOptions,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Diagnose a TensorFlow install and the machine under it.

    \b
    Example:
      tfdoctor check --python ~/envs/bayes
    """
    destination = Destination(
        form, output, inputs=[*filter(None, [saved]), *hardware, *gating.files]
    )
    stems = [file.stem for file in hardware]
    names = stems if len(set(stems)) == len(stems) else list(map(str, hardware))
    nodes = [(scrub(name), load_snapshot(file)) for name, file in zip(names, hardware, strict=True)]
    run = target.snapshot_or_run(matrix, quick=quick, saved=saved)
    timings = run if isinstance(run, BenchResult) and not nodes else None
    workloads = {floor.workload for floor in gating.gate.policy.floors}
    if workloads and not (saved or quick or nodes):
        timings = _time(target, workloads)
    report = gating.gate.judge(snapshot_of(run), matrix, timings, nodes)
    destination.deliver(report, check_screen(report), fail_on=gating.fail_on)
    return gating.exit_code(report.findings)


def _time(target: TargetOptions, workloads: set[str]) -> BenchResult:
    from tfdoctor.commands.bench import run_bench  # Only a policy with floors needs it.

    result = run_bench(target, "quick", workloads)
    if result.was_interrupted:
        raise KeyboardInterrupt
    return result
