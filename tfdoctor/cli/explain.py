import os
import re
from pathlib import Path

import click

from tfdoctor.cli.output_options import PATH, output_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.explain import run_explain
from tfdoctor.commands.rules import describe_rule
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import RuleList
from tfdoctor.model.findings import fails
from tfdoctor.report.destination import Destination
from tfdoctor.report.explain import explanation_screen, rule_screen

_PIPE = "-"
_MAY_BE_A_RULE = re.compile(r"[a-z0-9_.-]+(?<!\.log|\.txt|\.out|\.err)(?<!\.ipynb)")


@click.command()
@click.argument("subject", metavar="FILE|-|RULE")
@click.option(
    "--snapshot",
    "saved",
    type=PATH,
    metavar="FILE",
    help="Confirm the findings against a saved snapshot.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "never"], case_sensitive=False),
    default="error",
    help="The least severe finding that gives exit code 1. Default: error.",
)
@matrix_option
@target_options
@output_options
def explain(
    subject: str,
    saved: Path | None,
    fail_on: str,
    matrix: Matrix,
    target: TargetOptions,
    form: str | None,
    output: Path | None,
) -> int:
    """Find the cause in a log, a traceback or a notebook; or describe a rule.

    It reads only the log. With --python, --via or --snapshot, it also confirms the findings
    against that environment.

    \b
    Example:
      tfdoctor explain slurm-1234.out
      python train.py 2>&1 | tfdoctor explain -
      tfdoctor explain gpu.library-missing
    """
    destination = Destination(form, output, inputs=[Path(subject), *filter(None, [saved])])
    # A file of that name wins.
    if (
        subject != _PIPE
        and not os.path.exists(subject)
        and _MAY_BE_A_RULE.fullmatch(subject.lower())
    ):
        rule = describe_rule(subject)
        destination.deliver(RuleList(rules=(rule,)), rule_screen(rule))
        return 0
    explanation = run_explain(None if subject == _PIPE else subject, matrix, target, saved)
    destination.deliver(explanation, explanation_screen(explanation), fail_on=fail_on)
    return int(fails(explanation.findings, fail_on))
