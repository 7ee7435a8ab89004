"""Sorts a log's progress into runs, in constant memory."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.scale.progress import (
    BenchmarkEvent,
    Devices,
    EpochEnd,
    EpochStart,
    Event,
    Iteration,
    Performance,
    Settings,
    Total,
    events,
)

MOST_RUNS = 10_000
_MOST_RANKS = 100_000


@dataclass
class LoggedRun:
    is_keras: bool
    settings: dict[str, int]
    planned_epochs: int | None
    other_batch_size: int | None = None  # One that the log names too, and that was not taken.
    workers: int | None = None  # Only where the log shows it.
    is_a_benchmark: bool = False  # Those leave out their own warm-up.
    is_per_worker: bool = False
    first_epoch: int | None = None
    last_epoch: int = -1  # The last that was finished.
    # Over the epochs after the warm-up: images a second in all, or for Keras steps a second.
    epochs: int = 0
    sum_of_rates: float = 0
    lowest: float = math.inf
    highest: float = 0
    rounding: float = 0

    def add(self, epoch: int, rate: float, rounding: float, skipped: int) -> None:
        """A second figure for an epoch is another rank's, or that of `evaluate`."""
        if epoch <= self.last_epoch:
            return
        self.last_epoch = epoch
        if self.first_epoch is None:
            self.first_epoch = epoch
        if epoch >= self.first_epoch + skipped:
            self.epochs += 1
            self.sum_of_rates += rate
            self.lowest, self.highest = min(self.lowest, rate), max(self.highest, rate)
            self.rounding = max(self.rounding, rounding)


@dataclass
class _Reader:
    skipped: int
    runs: list[LoggedRun] = field(default_factory=list)
    _epoch: int | None = None
    _settings: dict[str, int] = field(default_factory=dict)  # Since the last epoch began.
    _earlier_batch_size: int | None = None

    def take(self, event: Event) -> None:
        if isinstance(event, Settings):
            for name, value in event.values:
                if name == "batch_size" and self._settings.get(name, value) != value:
                    self._earlier_batch_size = self._settings[name]
                self._settings[name] = value
        elif isinstance(event, EpochStart):
            self._begin(event.number, event.total)
        elif isinstance(event, Performance):
            self._begin(event.epoch, None)
            if event.per_worker > 0 < event.total:
                run = self.runs[-1]
                run.workers = run.workers or _workers_in(event, run.settings.get("num_workers"))
                self._finish(event.total, 0)
        elif isinstance(event, EpochEnd) and self.runs and self.runs[-1].is_keras:
            self._finish(*event)

    def _begin(self, epoch: int, planned: int | None) -> None:
        """A setting that is printed between two epochs of one run is not that run's."""
        run = self.runs[-1] if self.runs else None
        is_repeated = run is not None and epoch == run.last_epoch and bool(self._settings)
        if run is None or epoch < run.last_epoch or planned != run.planned_epochs or is_repeated:
            _require_room(self.runs)
            settings = self._settings or (run.settings if run else {})
            self.runs.append(LoggedRun(planned is not None, settings, planned))
            self.runs[-1].other_batch_size = self._earlier_batch_size
        elif (size := self._settings.get("batch_size")) and size != run.settings.get("batch_size"):
            run.other_batch_size = size
        self._epoch, self._settings, self._earlier_batch_size = epoch, {}, None

    def _finish(self, rate: float, rounding: float) -> None:
        assert self._epoch is not None
        self.runs[-1].add(self._epoch, rate, rounding, self.skipped)


@dataclass
class _BenchmarkReader:
    runs: list[LoggedRun] = field(default_factory=list)
    _devices: int | None = None  # From a header since the last figure, which starts a new run.

    def take(self, event: BenchmarkEvent) -> None:
        run = self.runs[-1] if self.runs else None
        if isinstance(event, Devices) and event.is_at_its_end:
            if run:
                run.workers = event.number
        elif isinstance(event, Devices):
            self._devices = event.number
        elif isinstance(event, Iteration) and event.per_worker > 0:
            if run is None or self._devices or event.number < run.last_epoch:
                run = self._begin(is_per_worker=True)
            run.add(event.number, event.per_worker, 0, 0)
        elif isinstance(event, Total) and event.of_all_workers > 0:
            # Under Horovod each rank prints the total, as it has measured it.
            is_repeated = run is not None and run.workers and not self._devices
            if not is_repeated:
                self._begin(is_per_worker=False).add(0, event.of_all_workers, 0, 0)

    def _begin(self, is_per_worker: bool) -> LoggedRun:
        _require_room(self.runs)
        run = LoggedRun(False, {}, None, None, self._devices, True, is_per_worker)
        self.runs.append(run)
        self._devices = None
        return run


def _require_room(runs: list[LoggedRun]) -> None:
    if len(runs) == MOST_RUNS:
        raise BadInput(f"A log holds more than {MOST_RUNS:,} runs, the most that is read.")


def _workers_in(line: Performance, named: int | None) -> int:
    """Its figures have two decimals, so with many workers their ratio is not exact."""
    if named is not None and abs(named * line.per_worker - line.total) <= named * 0.01:
        return named
    return max(1, round(line.total / line.per_worker))


def read_runs(pieces: Iterable[bytes], skipped: int) -> list[LoggedRun]:
    """Where ranks are labelled, the first that reports counts: the others say the same again.

    A label is a rank if it stays the same from epoch to epoch, as a time stamp does not.
    """
    of_all, of_speaker = _Reader(skipped), _Reader(skipped)
    benchmarks = _BenchmarkReader()
    speaker = None
    sure_ranks: set[int] = set()
    labels: set[int] = set()
    for label, event in events(pieces):
        if event is None:
            if label is not None and len(labels) < _MOST_RANKS:
                labels.add(label.number)
                sure_ranks.update([label.number] if label.is_surely_a_rank else [])
            continue
        if isinstance(event, BenchmarkEvent):
            benchmarks.take(event)
            continue
        if not of_all.runs and isinstance(event, EpochStart | Performance):
            speaker = label
        of_all.take(event)
        is_speakers = speaker is not None and label is not None and label.number == speaker.number
        if is_speakers or isinstance(event, Settings):
            of_speaker.take(event)
    # Its rank may have been one epoch behind when the log ended.
    has_ranks = _reach(of_speaker) >= max(0, _reach(of_all) - 1)
    runs = [run for run in (of_speaker if has_ranks else of_all).runs if run.last_epoch >= 0]
    ranks = labels if has_ranks and not sure_ranks else sure_ranks
    if len(runs) == 1 and len(ranks) > 1:
        runs[0].workers = runs[0].workers or len(ranks)
    return runs or benchmarks.runs


def _reach(reader: _Reader) -> int:
    return max((run.last_epoch for run in reader.runs), default=-1)
