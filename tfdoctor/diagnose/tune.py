"""The rules of `tune`, which turn its runs into advice."""

import statistics
from collections.abc import Iterator

from msgspec.structs import replace

from tfdoctor.base.privacy import HIDDEN
from tfdoctor.base.wording import count, figure, times
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.variables import KERAS_BACKEND, ONEDNN_SWITCH
from tfdoctor.model.findings import Severity
from tfdoctor.model.speed import LEAST_GAIN_OF_TUNING
from tfdoctor.model.tuning import Ending, Trial, TuneResult, Tuning
from tfdoctor.model.usable import usable_cpus

RULES = RuleSet[Tuning](__name__, "tune")
rule = RULES.rule

_ROUNDS_DIFFERENTLY = (ONEDNN_SWITCH, "TF_XLA_FLAGS", "CUDA_VISIBLE_DEVICES")
_UNDECIDED: dict[Ending, str] = {
    "unconfirmed": "one seemed faster, but fresh runs did not settle it",
    "no time to confirm": "one seemed faster, but the budget ended before it was confirmed",
    "out of time": "time ran out",
    "interrupted": "it was interrupted",
}


def judge_tuning(tuning: Tuning, matrix: Matrix) -> TuneResult:
    return replace(tuning.result, findings=judge(RULES.all(), tuning, matrix).findings)


@rule("tune.settings", Severity.INFO)
def settings(tuning: Tuning, matrix: Matrix) -> Iterator[Problem]:
    """The settings that fresh runs confirmed as faster, as lines for the shell."""
    result, winner = tuning.result, tuning.result.winner
    if winner is None:
        return
    medians = (figure(statistics.median(runs)) for runs in (winner.values, result.default_values))
    pairs = count(len(result.default_values), "fresh pair")
    evidence = [f"{' against '.join(medians)}, in {pairs} of runs."]
    if not winner.variables.keys().isdisjoint(_ROUNDS_DIFFERENTLY):
        evidence.append("Results may round differently.")
    if KERAS_BACKEND in winner.variables:
        evidence.append("Another back end draws other random numbers, so compare the loss.")
    if result.steps:
        evidence.append(f"Only the first {result.steps} were timed, and not the rest of the job.")
    yield Problem(
        f"These settings make it {times(result.gain or 1)} as fast",
        evidence,
        [*winner.variables, *winner.prefix[:1]],
        Remedy("In your shell:", lines=_lines(winner, tuning)),
    )


@rule("tune.slurm", Severity.INFO)
def slurm(tuning: Tuning, matrix: Matrix) -> Iterator[Problem]:
    """The same settings, as lines for a Slurm script."""
    winner = tuning.result.winner
    cpus = usable_cpus(tuning.snapshot)
    if winner and tuning.snapshot.environment.os.family == "Linux":
        job = [f"#SBATCH --cpus-per-task={cpus}", *_lines(winner, tuning)]
        yield Problem(
            "The same in a Slurm script",
            [f"They were measured on {count(cpus, 'CPU')}, and may not suit another number."],
            fix=Remedy("After your other #SBATCH lines:", lines=job),
        )


@rule("tune.default", Severity.INFO)
@usual_fix("Change nothing. `tfdoctor watch` says whether an edit of the script would help.")
def default(tuning: Tuning, matrix: Matrix) -> Iterator[Problem]:
    """The search came to its end, and no setting was clearly 3% faster."""
    if tuning.result.winner is None and tuning.ending == "settled":
        verdict = f"{_tried(tuning)}, and none was clearly {LEAST_GAIN_OF_TUNING - 1:.0%} faster."
        yield Problem("The default is already best", [verdict])


@rule("tune.undecided", Severity.INFO)
@usual_fix("Allow a larger --budget, shorten the script, or use a quieter machine.")
def undecided(tuning: Tuning, matrix: Matrix) -> Iterator[Problem]:
    """The budget ran out, or the runs varied too much, before any setting was confirmed."""
    if tuning.result.winner is None and tuning.ending != "settled":
        evidence = [f"{_tried(tuning)}; {_UNDECIDED[tuning.ending]}."]
        finish = Remedy("Let it finish, or give it a smaller --budget.")
        fix = finish if tuning.ending == "interrupted" else None
        others = (own for own in tuning.result.trials if own.variables or own.prefix)
        leader = next((own for own in others if own.confirming_values and not own.dropped), None)
        if leader and tuning.ending in ("unconfirmed", "no time to confirm"):
            summary = f"{undecided.fix.summary} Or try it in your next run:"
            fix = Remedy(summary, lines=_lines(leader, tuning))
        yield Problem("No setting is clearly faster so far", evidence, fix=fix)


def _lines(winner: Trial, tuning: Tuning) -> list[str]:
    """A command with a secret hidden in it would not run, so the user types that one."""
    shell, command = tuning.snapshot.environment.os.shell, tuning.result.command
    last_line = shell.command([*winner.prefix, *command])
    if any(HIDDEN in word for word in command):
        prefix = f", after `{shell.command(winner.prefix)}`" if winner.prefix else ""
        last_line = shell.comment(f"Then your own command{prefix}. It has a secret in it.")
    return [*shell.set_variables(winner.variables), last_line]


def _tried(tuning: Tuning) -> str:
    others = sum(bool(trial.variables or trial.prefix) for trial in tuning.result.trials)
    return f"It tried {count(others, 'other setting')}"
