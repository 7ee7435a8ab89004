"""The job's limits and its cards' load. A worker reads them, since a driver call can hang."""

import contextlib
import os
import sys
import threading
from collections.abc import Sequence

from msgspec.structs import replace

from tfdoctor.base.threads import start_thread
from tfdoctor.collect.probes.machine import probe_gpus, probe_machine
from tfdoctor.collect.probes.schedulers import granted_memory_mib
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import quiet_worker
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import NotKnown, Unknown, known_or
from tfdoctor.model.gpus import Gpu, Load, selected_gpus
from tfdoctor.model.job_use import GpuUse
from tfdoctor.model.machine import Cpu

_POLL_SECONDS = 1.0


class MachineWatch:
    def __init__(self, wants_peak: bool) -> None:
        self.allocation: Allocation | None = None
        self.gpus: list[Gpu] = []  # Those that the job may use, and whose load is told.
        self.why_no_load: str | None = None
        self.short_floats: tuple[str, ...] = ()
        self._wants_peak = wants_peak
        self._gflops_of_a_cpu: float | None = None
        self._is_over = threading.Event()
        self._worker = quiet_worker(sys.executable)
        start_thread(self._follow)

    @property
    def load(self) -> Load | None:
        """Of the busiest card."""
        loads = [gpu.load for gpu in self.gpus if gpu.load]
        return max(loads, key=lambda load: load.utilization, default=None)

    @property
    def memory_limit_mib(self) -> int | None:
        """Slurm may enforce its grant without a cgroup."""
        cgroup = known_or(self.allocation.memory_mib, None) if self.allocation else None
        return min(filter(None, [cgroup, granted_memory_mib(os.environ)]), default=None)

    def usable_cpus(self, affinity: int) -> float:
        """As `check` counts them, or fewer if the job has narrowed its own affinity."""
        limits: list[float | None] = [affinity]
        if allocation := self.allocation:
            limits += known_or(allocation.cpu_quota, None), known_or(allocation.cpus, None)
            with contextlib.suppress(NotKnown):
                limits.append(allocation.cpus_per_rank())
        return min(filter(None, limits))

    def peak_gflops(self, cpus: float) -> float | None:
        return self._gflops_of_a_cpu and round(self._gflops_of_a_cpu * cpus)

    def is_its_worker(self, pid: int) -> bool:
        return pid == self._worker.pid

    def close(self) -> None:
        self._is_over.set()
        self._worker.close()

    def _follow(self) -> None:
        with contextlib.suppress(Exception), self._worker:
            machine, self.allocation = probe_machine(self._worker)
            self.short_floats = tuple(machine.cpu.short_floats)
            if self._wants_peak:
                self._measure_peak(machine.cpu)
            gpus = machine.gpus
            while self._take(gpus) and not self._is_over.wait(_POLL_SECONDS):
                _, gpus = probe_gpus(self._worker, {})

    def _measure_peak(self, cpu: Cpu) -> None:
        if (bits := cpu.fma_bits) and sys.platform == "linux":
            gflops = self._worker.ask(jobs.timing.peak_of_one_core, float, "the CPU's peak", bits)
            if not isinstance(gflops, Unknown):
                self._gflops_of_a_cpu = gflops / cpu.threads_per_core

    def _take(self, gpus: tuple[Gpu, ...] | Unknown) -> bool:
        ours = selected_gpus(known_or(gpus, ()), os.environ)
        self.gpus = [gpu for gpu in ours if gpu.load]
        if isinstance(gpus, Unknown) or (ours and not self.gpus):
            self.why_no_load = gpus.why if isinstance(gpus, Unknown) else "the driver does not tell"
        return bool(self.gpus)


class GpuTally:
    """Each card's load over the time after start-up, and the most memory that was taken on it."""

    def __init__(self) -> None:
        self._uses: dict[int, GpuUse] = {}
        self._seconds: dict[int, float] = {}

    def add(self, gpus: Sequence[Gpu], seconds: float) -> None:
        for gpu in gpus:
            assert gpu.load is not None
            before = self._uses.get(gpu.index, GpuUse(gpu.index, "", 0))
            earlier = self._seconds.get(gpu.index, 0)
            total, free = known_or(gpu.memory_mib, None), known_or(gpu.free_mib, None)
            taken = (
                None if total is None or free is None else max(total - free, before.memory_mib or 0)
            )
            self._seconds[gpu.index] = earlier + seconds
            self._uses[gpu.index] = GpuUse(
                index=gpu.index,
                name=known_or(gpu.name, "NVIDIA GPU"),
                percent=(before.percent * earlier + gpu.load.utilization * seconds)
                / (earlier + seconds),
                memory_mib=taken,
                total_mib=total,
                uuid=known_or(gpu.uuid, None),
            )

    def uses(self) -> tuple[GpuUse, ...]:
        return tuple(replace(use, percent=round(use.percent, 1)) for use in self._uses.values())
