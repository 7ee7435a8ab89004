import click

from tfdoctor.base.errors import INTERRUPTED
from tfdoctor.cli.options import OutputOptions, output_options
from tfdoctor.commands.tune import goal_of, run_tune
from tfdoctor.report.tune import tune_screen


@click.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- CMD...")
@click.option(
    "--budget",
    default=600,
    type=click.IntRange(1, 7 * 86_400),
    metavar="SECONDS",
    show_default=True,
    help="The time for all runs together. Trying each switch takes 12 runs, and "
    "trying all thread counts takes 50 to 200.",
)
@click.option("--maximize", metavar="REGEX", help="A printed figure to raise: '(\\S+) images/s'.")
@click.option("--minimize", metavar="REGEX", help="A printed figure to lower. Default: wall time.")
@click.option(
    "--steps/--whole-runs",
    "by_steps",
    default=None,
    help="--steps measures steps per second, and ends each run early. --whole-runs "
    "lets each run finish. Default: --steps if fewer than eight whole runs fit "
    "the budget.",
)
@click.option("--yes", is_flag=True, help="Do not ask before running the command many times.")
@output_options
def tune(
    command: tuple[str, ...],
    budget: int,
    maximize: str | None,
    minimize: str | None,
    by_steps: bool | None,
    yes: bool,
    output: OutputOptions,
) -> int:
    """Find the fastest threads, oneDNN, XLA, device, back end and NUMA settings for a command.

    \b
    Example:
      tfdoctor tune --budget 900 -- python train.py --epochs 1
    """
    if maximize is not None and minimize is not None:
        raise click.UsageError("Give --maximize or --minimize, not both.")
    if by_steps and (maximize is not None or minimize is not None):
        raise click.UsageError("--steps is a goal of its own: leave out --maximize and --minimize.")
    goal = goal_of(maximize, minimize)
    destination = output.destination()
    result, was_interrupted = run_tune(command, goal, budget, must_ask=not yes, by_steps=by_steps)
    destination.deliver(result, tune_screen(result))
    return INTERRUPTED if was_interrupted else 0
