"""`policy`: a first policy, from a good node."""

from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.bench_figures import why_too_busy
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.report.policy import first_policy
from tfdoctor.report.stderr import complain


def policy_from(target: TargetOptions) -> str:
    matrix = shipped_matrix()
    run = target.snapshot_or_run(matrix, quick=False)
    if reaches(findings := diagnose(snapshot_of(run), matrix).findings, Severity.ERROR):
        complain(f"This is no good node to copy: {findings[0].title}.")
    if isinstance(run, BenchResult) and (why := why_too_busy(run)):
        complain(f"This policy's least speeds may be too low. {why}")
    return first_policy(run)
