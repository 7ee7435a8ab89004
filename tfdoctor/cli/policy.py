from pathlib import Path

import click

from tfdoctor.cli.output_options import PATH
from tfdoctor.cli.target_options import snapshot_option, target_options
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.bench.conditions import why_too_busy
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.report.destination import complain, write_new_text
from tfdoctor.report.policy import first_policy


@click.command()
@snapshot_option
@target_options
@click.option(
    "--output",
    type=PATH,
    metavar="FILE",
    help="Save it there. An existing file is never replaced.",
)
def policy(saved: Path | None, target: TargetOptions, output: Path | None) -> None:
    """Write a first policy from a good node. A saved bench result also gives floors.

    \b
    Example:
      tfdoctor policy --snapshot good-node.json --output tfdoctor.toml
    """
    matrix = shipped_matrix()
    run = target.snapshot_or_run(matrix, quick=False, saved=saved)
    if reaches(findings := diagnose(snapshot_of(run), matrix).findings, Severity.ERROR):
        complain(f"This is no good node to copy: {findings[0].title}.")
    if isinstance(run, BenchResult) and (why := why_too_busy(run)):
        complain(f"Its floors may be too low. {why}")
    write_new_text(first_policy(run), output)
