import difflib
import functools
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub_log
from tfdoctor.catalogue.describing import all_descriptions
from tfdoctor.cli.output_options import PATH, output_options
from tfdoctor.cli.target_options import matrix_option, target_options
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.explain.explanation import explain_log
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import Explanation, RuleDescription, RuleList
from tfdoctor.model.findings import fails
from tfdoctor.model.snapshot import Snapshot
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
    if rule := _rule_named(subject):
        destination.deliver(RuleList(rules=(rule,)), rule_screen(rule))
        return 0
    has_target = saved or target.python is not None or target.via is not None
    look = functools.partial(target.snapshot, matrix, quick=False, saved=saved)
    explanation = _explained(subject, matrix, look if has_target else None)
    destination.deliver(explanation, explanation_screen(explanation), fail_on=fail_on)
    return int(fails(explanation.findings, fail_on))


def _rule_named(subject: str) -> RuleDescription | None:
    """A file of that name wins."""
    word = subject.lower()
    if subject == _PIPE or os.path.exists(subject) or not _MAY_BE_A_RULE.fullmatch(word):
        return None
    rules = {rule.id: rule for rule in all_descriptions()}
    if word in rules:
        return rules[word]
    if any(one.startswith(f"{word}.") for one in rules):
        raise BadInput(f"`{word}` is an area, whose rules `tfdoctor rules {word}` lists.")
    nearest = [one for one in rules if word in one] or difflib.get_close_matches(word, rules, 1)
    hint = f"The nearest rule is `{nearest[0]}`." if nearest else "`tfdoctor rules` lists them."
    raise BadInput(f"There is no file and no rule `{scrub_log(subject)}`. {hint}")


def _explained(subject: str, matrix: Matrix, look: Callable[[], Snapshot] | None) -> Explanation:
    name = "standard input" if subject == _PIPE else scrub_log(subject)
    try:
        if subject != _PIPE:
            with open(subject, "rb") as file:
                return explain_log(file, name, matrix, look)
        if sys.stdin is None:
            raise BadInput("Standard input is closed. Give a file.")
        if sys.stdin.isatty():
            end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
            click.echo(f"Paste the log, then press {end}.", err=True)
        return explain_log(sys.stdin.buffer, name, matrix, look)
    except OSError as error:
        raise BadInput(f"Cannot read {name}: {error.strerror}.") from None
