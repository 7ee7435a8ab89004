"""`explain`: the causes in a log, confirmed against a target where one is named."""

import functools
import os
import sys
import traceback
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.log_file import open_log
from tfdoctor.collect.probes.shell import shell_in_use
from tfdoctor.commands.named_policy import named_policy
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.explain.explanation import explain_log
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.explanations import Explanation
from tfdoctor.model.logs import Log
from tfdoctor.report.stderr import tell


def run_explain(
    file: str | None, matrix: Matrix, target: TargetOptions, policy_file: Path | None = None
) -> Explanation:
    """Without a file, it reads standard input."""
    policy, _ = named_policy(policy_file)
    look = functools.partial(target.snapshot, matrix, quick=False)
    if file is None:
        _ask_for_standard_input()
    with open_log(file) as log:
        has_target = target.saved or target.is_named
        return explain_log(log, matrix, look if has_target else None, shell_in_use(), policy)


def explain_exception(error: BaseException, matrix: Matrix, target: TargetOptions) -> Explanation:
    text = "".join(traceback.format_exception(error))
    log = Log("the last exception", [text.encode(errors="replace")], None)
    look = functools.partial(target.snapshot, matrix, quick=False)
    return explain_log(log, matrix, look, shell_in_use())


def _ask_for_standard_input() -> None:
    if sys.stdin is None:
        raise BadInput("Standard input is closed. Give a file.")
    if sys.stdin.isatty():
        end = "Ctrl-Z and Enter" if os.name == "nt" else "Ctrl-D"
        tell(f"Paste the log, then press {end}.")
