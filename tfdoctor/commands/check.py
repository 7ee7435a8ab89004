"""`check`: take a snapshot, or read one, and judge it."""

import os
import platform
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.collect.saved_files import load_snapshot
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.program import NO_PROGRAM, Program
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Report
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.model.snapshot import Snapshot


def run_check(
    target: TargetOptions,
    matrix: Matrix,
    gating: GateOptions,
    *,
    quick: bool,
    hardware: Sequence[Path] = (),
    program: Program = NO_PROGRAM,
) -> Report:
    gating.require_a_rule_to_run(*(["hardware"] if hardware else []))
    if any(required.nodes_percent for required in gating.gate.also_required):
        raise BadInput("--require nodes is for `tfdoctor cluster`.")
    stems = [file.stem for file in hardware]
    names = stems if len(set(stems)) == len(stems) else list(map(str, hardware))
    nodes = [(scrub(name), load_snapshot(file)) for name, file in zip(names, hardware, strict=True)]
    if target.saved:
        if program:
            raise BadInput("--snapshot reads a saved file, so it takes no command and no --import.")
        run = target.snapshot_or_run(matrix, quick=quick)
    else:
        target, run = _examined(target, matrix, quick, program)
    timings = run if isinstance(run, BenchResult) and not nodes else None
    workloads = {floor.workload for floor in gating.gate.policy.floors}
    if workloads and not (target.saved or quick or nodes):
        from tfdoctor.commands.bench import run_bench  # Only a policy with floors needs it.

        model = gating.model_to_time()
        timings = run_bench(target, quick=True, only=workloads, model=model, is_for_a_gate=True)
        if timings.was_interrupted:
            raise KeyboardInterrupt
    snapshot = snapshot_of(run)
    if target.module:
        snapshot = replace(snapshot, via=None, module=target.module)
    return gating.gate.judge(snapshot, matrix, timings, nodes, _node_name(target))


def _examined(
    target: TargetOptions, matrix: Matrix, quick: bool, program: Program
) -> tuple[TargetOptions, Snapshot]:
    """With a command, the target becomes the Python that it starts."""
    if not program.command:
        return target, target.snapshot_with_users_code(matrix, quick=quick, modules=program.modules)
    from tfdoctor.commands.first_run import run_in_place, target_of  # Most checks have no command.

    run = run_in_place(program.command, target)
    found = target_of(run, target)
    return found, found.snapshot_with_users_code(
        matrix, quick=quick, modules=program.modules, run=run
    )


def _node_name(target: TargetOptions) -> str | None:
    """For waivers that name nodes. Behind --via, the target may be on any."""
    if target.saved:
        return target.saved.stem
    if target.via and not target.module:
        return None
    return os.environ.get("SLURMD_NODENAME") or platform.node().partition(".")[0]
