"""Finds the best set-up of the user's model: one axis at a time, and again while that helps."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.collect.progress import Tell
from tfdoctor.collect.timing.model_axes import ModelAxes, devices_for_a_model, value_on
from tfdoctor.collect.timing.model_cases import ModelCases
from tfdoctor.collect.timing.plan import free_mib
from tfdoctor.collect.timing.races import confirm, race
from tfdoctor.collect.timing.runner import LONGEST_CALL_SECONDS, Runner
from tfdoctor.collect.timing.worker_pool import slots_of
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.live import Device
from tfdoctor.model.measurements import AXIS_NAMES, Axis, Case, Outcome
from tfdoctor.model.speed import FEWEST_SAMPLES, is_precise, running_median
from tfdoctor.model.users_model import OWN_TYPE

_MOST_RACES_OF_AN_AXIS = 4
_WORTH_A_CHANGE = 1.03
_MOST_ROUNDS = {"quick": 8, "usual": 14, "full": 30}
_MOST_ROUNDS_TO_CONFIRM = {"quick": 16, "usual": 56, "full": 120}
_PRECISION_OF_THE_GAIN = 0.08
# A value that lost by more is not tried again beside other changes. A new process costs more.
_HOPELESS, _HOPELESS_IN_A_PROCESS, _HOPELESS_IF_USUAL = 2, 1.25, 5
_SLOW_SAMPLES = 2  # One call takes as long as that many samples should.


@dataclass
class ModelSearch:
    """For one task."""

    task: str
    axes: ModelAxes
    cases: ModelCases
    runner: Runner
    deadline: float
    advance: Tell
    _tried: list[Axis] = field(default_factory=list)
    # The speed of each value that was tried, over that of the usual one.
    _worth: dict[tuple[str, Axis, object], float] = field(default_factory=dict)
    _call_seconds: dict[Case, float] = field(default_factory=dict)
    _peak_mib: int = 0

    def outcome(self) -> Outcome | None:
        """None if it runs on no device as it is."""
        devices = devices_for_a_model(self.axes.snapshot)
        starts = {own.name: self.axes.usual(self.task, own) for own in devices}
        devices = [device for device in devices if self._is_ready(starts[device.name])]
        if not devices:
            return None
        usual = starts[devices[0].name]
        best, *others = (self._climb(device, starts[device.name]) for device in devices)
        if others:
            self._tried.append("device")
            best = self._best_along("device", best, others, usual)
        gains = self._confirmed(best, usual)
        self._time_one_core(starts[devices[-1].name])
        changed = (own for own in self._tried if value_on(own, best) != value_on(own, usual))
        parts = {axis: self._worth.get(self._key(axis, best), 1.0) for axis in changed}
        check = self.cases.check_of(usual)
        return Outcome(
            usual,
            best if gains else usual,
            check,
            tuple(gains),
            parts,
            tuple(dict.fromkeys(self._tried)),
        )

    def _climb(self, device: Device, usual: Case) -> Case:
        """After each race it goes back to the cheapest axis that has something new to try."""
        best = usual
        axes = self.axes.on(device)
        races: dict[Axis, list[list[Case]]] = {axis: [] for axis in axes}

        def rivals_along(axis: Axis) -> list[Case]:
            if len(races[axis]) == _MOST_RACES_OF_AN_AXIS:
                return []
            known = {_as_raced(axis, case) for cases in races[axis] for case in cases}
            fresh = (case for case in axes[axis](best) if _as_raced(axis, case) not in known)
            return [case for case in fresh if self._has_a_chance(axis, case, best, usual)]

        while time.monotonic() < self.deadline and (axis := next(filter(rivals_along, axes), None)):
            self.advance(f"Timing {self.task} on {device.name}: {AXIS_NAMES[axis]}")
            rivals = rivals_along(axis)
            # Processes start faster side by side, and those of the threads are wanted next.
            soon = rivals_along("threads") if axis == "onednn" and "threads" in axes else []
            self.runner.pool.start(slot for case in (*rivals, *soon) for slot in slots_of(case))
            races[axis].append([best, *rivals])
            best = self._best_along(axis, best, rivals, usual)
        self._tried += (axis for axis in axes if races[axis])
        self.runner.left_out += (
            Unchecked(f"{AXIS_NAMES[axis]} in {self.task}", "time ran out; --full allows more")
            for axis in axes
            if not races[axis] and rivals_along(axis)
        )
        return best

    def _has_a_chance(self, axis: Axis, case: Case, best: Case, usual: Case) -> bool:
        if case == best or (worth := self._worth.get(self._key(axis, case))) is None:
            return case != best
        hopeless = _HOPELESS_IN_A_PROCESS if axis in ("threads", "onednn") else _HOPELESS
        if value_on(axis, case) == value_on(axis, usual) and axis != "size":
            hopeless = _HOPELESS_IF_USUAL
        return worth * hopeless >= self._worth.get(self._key(axis, best), 1)

    def _best_along(self, axis: Axis, holder: Case, rivals: Sequence[Case], usual: Case) -> Case:
        ready = list(self._ready_ones(axis, holder, rivals))
        speeds = self._race(holder, ready) if ready else {}
        base = self._worth.setdefault(self._key(axis, holder), 1.0)
        for case in speeds:
            if value_on(axis, case) == value_on(axis, usual):
                base = 1 / speeds[case]
        self._worth |= {self._key(axis, own): 0.0 for own in rivals}
        self._worth |= {self._key(axis, own): base * speed for own, speed in speeds.items()}

        def score(case: Case) -> float:
            is_usual = value_on(axis, case) == value_on(axis, usual)
            return speeds[case] * (_WORTH_A_CHANGE if is_usual else 1)

        return max(speeds, key=score, default=holder)

    def _ready_ones(self, axis: Axis, holder: Case, rivals: Sequence[Case]) -> Iterator[Case]:
        """Larger sizes are judged by the last one, before they can take all the time or memory."""
        last = holder
        for case in rivals:
            growth = case.size * case.chains / (last.size * last.chains) if axis == "size" else 1
            if why := self._too_large(last, growth):
                self.runner.left_out.append(Unchecked(str(case), why))
            elif self._is_ready(case):
                last = case if growth > 1 else last
                yield case
            elif growth > 1:
                return

    def _too_large(self, last: Case, growth: float) -> str | None:
        if growth <= 1:
            return None
        if self._peak_mib * math.sqrt(growth) > free_mib(self.axes.snapshot):
            return "there may be too little memory for it"
        if self.axes.facts.axis == "chains":
            growth = min(growth, 4)  # Many cost little more than one until the cores are full.
        seconds = self._call_seconds[last] * growth
        is_too_long = seconds > LONGEST_CALL_SECONDS and self.axes.effort != "full"
        return "one step would take too long; --full times it" if is_too_long else None

    def _is_ready(self, case: Case) -> bool:
        if not self.cases.has_reference(case):
            reference = replace(case.as_default, mode=self.axes.facts.mode, dtype=OWN_TYPE)
            if not self.runner.warmed_up(reference):
                return False
        if (found := self.runner.warmed_up(case)) is None:
            return False
        warm_up, self._call_seconds[case] = found
        self._peak_mib = max(self._peak_mib, warm_up.peak_mib or 0)
        fitting = free_mib(self.axes.snapshot) // max(1, self._peak_mib) - 1
        self.runner.pool.room = max(1, min(self.runner.pool.room, fitting))
        return True

    def _race(self, holder: Case, rivals: Sequence[Case]) -> dict[Case, float]:
        slow = list(filter(self._is_slow, (holder, *rivals)))
        most = FEWEST_SAMPLES if holder in slow else _MOST_ROUNDS[self.axes.effort]
        return race(holder, rivals, self.runner.sample, most, slow)

    def _is_slow(self, case: Case) -> bool:
        return self._call_seconds[case] > _SLOW_SAMPLES * self.runner.sample_seconds

    def _confirmed(self, best: Case, usual: Case) -> list[float]:
        most = _MOST_ROUNDS_TO_CONFIRM[self.axes.effort] / (2 if self._is_slow(usual) else 1)

        def is_enough(gains: list[float]) -> bool:
            is_over = len(gains) >= most or time.monotonic() > self.deadline
            return is_over or is_precise(running_median(gains), _PRECISION_OF_THE_GAIN)

        self.advance(f"Confirming the best set-up for {self.task}")
        if best == usual:
            self.runner.top_up(usual, FEWEST_SAMPLES)
            return []
        return confirm(best, usual, self.runner.sample, is_enough)

    def _time_one_core(self, on_cpu: Case) -> None:
        """So that `compare` can tell a faster core from more cores."""
        if "threads" in self._tried and time.monotonic() < self.deadline:
            self.runner.top_up(replace(on_cpu, intra_op=1, inter_op=1), FEWEST_SAMPLES)

    @staticmethod
    def _key(axis: Axis, case: Case) -> tuple[str, Axis, object]:
        return "" if axis == "device" else case.device, axis, value_on(axis, case)


def _as_raced(axis: Axis, case: Case) -> Case:
    """Other threads alone are not worth a further process for oneDNN."""
    return replace(case, intra_op=None, inter_op=None) if axis == "onednn" else case
