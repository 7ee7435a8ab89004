"""The job's limits and its cards' load. A worker reads them, since a driver call can hang."""

import contextlib
import os
import sys
import threading

from tfdoctor.base.threads import start_thread
from tfdoctor.collect.probes.machine import probe_gpus, probe_machine
from tfdoctor.collect.probes.schedulers import granted_memory_mib
from tfdoctor.collect.target.locate import Target
from tfdoctor.collect.target.worker import Limits, Worker
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.gpus import Gpu, Load, selected_gpus

_POLL_SECONDS = 1.0


class MachineWatch:
    def __init__(self) -> None:
        self.allocation: Allocation | None = None
        self.load: Load | None = None  # Of the busiest card that the job may use.
        self.why_no_load: str | None = None
        self._is_over = threading.Event()
        self._worker = Worker(Target((sys.executable,)), Limits(), lambda *_: None)
        start_thread(self._follow)

    @property
    def memory_limit_mib(self) -> int | None:
        """Slurm may enforce its grant without a cgroup."""
        cgroup = known_or(self.allocation.memory_mib, None) if self.allocation else None
        return min(filter(None, [cgroup, granted_memory_mib(os.environ)]), default=None)

    def close(self) -> None:
        self._is_over.set()
        self._worker.close()

    def _follow(self) -> None:
        with contextlib.suppress(Exception), self._worker:
            machine, self.allocation = probe_machine(self._worker)
            gpus = machine.gpus
            while self._take(gpus) and not self._is_over.wait(_POLL_SECONDS):
                _, gpus = probe_gpus(self._worker, {})

    def _take(self, gpus: tuple[Gpu, ...] | Unknown) -> bool:
        ours = selected_gpus(known_or(gpus, ()), os.environ)
        loads = [gpu.load for gpu in ours if gpu.load]
        self.load = max(loads, key=lambda load: load.utilization, default=None)
        if isinstance(gpus, Unknown) or (ours and not loads):
            self.why_no_load = gpus.why if isinstance(gpus, Unknown) else "the driver does not tell"
        return bool(loads)
