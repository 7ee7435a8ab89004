import os
import re
from pathlib import Path

import click

from tfdoctor.cli.options import OutputOptions, choice, file_option, output_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.explain import run_explain
from tfdoctor.commands.rules import describe_rule
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import RuleList
from tfdoctor.model.findings import fails
from tfdoctor.report.explain import explanation_screen, rule_screen

_PIPE = "-"
_MAY_BE_A_RULE = re.compile(r"[a-z0-9_.-]+(?<!\.log|\.txt|\.out|\.err)(?<!\.ipynb)")


@click.command()
@click.argument("subject", metavar="FILE|-|RULE")
@file_option("--snapshot", "saved", help="Confirm the findings against a saved snapshot.")
@file_option("--policy", help="Add its signatures and fixes. Default: $TFDOCTOR_POLICY.")
@click.option(
    "--fail-on",
    type=choice(["error", "warning", "never"]),
    default="error",
    help="The least severe finding that gives exit code 1. Default: error.",
)
@matrix_option
@target_options
@output_options
def explain(
    subject: str,
    policy: Path | None,
    fail_on: str,
    matrix: Matrix,
    target: TargetOptions,
    output: OutputOptions,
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
    destination = output.destination()
    may_be_a_rule = subject != _PIPE and _MAY_BE_A_RULE.fullmatch(subject.lower())
    if may_be_a_rule and not os.path.exists(subject):  # A file of that name wins.
        rule = describe_rule(subject)
        destination.deliver(RuleList(rules=(rule,)), rule_screen(rule))
        return 0
    explanation = run_explain(None if subject == _PIPE else subject, matrix, target, policy)
    destination.deliver(explanation, explanation_screen(explanation), fail_on=fail_on)
    return int(fails(explanation.findings, fail_on))
