"""The questions that are asked of the timings of the user's model."""

from tfdoctor.base.wording import count
from tfdoctor.model.bench_figures import select
from tfdoctor.model.measurements import BenchResult, Case, Measurement, Outcome
from tfdoctor.model.speed import (
    FEWEST_SAMPLES,
    LEAST_GAIN_OF_THREADS,
    Estimate,
    running_median,
)
from tfdoctor.model.users_model import MODEL, OWN_TYPE


def confirmed_gain(outcome: Outcome) -> Estimate | None:
    """None unless fresh rounds bore out that the best set-up is faster than the usual one."""
    if len(outcome.gains) < FEWEST_SAMPLES:
        return None
    gain = running_median(outcome.gains)
    return gain if gain.low > 1 and gain.value >= LEAST_GAIN_OF_THREADS else None


def advised(outcome: Outcome) -> Case:
    return outcome.best if confirmed_gain(outcome) else outcome.usual


def as_it_is(result: BenchResult, task: str | None = None) -> list[Measurement]:
    """The model with nothing changed, on each device. Without a task, in its first."""
    if result.model is None or (facts := result.model.facts) is None or not facts.tasks:
        return []
    unchanged = {"mode": facts.mode, "dtype": OWN_TYPE, facts.axis: facts.size, "is_default": True}
    return select(result.measurements, workload=MODEL, task=task or facts.tasks[0], **unchanged)


def size_in_words(case: Case, axis: str) -> str:
    if axis == "chains":
        return count(case.chains, "chain")
    return f"batches of {case.size:,}"


def are_other_models(first: BenchResult, other: BenchResult) -> bool:
    """The name may differ from machine to machine, so it goes by what each one is."""
    ours, theirs = (run.model.facts if run.model else None for run in (first, other))
    if ours is None or theirs is None:
        return False
    return (ours.kind, ours.inputs, ours.parameters) != (
        theirs.kind,
        theirs.inputs,
        theirs.parameters,
    )
