"""`snapshot`: the facts, with no verdict."""

from pathlib import Path

from tfdoctor.collect.probes.sysroot import read_sysroot
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.snapshot import Snapshot


def run_snapshot(target: TargetOptions, matrix: Matrix, quick: bool, root: Path | None) -> Snapshot:
    return read_sysroot(root) if root else target.snapshot_with_users_code(matrix, quick=quick)
