"""Follows a job until it ends, in memory that does not grow with its length."""

import math
import os
import sys
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from tfdoctor.base.privacy import scrub, scrub_command
from tfdoctor.collect.probes.shell import shell_in_use
from tfdoctor.collect.watch.job import Job
from tfdoctor.collect.watch.machine import MachineWatch
from tfdoctor.collect.watch.processes import ProcessTree
from tfdoctor.collect.watch.totals import SamplerFolder
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.trace import GPU_LOAD, Moment, Trace

_TICK_SECONDS = 0.4
_MOST_COST = 0.005  # Of one core. Thousands of threads are read less often.
_FREE_READINGS = 15  # The first cost what they must, so that a short job gets enough of them.
_MOST_MOMENTS = 400
_LONGEST_TICK_SECONDS = 5


class BoundedTimeline:
    """When it is full, neighbours are joined, and each moment is twice as long from then on."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self._readings_in_each = 1
        self._readings_in_last = 0

    def add(self, moment: Moment) -> None:
        if 0 < self._readings_in_last < self._readings_in_each:
            self.moments[-1] = _joined(self.moments[-1], moment)
            self._readings_in_last += 1
            return
        if len(self.moments) == _MOST_MOMENTS:
            self.moments = list(map(_joined, self.moments[::2], self.moments[1::2]))
            self._readings_in_each *= 2
        self.moments.append(moment)
        self._readings_in_last = 1


def _joined(earlier: Moment, later: Moment) -> Moment:
    seconds = earlier.seconds + later.seconds

    def mean(first: float | None, second: float | None) -> float | None:
        if first is None or second is None:
            return second if first is None else first
        return round((first * earlier.seconds + second * later.seconds) / seconds, 3)

    names = set(Moment.__struct_fields__) - {"seconds", "activities", "memory_mib", "available_mib"}
    return replace(
        earlier,
        **{name: mean(getattr(earlier, name), getattr(later, name)) for name in names},
        seconds=seconds,
        memory_mib=max(earlier.memory_mib, later.memory_mib),
        available_mib=min(earlier.available_mib, later.available_mib),
        activities={
            name: mean(earlier.activities.get(name, 0), later.activities.get(name, 0))
            for name in earlier.activities | later.activities
        },
    )


def record(
    job: Job,
    command: Sequence[str],
    samplers: SamplerFolder | None,
    most_seconds: float | None,
    meanwhile: Callable[[], None],
) -> Trace:
    """`meanwhile` is called while the job starts up."""
    tree = ProcessTree(job.pid, job.started)
    timeline = BoundedTimeline()
    machine = MachineWatch()
    meanwhile()
    deadline = job.started + (most_seconds or math.inf)
    pause = _TICK_SECONDS
    try:
        while not job.has_ended.wait(max(0, min(pause, deadline - time.perf_counter()))):
            started = time.thread_time()
            moment = tree.read(machine.memory_limit_mib)
            moment = replace(moment, activities=samplers.read() if samplers else {})
            if load := machine.load:
                moment = replace(moment, gpu_percent=load.utilization, gpu_mhz=load.mhz)
            if moment.processes:
                timeline.add(moment)
            if time.perf_counter() >= deadline:
                break
            cost = time.thread_time() - started if len(timeline.moments) > _FREE_READINGS else 0
            pause = min(max(_TICK_SECONDS, cost / _MOST_COST), _LONGEST_TICK_SECONDS)
        seconds = time.perf_counter() - job.started
    finally:
        machine.close()
    trace = Trace(
        unknown=(Unchecked(GPU_LOAD, machine.why_no_load),) if machine.why_no_load else (),
        command=scrub_command(command),
        seconds=round(seconds, 6),
        exit_status=job.exit_status,
        cpus=_usable_cpus(tree, machine),
        memory_mib=math.ceil(tree.memory_mib),
        is_windows=sys.platform == "win32",
        users_shell=shell_in_use(),
        timeline=tuple(timeline.moments),
        spots=(),
    )
    return _with_totals(trace, samplers) if samplers else trace


def _usable_cpus(tree: ProcessTree, machine: MachineWatch) -> float:
    cpus = len(tree.cpus) or os.cpu_count() or 1
    quota = known_or(machine.allocation.cpu_quota, None) if machine.allocation else None
    return min(cpus, quota or cpus)


def _with_totals(trace: Trace, samplers: SamplerFolder) -> Trace:
    samplers.read()
    totals = samplers.totals()
    # Processes that run side by side have more seconds between them than the run has.
    scale = min(1.0, trace.seconds / (sum(spot.seconds for spot in totals.spots) or 1))
    spots = (
        replace(
            spot,
            seconds=round(spot.seconds * scale, 3),
            float64_seconds=round(spot.float64_seconds * scale, 3),
            grown_mib=round(spot.grown_mib),
        )
        for spot in totals.spots
    )
    return replace(
        trace,
        spots=tuple(spots),
        error=totals.error and scrub(totals.error),
        tensorflow=totals.tensorflow,
        lists_gpu=totals.lists_gpu,
        uses_gpu=totals.uses_gpu,
    )
