"""The tasks of the user's model that two runs both timed."""

from collections.abc import Iterator
from typing import NamedTuple

from tfdoctor.diagnose.compare import RunPair
from tfdoctor.model.bench_figures import measurement_of
from tfdoctor.model.measurements import BenchResult, Measurement, Outcome
from tfdoctor.model.model_figures import advised
from tfdoctor.model.users_model import ModelFacts


class Side(NamedTuple):
    """One task, in one run."""

    name: str
    run: BenchResult
    facts: ModelFacts
    outcome: Outcome
    usual: Measurement
    best: Measurement


def common_tasks(pair: RunPair) -> Iterator[tuple[Side, Side]]:
    if pair.has_other_models:
        return
    ours, theirs = (dict(_sides(name, run)) for name, run in pair.named)
    yield from ((ours[task], theirs[task]) for task in ours if task in theirs)


def _sides(name: str, run: BenchResult) -> Iterator[tuple[str | None, Side]]:
    for outcome in run.model.outcomes if run.model else ():
        usual, best = (
            measurement_of(run.measurements, own) for own in (outcome.usual, advised(outcome))
        )
        if run.model and run.model.facts and usual and best:
            yield usual.task, Side(name, run, run.model.facts, outcome, usual, best)
