"""Is it really faster? Intervals, and when a difference counts, for every command."""

import functools
import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tfdoctor.model.measurements import Measurement, Verdict

CONFIDENCE = 0.95
FEWEST_SAMPLES = 6  # For an interval of that confidence.
SMALLEST_RATIO_THAT_MATTERS = 1.10
# A winner and the default are confirmed in turn, so a smaller gain can be trusted.
LEAST_GAIN_OF_THREADS, LEAST_GAIN_OF_TUNING = 1.04, 1.03
FEWEST_PAIRS = 3
# One case can differ from process to process by this much more than its interval shows.
LEAST_RATIO_OF_A_LONE_CASE = 1.6
MOST_DRIFT = 1.35  # Between the medians of two runs on a sound, shared machine.
FEWEST_PEERS = 3
LEAST_GAP = 0.2  # A loss that counts where too few figures show how much they vary.
_LEFT_FOR_LATER = 0.37  # Of the 5%. The interval of the first six samples needs the rest.
_ROBUST_Z, _MAD_TO_DEVIATION, _LEAST_LOSS = 3.5, 1.4826, 0.15
# By the number of pairs.
_T_AT_95 = {2: 6.31, 3: 2.92, 4: 2.35, 5: 2.13, 6: 2.02, 7: 1.94, 8: 1.89}


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def median_with_interval(samples: Sequence[float]) -> Estimate:
    """The sign-test interval, which assumes no distribution: timings have long, uneven tails."""
    ordered, n = sorted(samples), len(samples)

    def coverage(dropped_at_each_end: int) -> float:
        return 1 - 2 * sum(math.comb(n, k) for k in range(dropped_at_each_end + 1)) / (1 << n)

    dropped = 0
    while coverage(dropped + 1) >= CONFIDENCE:
        dropped += 1
    return Estimate(statistics.median(ordered), ordered[dropped], ordered[-1 - dropped])


def running_median(samples: Sequence[float]) -> Estimate:
    """With an interval that holds however the samples themselves decided when to stop."""
    ordered, dropped = sorted(samples), _sign_test_so_far(len(samples))[0]
    return Estimate(statistics.median(ordered), ordered[dropped], ordered[-1 - dropped])


@functools.cache
def _sign_test_so_far(count: int) -> tuple[int, tuple[float, ...]]:
    """How many samples an interval may drop at each end, and the chances that this leaves.

    Those are by the number of samples below the true median, for runs in which no interval has
    missed it yet. Each count may use up only a part of the 5% that all of them share.
    """
    chances: tuple[float, ...] = (1.0,)
    for earlier in range(count):  # In order, so that no call goes deep.
        chances = _sign_test_so_far(earlier)[1]
    if count:
        chances = tuple(map(statistics.fmean, itertools.pairwise((0.0, *chances, 0.0))))
    allowed = (1 - CONFIDENCE) * (1 - _LEFT_FOR_LATER * (FEWEST_SAMPLES / max(1, count)) ** 0.5)
    ends = 0
    while count >= FEWEST_SAMPLES and 1 - sum(chances[ends + 1 : -ends - 1]) <= allowed:
        ends += 1
    kept = (own if ends <= below <= count - ends else 0.0 for below, own in enumerate(chances))
    return max(0, ends - 1), tuple(kept)


def is_precise(estimate: Estimate, share: float) -> bool:
    """Whether both ends of the interval are within that share of the value."""
    return max(estimate.high / estimate.value, estimate.value / estimate.low) <= 1 + share


def ratios_by_round(ours: Sequence[float], theirs: Sequence[float]) -> list[float]:
    """Of the rounds in which both were timed. A slow spell that hit both has cancelled."""
    return [own / other for own, other in zip(ours, theirs, strict=False)]


def compare_in_run(
    candidate: Measurement, baseline: Measurement, least: float = SMALLEST_RATIO_THAT_MATTERS
) -> Verdict:
    """Within one run. A difference counts when it is clear, and large enough to matter.

    It goes by each round's ratio, from which a slow spell that hit both has cancelled.
    """
    if candidate.samples and baseline.samples:
        _, low, high = running_median(ratios_by_round(candidate.samples, baseline.samples))
    else:
        low, high = ratio_interval(candidate, baseline)
    ratio = candidate.value / baseline.value
    is_faster, is_slower = low > 1 and ratio >= least, high < 1 and 1 / ratio >= least
    return _verdict(candidate, baseline, is_faster, is_slower, max(high, 1 / low))


def compare_across_runs(
    candidate: Measurement, baseline: Measurement, least: float = SMALLEST_RATIO_THAT_MATTERS
) -> Verdict:
    """Stricter: these were not timed in turn, so the whole interval must be past `least`."""
    low, high = ratio_interval(candidate, baseline)
    return _verdict(candidate, baseline, low > least, 1 / high > least, max(high, 1 / low))


def _verdict(
    candidate: Measurement, baseline: Measurement, is_faster: bool, is_slower: bool, widest: float
) -> Verdict:
    if any(0 < len(measured.samples) < FEWEST_SAMPLES for measured in (candidate, baseline)):
        return "cannot tell"  # An interrupted run leaves too few for an interval.
    if is_faster or is_slower:
        return "faster" if is_faster else "slower"
    return "same" if widest < SMALLEST_RATIO_THAT_MATTERS else "cannot tell"


def ratio_interval(candidate: Measurement, baseline: Measurement) -> tuple[float, float]:
    """The runs' errors are independent, so they add as squares (Zou and Donner's MOVER)."""
    ratio = candidate.value / baseline.value

    def reach(ours: float, theirs: float) -> float:
        errors = math.log(ours / candidate.value), math.log(theirs / baseline.value)
        return math.exp(math.hypot(*errors))

    return ratio / reach(candidate.low, baseline.high), ratio * reach(candidate.high, baseline.low)


def is_clear_gain(ratios: Sequence[float], least: float) -> bool:
    """A one-sided t-test on the logarithms, for runs so long that there are only a few pairs."""
    logs = list(map(math.log, ratios))
    mean, error = statistics.fmean(logs), statistics.stdev(logs) / math.sqrt(len(logs))
    return mean >= math.log(least) and mean > _T_AT_95[min(len(logs), max(_T_AT_95))] * error


def stragglers(speeds: Mapping[str, float]) -> list[str]:
    """The slowest first. It goes by the median and its deviation, which they cannot move."""
    if len(speeds) < FEWEST_PEERS:
        return []
    median = statistics.median(speeds.values())
    deviation = statistics.median(abs(speed - median) for speed in speeds.values())
    bound = median - max(_ROBUST_Z * _MAD_TO_DEVIATION * deviation, _LEAST_LOSS * median)
    return sorted((name for name in speeds if speeds[name] < bound), key=speeds.__getitem__)


def slower_of_two_groups(speeds: Mapping[str, float]) -> list[str]:
    """Those below the highest wide gap. A lone node far ahead of many is no such group."""
    ordered = sorted(speeds, key=speeds.__getitem__)
    for split in range(len(ordered) - 1, 0, -1):
        is_lone = split == len(ordered) - 1 and split >= FEWEST_PEERS
        if speeds[ordered[split - 1]] <= (1 - LEAST_GAP) * speeds[ordered[split]] and not is_lone:
            return ordered[:split]
    return []
