"""Times cases in the pool's workers. A case that fails costs no other case its figure."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import msgspec
from msgspec.structs import asdict, replace

from tfdoctor.base.threads import side_by_side
from tfdoctor.collect.progress import Advance
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.connection import Connection, JobFailed
from tfdoctor.collect.target.worker import Worker
from tfdoctor.collect.timing.worker_pool import WorkerPool, slots_of
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.bench_figures import cases_in_doubt
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.live import Failure
from tfdoctor.model.measurements import Case, FailedCase, Measurement
from tfdoctor.model.speed import running_median

_CALIBRATION_GROWTH = 8
_SHORTEST_SAMPLE = 0.4  # Of the wanted length.
_MOST_ROUNDS = 96
LONGEST_CALL_SECONDS = 1.5
_TEAM_SAMPLE_SECONDS = 0.2  # Long enough that their starts need not be exact.
_SENT_FIELDS = ("workload", "size", "mode", "dtype", "chains", "variant")


class WarmUp(msgspec.Struct):
    seconds: float
    complaint: str | None
    threads: int
    work_per_call: float
    effective_share: float | None
    ran_on: str | None
    # The rest is for the user's model.
    unit: str | None = None
    numbers: tuple[float, ...] = ()
    numbers_again: tuple[float, ...] = ()
    is_finite: bool = True
    has_random_ops: bool = False
    peak_mib: int | None = None


class _Sample(msgspec.Struct):
    seconds: float
    work: float
    seconds_of_others: float | None = None


class WrongResult(JobFailed):
    pass


@dataclass
class _Trial:
    """One case on its way to a figure."""

    key: int
    case: Case
    warm_up: WarmUp | None = None
    prepared_in: list[Connection] = field(default_factory=list)
    calls: int = 1
    rough_rate: float | None = None  # From calibrating. It is all there is after an early Ctrl-C.
    rates: list[float] = field(default_factory=list)
    default_rates: list[float] = field(default_factory=list)
    failed: FailedCase | None = None


class Runner:
    def __init__(self, pool: WorkerPool, sample_seconds: float, has_several_devices: bool) -> None:
        self.pool = pool
        self.roles: dict[Case, Literal["searched", "winner"]] = {}
        self.left_out: list[Unchecked] = []
        self.sample_seconds = sample_seconds
        self.warm_up_model: Callable[[Worker, int, Case], WarmUp] | None = None
        self._has_several_devices = has_several_devices
        self._trials: dict[Case, _Trial] = {}
        self._seconds = self._seconds_of_others = 0.0

    def interleave(
        self,
        cases: Sequence[Case],
        rounds: int,
        advance: Advance,
        more_seconds: float = 0,
        precision: float | None = None,
        latest: float = math.inf,
    ) -> None:
        """Each round visits every case, so that a busy spell widens all intervals and favours none.

        A case in another setting is timed in turn with its default, where that has been timed.
        Cases that are then still in doubt get further rounds, for up to `more_seconds` and not
        past the time `latest`. So do those whose figure is not yet known to `precision`.
        """
        self.pool.start(slot for case in cases for slot in slots_of(case))
        timed = []
        for done, case in enumerate(cases):
            advance(f"Warming up {case.workload}", done / len(cases) / 2)
            if self._would_take_too_long(case):
                self.left_out.append(Unchecked(str(case), "one call would take too long here"))
            else:
                timed.append(trial := self._trial(case))
                self._attempt(trial, is_sampled=False)
                trial.rates.clear()
        for number in range(rounds):
            advance(f"Timing, round {number + 1} of {rounds}", (1 + number / rounds) / 2)
            self._round(timed)
        deadline = min(time.perf_counter() + more_seconds, latest)
        for _ in range(rounds, _MOST_ROUNDS):
            if time.perf_counter() >= deadline or not (timed := self._in_doubt(timed, precision)):
                break
            advance("Timing what is still in doubt", 1)
            self._round(timed)

    def _round(self, trials: Sequence[_Trial]) -> None:
        for trial in trials:
            default = self._trials.get(trial.case.as_default)
            if self.sample(trial.case) and default and default is not trial:
                trial.default_rates += filter(None, [self._attempt(default, is_sampled=True)])

    def _in_doubt(self, trials: Sequence[_Trial], precision: float | None) -> list[_Trial]:
        measured = {row.case: row for row in self.measurements()}
        groups: dict[object, list[Measurement]] = {}
        for case in (trial.case for trial in trials if trial.case in measured):
            groups.setdefault((case.workload, case.size), []).append(measured[case])
        doubtful = {case for group in groups.values() for case in cases_in_doubt(group, precision)}
        return [trial for trial in trials if trial.case in doubtful]

    def top_up(self, case: Case, samples: int) -> None:
        while len(self._trial(case).rates) < samples and self.sample(case):
            pass

    def warmed_up(self, case: Case) -> tuple[WarmUp, float] | None:
        """With the seconds of one call, or None if it failed."""
        trial = self._trial(case)
        self._attempt(trial, is_sampled=False)
        if trial.failed or not trial.warm_up or not trial.rough_rate:
            return None
        return trial.warm_up, trial.warm_up.work_per_call / trial.rough_rate

    def sample(self, case: Case, *, is_kept: bool = True) -> float | None:
        trial = self._trial(case)
        rate = self._attempt(trial, is_sampled=True)
        if rate and is_kept:
            trial.rates.append(rate)
        return rate

    @property
    def load_of_others(self) -> float | None:
        """The share of the target's CPUs that other processes took during the samples."""
        share = self._seconds_of_others / self._seconds if self._seconds else None
        return None if share is None else round(min(1.0, max(0.0, share)), 3)

    def failures(self) -> tuple[FailedCase, ...]:
        return tuple(trial.failed for trial in self._trials.values() if trial.failed)

    def measurements(self) -> tuple[Measurement, ...]:
        trials = (trial for trial in self._trials.values() if trial.rough_rate and not trial.failed)
        sound = [(trial, trial.warm_up) for trial in trials if trial.warm_up]
        # A sampler's quality is the same in every mode, and the longest chain shows it best.
        shares = {
            _sampler(trial.case): warm_up.effective_share
            for trial, warm_up in sorted(sound, key=lambda pair: pair[1].work_per_call)
            if warm_up.effective_share
        }
        return tuple(
            self._measurement(trial, warm_up, shares.get(_sampler(trial.case)))
            for trial, warm_up in sound
        )

    def _measurement(
        self, trial: _Trial, warm_up: WarmUp, effective_share: float | None
    ) -> Measurement:
        rates = trial.rates or [trial.rough_rate or 0]
        estimate = running_median(rates)
        return Measurement(
            **asdict(trial.case),
            threads=warm_up.threads,
            unit=warm_up.unit or WORKLOADS[trial.case.workload].unit,
            **estimate._asdict(),
            samples=tuple(rates),
            default_samples=tuple(trial.default_rates),
            warmup_seconds=round(warm_up.seconds, 6),
            work_per_call=warm_up.work_per_call,
            effective_per_second=effective_share and effective_share * estimate.value,
            ran_on=warm_up.ran_on,
            role=self.roles.get(trial.case),
            numbers=warm_up.numbers,
        )

    def _trial(self, case: Case) -> _Trial:
        return self._trials.setdefault(case, _Trial(len(self._trials), case))

    def _would_take_too_long(self, case: Case) -> bool:
        """Going by the next smaller size. A chain's length shrinks as its data grows."""
        workload = WORKLOADS[case.workload]
        smaller = [
            trial
            for other, trial in self._trials.items()
            if other.size < case.size and replace(other, size=case.size) == case
        ]
        last = max(smaller, key=lambda trial: trial.case.size, default=None)
        if workload.is_mcmc or last is None or not last.rough_rate or not last.warm_up:
            return False
        growth = float((case.size / last.case.size) ** workload.power)
        # A small call is mostly overhead, so it says little of a far larger one.
        seconds = last.warm_up.work_per_call / last.rough_rate
        return seconds > self.sample_seconds / 4 and seconds * growth > LONGEST_CALL_SECONDS

    def _attempt(self, trial: _Trial, is_sampled: bool) -> float | None:
        if trial.failed is not None:
            return None
        try:
            workers = [self.pool.worker(slot) for slot in slots_of(trial.case)]
            connections = [worker.start() for worker in workers]
            if connections != trial.prepared_in:
                self._prepare(trial, workers)
                trial.prepared_in = connections
            if is_sampled:
                timed = self._full_sample(trial, workers)
                if timed.seconds_of_others is not None:
                    self._seconds += timed.seconds
                    self._seconds_of_others += timed.seconds_of_others
                return timed.work / timed.seconds
        except JobFailed as error:
            is_wrong = isinstance(error, WrongResult)
            trial.failed = FailedCase(
                **asdict(trial.case), failure=error.failure, wrong_result=is_wrong
            )
        return None

    def _prepare(self, trial: _Trial, workers: list[Worker]) -> None:
        case = trial.case

        def warm_up(worker: Worker) -> WarmUp:
            if case.task and self.warm_up_model:
                return self.warm_up_model(worker, trial.key, case)
            return worker.call(
                jobs.timing.warm_up,
                WarmUp,
                f"the first call of {case}",
                key=trial.key,
                module=WORKLOADS[case.workload].module,
                case={name: getattr(case, name) for name in _SENT_FIELDS},
                device=case.device,
                has_rivals=self._has_several_devices and case.is_default,
            )

        first, *_ = side_by_side(warm_up, workers)
        if first.complaint is not None:
            raise WrongResult(Failure("raised", first.complaint))
        trial.warm_up = trial.warm_up or first
        # A lone call on a GPU is mostly waiting, so find how many fill a sample.
        wanted, calls = self._wanted_seconds(workers), 1
        while (timed := self._time(trial, workers, calls)).seconds < wanted / _CALIBRATION_GROWTH:
            calls *= _CALIBRATION_GROWTH
        trial.calls = math.ceil(calls * wanted / timed.seconds)
        trial.rough_rate = timed.work / timed.seconds

    def _wanted_seconds(self, workers: list[Worker]) -> float:
        return max(self.sample_seconds, _TEAM_SAMPLE_SECONDS if len(workers) > 1 else 0)

    def _full_sample(self, trial: _Trial, workers: list[Worker]) -> _Sample:
        """A hiccup while calibrating leaves too few calls, and their start would weigh too much."""
        wanted = self._wanted_seconds(workers)
        timed = self._time(trial, workers, trial.calls)
        if timed.seconds >= _SHORTEST_SAMPLE * wanted:
            return timed
        trial.calls = math.ceil(trial.calls * wanted / timed.seconds)
        return self._time(trial, workers, trial.calls)

    def _time(self, trial: _Trial, workers: list[Worker], calls: int) -> _Sample:
        def sample(worker: Worker) -> _Sample:
            return worker.call(jobs.timing.sample, _Sample, str(trial.case), trial.key, calls)

        start = time.perf_counter()
        samples = side_by_side(sample, workers)
        if len(samples) == 1:
            return samples[0]
        return _Sample(time.perf_counter() - start, sum(timed.work for timed in samples))


def _sampler(case: Case) -> tuple[object, ...]:
    return case.workload, case.size, case.chains, case.variant
