"""Follows a job until it ends."""

import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from tfdoctor.base.privacy import scrub, scrub_command
from tfdoctor.collect.probes.shell import shell_in_use
from tfdoctor.collect.watch.machine import GpuTally, MachineWatch
from tfdoctor.collect.watch.placement import read_rank, read_request
from tfdoctor.collect.watch.processes import ProcessTree
from tfdoctor.collect.watch.profiles.table import OpTable
from tfdoctor.collect.watch.sources import Sources
from tfdoctor.collect.watch.stillness import Stillness
from tfdoctor.collect.watch.storage import reads_of
from tfdoctor.collect.watch.timeline import BoundedTimeline
from tfdoctor.collect.watch.totals import SamplerFolder, Totals
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.ops import OPS
from tfdoctor.model.standstill import Standstill
from tfdoctor.model.trace import GPU_LOAD, Trace
from tfdoctor.model.trace_figures import LEAST_SECONDS, by_location, is_after_start_up, seconds_of

_TICK_SECONDS = 0.4
_MOST_COST = 0.003  # Of one core. Thousands of threads are read less often.
_FREE_READINGS = 15  # The first cost what they must, so that a short job gets enough of them.
_LONGEST_TICK_SECONDS = 5
_LONGEST_TICK_SHARE = 0.06  # Of the run so far. Or a cache that is full could look like a leak.
_DYING_SECONDS = 10  # mpirun alone takes two to end its ranks.
_MOST_SOURCE_LINES = 20
_IN_TENSORFLOW = ("eager", "tracing", "first call", "overhead", "ops", "compiled")


