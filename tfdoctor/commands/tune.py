"""`tune`: search for a command's fastest settings, and advise."""

import functools
import sys
from collections.abc import Sequence

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.tune.knobs import axes_for
from tfdoctor.collect.tune.outcome import outcome
from tfdoctor.collect.tune.runs import Goal, run_once
from tfdoctor.collect.tune.tuner import Tuner
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.bench.conditions import login_node_warning
from tfdoctor.diagnose.tune import judge_tuning
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.tuning import TuneResult
from tfdoctor.report.progress import ProgressDisplay
from tfdoctor.report.stderr import agrees


def goal_of(maximize: str | None, minimize: str | None) -> Goal:
    if maximize is not None:
        return Goal.printed("--maximize", maximize, is_higher_better=True)
    if minimize is not None:
        return Goal.printed("--minimize", minimize, is_higher_better=False)
    return Goal()


def run_tune(
    command: Sequence[str], goal: Goal, budget: int, must_ask: bool
) -> tuple[TuneResult, bool]:
    """The result, and whether it was interrupted."""
    # Only the machine, the job's share of it and the variables matter, so any Python serves.
    snapshot = TargetOptions(sys.executable, None, None).snapshot(shipped_matrix(), quick=True)
    with ProgressDisplay() as progress:
        if warning := login_node_warning(snapshot):
            progress.warn(warning)
        risk = f"The command will run many times in {budget} s, and may overwrite its own outputs."
        if must_ask and not agrees(f"{risk} Go on?"):
            raise BadInput("Nothing was run. --yes runs it without asking.")
        run = functools.partial(run_once, command, goal)
        tuner = Tuner(axes_for(snapshot), run, goal, budget, progress.advance)
        try:
            tuner.tune()
        except (KeyboardInterrupt, SystemExit):
            tuner.was_cut_short = tuner.was_interrupted = True
    return judge_tuning(outcome(tuner, command, snapshot), shipped_matrix()), tuner.was_interrupted
