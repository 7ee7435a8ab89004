"""`plan`: the newest set of packages that works on the target."""

from collections.abc import Sequence

from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.plan.verdict import make_plan
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.plans import Plan


def run_plan(packages: Sequence[str], target: TargetOptions, matrix: Matrix) -> Plan:
    return make_plan(packages, target.snapshot(matrix, quick=True), matrix)
