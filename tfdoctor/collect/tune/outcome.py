"""A tuner's runs, as a document."""

import shutil
import statistics
from collections.abc import Iterator, Sequence

from tfdoctor.base.privacy import scrub, scrub_command
from tfdoctor.collect.tune.knobs import AS_IT_IS, Adjustment
from tfdoctor.collect.tune.tuner import Tuner
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.speed import FEWEST_PAIRS, LEAST_GAIN_OF_TUNING
from tfdoctor.model.tuning import Ending, Trial, TuneResult, Tuning


def outcome(tuner: Tuner, command: Sequence[str], snapshot: Snapshot) -> Tuning:
    ours, usual = (tuple(pair[side] for pair in tuner.pairs) for side in (0, 1))
    confirming = {AS_IT_IS: usual} | ({tuner.best: ours} if ours else {})
    tried = dict.fromkeys([*tuner.values, *tuner.dropped, *(confirming if ours else ())])
    result = TuneResult(
        findings=(),
        unknown=tuple(_unknown(tuner, snapshot)),
        command=scrub_command(command),
        goal=scrub(str(tuner.goal)),
        winner=_trial(tuner.best, ours) if tuner.gain else None,
        default_values=usual,
        gain=tuner.gain,
        steps=tuner.goal.steps and scrub(tuner.goal.steps),
        trials=tuple(
            _trial(
                adjustment,
                tuner.values.get(adjustment, ()),
                tuner.dropped.get(adjustment),
                confirming.get(adjustment, ()),
            )
            for adjustment in tried
        ),
    )
    return Tuning(result, _ending(tuner), snapshot)


def _ending(tuner: Tuner) -> Ending:
    if tuner.was_interrupted:
        return "interrupted"
    if tuner.best != AS_IT_IS and tuner.best not in tuner.dropped:
        seems_faster = AS_IT_IS in tuner.values  # Then it beat the default in the search.
        if tuner.pairs:
            seems_faster = statistics.median(tuner.gains) >= LEAST_GAIN_OF_TUNING**2
        if seems_faster:
            return "no time to confirm" if len(tuner.pairs) < FEWEST_PAIRS else "unconfirmed"
        if len(tuner.pairs) < FEWEST_PAIRS:
            return "out of time"
    return "out of time" if tuner.was_cut_short else "settled"


def _trial(
    adjustment: Adjustment,
    values: Sequence[float],
    dropped: str | None = None,
    confirming: tuple[float, ...] = (),
) -> Trial:
    variables = {name: scrub(value) for name, value in adjustment.variables}
    return Trial(variables, adjustment.prefix, tuple(values), dropped, confirming)


def _unknown(tuner: Tuner, snapshot: Snapshot) -> Iterator[Unchecked]:
    yield from tuner.knobs.skipped
    if tuner.was_cut_short:
        yield Unchecked(
            "further settings",
            "it was interrupted" if tuner.was_interrupted else "the budget ran out",
        )
    if snapshot.machine.cpu.has_several_numa_nodes and not shutil.which("numactl"):
        yield Unchecked("NUMA binding", "there is no `numactl`")