class Recorder:
    def __init__(
        self,
        pid: int,
        started: float,
        command: Sequence[str],
        samplers: SamplerFolder | None,
        signalled_at: Callable[[], float] = lambda: -math.inf,
    ) -> None:
        self._signalled_at = signalled_at
        self._started, self._command, self._samplers = started, command, samplers
        self._machine = MachineWatch(wants_peak=bool(samplers and samplers.wants_ops))
        self._tree = ProcessTree(pid, started, self._machine.is_its_worker)
        if pid == os.getpid():
            self._tree.read(None)  # What the kernel of a notebook used before does not count.
        self._timeline = BoundedTimeline()
        self._gpus = GpuTally()
        self._ops = OpTable()
        self._sources = Sources()
        self._stillness = Stillness(self._is_busy_wait)
        self._standstill: Standstill | None = None
        self._seconds = self._last_seen_still = 0.0

    def follow(
        self,
        has_ended: threading.Event,
        most_seconds: float | None,
        on_change: Callable[[Trace | None], None],
    ) -> None:
        """`on_change` gets the trace so far when a standstill is noticed, and None at its end."""
        deadline = self._started + (most_seconds or math.inf)
        pause = _TICK_SECONDS
        try:
            while not has_ended.wait(max(0, min(pause, deadline - time.perf_counter()))):
                started, was_still = time.thread_time(), self._standstill is not None
                self._take_reading()
                if time.perf_counter() >= deadline:
                    break
                is_free = len(self._timeline.moments) <= _FREE_READINGS
                cost = 0 if is_free else time.thread_time() - started
                longest = min(self._seconds * _LONGEST_TICK_SHARE, _LONGEST_TICK_SECONDS)
                pause = max(_TICK_SECONDS, min(cost / _MOST_COST, longest))
                self._take_profiles()
                if was_still != (self._standstill is not None) and not has_ended.is_set():
                    on_change(None if was_still else self.trace(None))
            self._seconds = time.perf_counter() - self._started
        finally:
            self._machine.close()
        if self._samplers and not has_ended.is_set():
            self._samplers.close_windows()

    def _take_reading(self) -> None:
        machine, samplers = self._machine, self._samplers
        moment = self._tree.read(machine.memory_limit_mib)
        moment = replace(moment, activities=samplers.read() if samplers else {})
        if load := machine.load:
            moment = replace(moment, gpu_percent=load.utilization, gpu_mhz=load.mhz)
        if not moment.processes:
            return
        self._timeline.add(moment)
        self._seconds = time.perf_counter() - self._started
        if is_after_start_up(moment):
            self._gpus.add(machine.gpus, moment.seconds)
        if samplers:
            readings = self._tree.members, samplers.of_each_process(), moment.gpu_percent or 0
            if standstill := self._stillness.update(self._seconds, *readings):
                self._standstill, self._last_seen_still = standstill, self._seconds
            elif self._standstill and not self._may_be_dying(self._standstill):
                self._standstill = None

    def _may_be_dying(self, standstill: Standstill) -> bool:
        """A hung job that is being ended stirs once more, which is no sign of recovery."""
        was_signalled = time.perf_counter() - self._signalled_at() < _DYING_SECONDS
        has_lost_one = any(own.process not in self._tree.members for own in standstill.threads)
        is_recent = self._seconds - self._last_seen_still < _DYING_SECONDS
        return is_recent and (was_signalled or has_lost_one)

    def _take_profiles(self) -> None:
        for file in self._samplers.take_profiles() if self._samplers else ():
            self._ops.add(file)

    def _is_busy_wait(self, location: str) -> bool:
        line = self._sources.line(location, self._samplers.cells() if self._samplers else {})
        return bool(line and line.is_busy_wait)

    def trace(self, exit_status: int | None) -> Trace:
        machine, tree = self._machine, self._tree
        trace = Trace(
            unknown=(Unchecked(GPU_LOAD, machine.why_no_load),) if machine.why_no_load else (),
            command=scrub_command(self._command),
            seconds=max(round(self._seconds, 6), 1e-6),
            exit_status=exit_status,
            cpus=machine.usable_cpus(len(tree.cpus) or os.cpu_count() or 1),
            memory_mib=math.ceil(tree.memory_mib),
            is_windows=sys.platform == "win32",
            users_shell=shell_in_use(),
            timeline=tuple(self._timeline.moments),
            spots=(),
            peak_memory_mib=round(tree.peak_mib),
            gpus=self._gpus.uses(),
            # A job that ends well has moved on, if only after the last reading.
            standstill=None if exit_status == 0 else self._standstill,
            request=read_request(os.environ),
            rank=read_rank(os.environ),
        )
        if self._samplers is None:
            return trace
        self._samplers.read()
        totals = self._samplers.totals()
        trace = self._with_totals(trace, totals)
        return self._with_ops(trace, totals) if self._samplers.wants_ops else trace

    def _with_totals(self, trace: Trace, totals: Totals) -> Trace:
        # Processes that run side by side have more seconds between them than the run has.
        scale = min(1.0, trace.seconds / (seconds_of(totals.spots) or 1))
        spots = (
            replace(
                spot,
                seconds=round(spot.seconds * scale, 3),
                float64_seconds=round(spot.float64_seconds * scale, 3),
                grown_mib=round(spot.grown_mib),
            )
            for spot in totals.spots
        )
        locations = list(filter(None, by_location(totals.spots)))[:_MOST_SOURCE_LINES]
        lines = {location: self._sources.line(location, totals.cells) for location in locations}
        return replace(
            trace,
            spots=tuple(spots),
            source_lines={location: line for location, line in lines.items() if line},
            error=totals.error and scrub(totals.error),
            tensorflow=totals.tensorflow,
            lists_gpu=totals.lists_gpu,
            uses_gpu=totals.uses_gpu,
            framework=next(_other_frameworks(totals), None),
            reads=reads_of(totals.files),
        )

    def _with_ops(self, trace: Trace, totals: Totals) -> Trace:
        self._take_profiles()
        ops, profile = self._ops.result()
        if profile:
            peak, short_floats = self._machine.peak_gflops(trace.cpus), self._machine.short_floats
            profile = replace(profile, peak_gflops=peak, short_floats=short_floats)
            return replace(trace, ops=ops, profile=profile)
        why = totals.why_no_ops or self._ops.why_not or "no op of TensorFlow's was seen in a window"
        return replace(trace, unknown=(*trace.unknown, Unchecked(OPS, scrub(why))))


def _other_frameworks(totals: Totals) -> Iterator[str]:
    """Those that did the work. TensorFlow itself imports JAX if that is installed."""
    if totals.keras_backend:
        yield totals.keras_backend
    ours = (spot for spot in totals.spots if spot.activity in _IN_TENSORFLOW and not spot.framework)
    if seconds_of(ours) < LEAST_SECONDS:
        yield from filter(None, (spot.framework for spot in totals.spots))
        yield from (name for name in totals.frameworks if name != "JAX" or not totals.tensorflow)
