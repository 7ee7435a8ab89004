"""Sets cases against each other in turn, and samples each only while its place is in doubt."""

import math
import statistics
from collections.abc import Callable, Sequence

from tfdoctor.model.measurements import Case
from tfdoctor.model.speed import FEWEST_SAMPLES, ratios_by_round

Sample = Callable[[Case], float | None]  # A speed, or None if the case failed.

_FAR_BEHIND = 1.5
_A_TIE = 1.04
_ROUNDS_OF_A_SLOW_CASE = 2
_NOTCH = 1.57  # A box plot's: the median's error, in interquartile ranges over the root of n.


def race(
    holder: Case, rivals: Sequence[Case], sample: Sample, most_rounds: int, slow: Sequence[Case]
) -> dict[Case, float]:
    """Each one's speed over the holder's. One of `slow` that is far behind stops early."""
    rates: dict[Case, list[float]] = {case: [] for case in (holder, *rivals)}
    running = list(rates)

    def over(case: Case, other: Case) -> list[float]:
        return ratios_by_round(rates[case], rates[other])

    for rounds in range(1, most_rounds + 1):
        for case in running if rounds % 2 else running[::-1]:
            if rate := sample(case):
                rates[case].append(rate)
            else:
                del rates[case]
        if holder not in rates:
            return {}
        running = [case for case in running if case in rates]
        leader = max(running, key=lambda case: _typical(rates[case]), default=holder)
        running = [
            case
            for case in running
            if case == leader or not _is_settled(over(case, leader), case == holder, case in slow)
        ]
        if len(running) <= 1 and rounds >= FEWEST_SAMPLES:
            break
    # The leader ran in every round, so each is held against it.
    speeds = {case: _typical(over(case, leader)) for case in rates}
    return {case: speed / speeds[holder] for case, speed in speeds.items()}


def _typical(values: Sequence[float]) -> float:
    """A trimmed mean. A shared core has two speeds, and a median jumps between them."""
    dropped = len(values) // FEWEST_SAMPLES
    return statistics.geometric_mean(sorted(values)[dropped : len(values) - dropped])


def _is_settled(ratios: Sequence[float], is_holder: bool, is_slow: bool) -> bool:
    """By its ratios to the leader. A rough error serves, since no figure is stated from this."""
    if len(ratios) < FEWEST_SAMPLES:
        return is_slow and len(ratios) >= _ROUNDS_OF_A_SLOW_CASE and max(ratios) < 1 / _FAR_BEHIND
    lower, median, upper = statistics.quantiles(ratios, method="inclusive")
    error = _NOTCH * (upper - lower) / math.sqrt(len(ratios))
    if is_holder:  # A change that is only luck would have every other axis tried again.
        return median + error < 1 or median - error > 1 / _A_TIE
    return median + error < _A_TIE


def confirm(
    best: Case, usual: Case, sample: Sample, is_enough: Callable[[list[float]], bool]
) -> list[float]:
    """The best's speed over the usual's, in fresh rounds, since a winner has had luck."""
    gains: list[float] = []
    while len(gains) < FEWEST_SAMPLES or not is_enough(gains):
        order = (best, usual) if len(gains) % 2 else (usual, best)
        rates = {case: sample(case) for case in order}
        ours, theirs = rates[best], rates[usual]
        if not ours or not theirs:
            return []
        gains.append(ours / theirs)
    return gains
