"""Spends a time budget: on each switch once, on the search, and on confirming its winner."""

import contextlib
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from tfdoctor.collect.progress import Advance
from tfdoctor.collect.timing.search import Search
from tfdoctor.collect.tune.knobs import AS_IT_IS, Adjustment, Knobs, Point, combined
from tfdoctor.collect.tune.runs import Goal, RanOutOfTime, RunFailed
from tfdoctor.model.speed import FEWEST_PAIRS, LEAST_GAIN_OF_TUNING, is_clear_gain

_PROMISING, _PLAIN_GAIN = 1.05, 1.25
_MOST_PAIRS = 10
_PAIRS_KEPT_FREE = 5  # The fewest would not do in a slow spell, or for noisy runs.
_MOST_RUNS_OF_A_SETTING = 5
_PATIENCE, _GRACE_SECONDS = 2, 2  # A run that takes this much longer cannot win.


@dataclass
class Tuner:
    knobs: Knobs
    run: Callable[[Adjustment, float], float]  # Takes a time limit, and may raise RunFailed.
    goal: Goal
    budget: float  # What the first run has left of it.
    usual_seconds: float  # Of a run as it is.
    advance: Advance = lambda *_: None
    clock: Callable[[], float] = time.monotonic

    values: dict[Adjustment, list[float]] = field(default_factory=dict)
    dropped: dict[Adjustment, str] = field(default_factory=dict)
    best: Adjustment = AS_IT_IS
    pairs: list[tuple[float, float]] = field(default_factory=list)  # The best's, the default's.
    was_cut_short: bool = False
    was_interrupted: bool = False
    _seconds: dict[Adjustment, float] = field(default_factory=dict)  # Of its last run.
    _start: float = 0
    _runs: int = 1

    def tune(self) -> None:
        self._start = self.clock()
        self._seconds[AS_IT_IS] = self.usual_seconds
        start = (AS_IT_IS,) * len(self.knobs.axes)
        tried = self._try_each_switch(start)
        search = Search(
            self.knobs.axes, self._sample, 1, _MOST_RUNS_OF_A_SETTING, is_over=self._is_over
        )
        for point, speed in tried.items():
            search.add(point, speed)
        leader = max(tried, key=lambda point: tried[point] or 0, default=start)
        found = search.best_from(start, also_try=[leader])
        self.best = combined(search.simplest(found, start))
        if self.best != AS_IT_IS:
            with contextlib.suppress(RunFailed):
                self._confirm()

    def _try_each_switch(self, start: Point) -> dict[Point, float | None]:
        """Even if that leaves no time to confirm one. Then those that gained, all together."""
        speeds: dict[Point, float | None] = {}
        for point in self.knobs.switches:
            if self._left < min(self._seconds.values()):
                self.was_cut_short = True
                break
            speeds[point] = self._sample(point)
        if not self._is_over():  # Or the best switch meets the default only to be confirmed.
            speeds[start] = self._sample(start)
        usual = speeds.get(start) or math.inf
        together = start
        for point in sorted(speeds, key=lambda point: speeds[point] or 0):
            if (speeds[point] or 0) >= _PROMISING * usual:
                together = tuple(
                    own if own != AS_IT_IS else old
                    for own, old in zip(point, together, strict=True)
                )
        if together not in speeds and not self._is_over():
            speeds[together] = self._sample(together)
        return speeds

    @property
    def gains(self) -> list[float]:
        return [self.goal.speed(ours) / self.goal.speed(usual) for ours, usual in self.pairs]

    @property
    def gain(self) -> float | None:
        """None unless the confirming runs bear it out."""
        is_sound = len(self.pairs) >= FEWEST_PAIRS and self.best not in self.dropped
        if is_sound and is_clear_gain(self.gains, LEAST_GAIN_OF_TUNING):
            return statistics.geometric_mean(self.gains)
        return None

    @property
    def _left(self) -> float:
        return self.budget - (self.clock() - self._start)

    def _pair_seconds(self, adjustment: Adjustment) -> float:
        return self._seconds[AS_IT_IS] + self._seconds[adjustment]

    def _is_over(self) -> bool:
        """The rest of the time is for confirming."""
        quickest = min(self._seconds, key=self._seconds.__getitem__)
        needed = _PAIRS_KEPT_FREE * self._pair_seconds(quickest) + self._seconds[quickest]
        self.was_cut_short |= self._left < needed
        return self.was_cut_short

    def _sample(self, point: Point) -> float | None:
        adjustment = combined(point)
        # A printed figure may be best in a run that takes long.
        is_by_time = self.goal.is_wall_time and adjustment != AS_IT_IS
        usual = min(self._seconds.values()) if is_by_time else 1.5 * self._seconds[AS_IT_IS]
        try:
            value = self._timed(adjustment, _PATIENCE * usual + _GRACE_SECONDS)
        except RunFailed:
            return None
        self.values.setdefault(adjustment, []).append(value)
        return self.goal.speed(value)

    def _confirm(self) -> None:
        """In fresh runs, since the search's winner has had luck on its side."""
        while len(self.pairs) < _MOST_PAIRS and self._left >= self._pair_seconds(self.best):
            order = (self.best, AS_IT_IS) if len(self.pairs) % 2 else (AS_IT_IS, self.best)
            limit = _PATIENCE * self._pair_seconds(self.best) + _GRACE_SECONDS
            values = {adjustment: self._confirming_run(adjustment, limit) for adjustment in order}
            self.pairs.append((values[self.best], values[AS_IT_IS]))
            if self.gain and min(self.gains) >= _PLAIN_GAIN:
                return

    def _confirming_run(self, adjustment: Adjustment, limit: float) -> float:
        """Crowded threads make run times erratic. A default that is stopped took at least that."""
        try:
            return self._timed(adjustment, limit)
        except RanOutOfTime:
            if adjustment != AS_IT_IS or not self.goal.is_wall_time or self._left <= 0:
                raise
            return limit

    def _timed(self, adjustment: Adjustment, limit: float) -> float:
        self._runs += 1
        words = [*(f"{name}={value}" for name, value in adjustment.variables), *adjustment.prefix]
        share = min(1.0, 1 - self._left / max(1, self.budget))
        self.advance(f"Run {self._runs}: {' '.join(words) or 'as it is'}", share)
        start = self.clock()
        try:
            value = self.run(adjustment, max(min(limit, self._left), math.ulp(0)))
        except RunFailed as error:
            is_slow_default = adjustment == AS_IT_IS and isinstance(error, RanOutOfTime)
            if self._left > 0 and not is_slow_default:
                self.dropped[adjustment] = str(error)
            raise
        self._seconds[adjustment] = self.clock() - start
        return value
