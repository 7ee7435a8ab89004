import functools
import sys
from pathlib import Path

import click

from tfdoctor.base.errors import INTERRUPTED, BadInput
from tfdoctor.cli.asking import agrees
from tfdoctor.cli.output_options import output_options
from tfdoctor.collect.tune.knobs import axes_for
from tfdoctor.collect.tune.runs import Goal, run_once
from tfdoctor.collect.tune.tuner import Tuner
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.bench.conditions import login_node_warning
from tfdoctor.diagnose.tune import outcome
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.report.destination import Destination
from tfdoctor.report.progress import ProgressDisplay
from tfdoctor.report.tune import tune_screen


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- CMD...")
@click.option(
    "--budget",
    default=600,
    type=click.IntRange(1, 7 * 86_400),
    metavar="SECONDS",
    show_default=True,
    help="For all the runs together. A whole search takes 50 to 200 of them.",
)
@click.option("--maximize", metavar="REGEX", help="A printed figure to raise: '(\\S+) images/s'.")
@click.option("--minimize", metavar="REGEX", help="A printed figure to lower. Default: wall time.")
@click.option("--yes", is_flag=True, help="Do not ask before running the command many times.")
@output_options
def tune(
    command: tuple[str, ...],
    budget: int,
    maximize: str | None,
    minimize: str | None,
    yes: bool,
    form: str | None,
    output: Path | None,
) -> int:
    """Find the fastest threads, oneDNN, XLA, device and NUMA settings for a command.

    \b
    Example:
      tfdoctor tune --budget 900 -- python train.py --epochs 1
    """
    goal = _goal(maximize, minimize)
    destination = Destination(form, output, inputs=list(map(Path, command)))
    # Only the machine, the job's share of it and the variables matter, so any Python serves.
    snapshot = TargetOptions(sys.executable, None, None).snapshot(shipped_matrix(), quick=True)
    with ProgressDisplay() as progress:
        if finding := login_node_warning(snapshot):
            progress.warn(finding)
        if not yes:
            _ask_to_run(budget)
        run = functools.partial(run_once, command, goal)
        tuner = Tuner(axes_for(snapshot), run, goal, budget, progress.advance)
        try:
            tuner.tune()
        except (KeyboardInterrupt, SystemExit):
            tuner.was_cut_short = tuner.was_interrupted = True
    result = outcome(tuner, command, snapshot)
    destination.deliver(result, tune_screen(result))
    return INTERRUPTED if tuner.was_interrupted else 0


def _goal(maximize: str | None, minimize: str | None) -> Goal:
    if maximize is not None and minimize is not None:
        raise click.UsageError("Give --maximize or --minimize, not both.")
    if maximize is not None:
        return Goal.printed("--maximize", maximize, is_higher_better=True)
    if minimize is not None:
        return Goal.printed("--minimize", minimize, is_higher_better=False)
    return Goal()


def _ask_to_run(budget: int) -> None:
    warning = f"The command will run many times in {budget} s, and may overwrite its own outputs."
    if not agrees(f"{warning} Go on?"):
        raise BadInput("Nothing was run. --yes runs it without asking.")
