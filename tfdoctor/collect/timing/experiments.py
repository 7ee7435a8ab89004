"""The timings that need processes of their own: threads, processes, oneDNN and one core."""

import functools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from msgspec.structs import replace

from tfdoctor.collect.progress import Advance
from tfdoctor.collect.timing.plan import TimingPlan
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.collect.timing.search import Search, thread_axes
from tfdoctor.collect.timing.worker_pool import WorkerPool, slots_of
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.measurements import Case
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.usable import default_pools, switchable_onednn, usable_cpus

Experiment = Callable[[Advance], None]

# Each start of these may wait in a queue, or land on another node.
_SCHEDULERS = {"srun", "salloc", "qrsh", "bsub", "mpirun", "mpiexec"}
_MORE_SECONDS = 1.5  # For an experiment that its first rounds leave in doubt.
_MOST_TENSORFLOWS = 8
_MOST_BEHIND_A_PREFIX = 8
_THREADS_OF_A_WORKER = 6  # Its own, and those that the doctor has for it.
_CPUS_FOR_A_LARGE_BATCH = 16


def why_no_more_processes(pool: WorkerPool, via: Sequence[str]) -> str | None:
    if _SCHEDULERS.intersection(PurePath(word).name for word in via):
        return "--via starts a job each time; run tfdoctor inside the job instead"
    return None if pool.room else "there is too little memory for a second process"


@dataclass
class Experiments:
    runner: Runner
    snapshot: Snapshot
    plan: TimingPlan
    is_full: bool

    def choose(self, only: Collection[str], via: Sequence[str]) -> Iterator[Experiment]:
        tuned = [case for case in self._tuned_cases() if case.workload in only]
        if not tuned and {"matmul", "simulator"}.isdisjoint(only):
            return
        if why := why_no_more_processes(self.runner.pool, via):
            self.runner.left_out.append(Unchecked("threads, processes, oneDNN and a rebuild", why))
            return
        if "matmul" in only:
            yield self._one_core
        for case in tuned:
            yield functools.partial(self._threads, case)
        if tuned:
            yield functools.partial(self._onednn, tuned)
        for case in self.plan.cases:
            if case == self._usual(case.workload) and case.workload in ("graphnet", "simulator"):
                yield functools.partial(self._processes, case, bool(via))

    def _usual(self, name: str) -> Case | None:
        workload = WORKLOADS[name]
        mode = "eager" if workload.kind == "python" else "graph"
        size = workload.usual_size
        if name == "conv" and usable_cpus(self.snapshot) >= _CPUS_FOR_A_LARGE_BATCH:
            size = workload.large_sizes[0]
        wanted = (name, size, mode, "CPU:0")
        for case in self.plan.cases:
            if (case.workload, case.size, case.mode, case.device) == wanted and not case.details:
                return case
        return None

    def _tuned_cases(self) -> list[Case]:
        """Large ops and tiny ones want different threads."""
        names = ["conv", "graphnet"]
        if self.is_full:
            names += ["matmul", "hmc", "inference"]
        measured = {measurement.case for measurement in self.runner.measurements()}
        return [case for case in map(self._usual, names) if case and case in measured]

    def _one_core(self, advance: Advance) -> None:
        size = WORKLOADS["matmul"].usual_size
        base = Case("matmul", size, "CPU:0", "graph", "float32", intra_op=1, inter_op=1)
        cases = [base, replace(base, mode="xla"), replace(base, workload="blas", mode="eager")]
        bits = self.snapshot.machine.cpu.fma_bits
        if bits and not self.snapshot.environment.os.is_windows:
            cases.append(replace(base, workload="peak", mode="eager", size=bits))
        cases += [replace(case, dtype="float64") for case in cases]
        with_onednn = (
            [replace(base, onednn=True)] if switchable_onednn(self.snapshot) is False else []
        )
        label = _labelled(advance, "Timing one core")
        self.runner.interleave([*cases, *with_onednn], self.plan.rounds, label)
        self.runner.pool.dismiss(slot for case in with_onednn for slot in slots_of(case))

    def _threads(self, usual: Case, advance: Advance) -> None:
        default = default_pools(self.snapshot)
        advance(f"Searching threads for {usual.workload}", 0)

        def case_at(point: tuple[int, ...]) -> Case:
            intra_op, inter_op = point
            return (
                usual if point == default else replace(usual, intra_op=intra_op, inter_op=inter_op)
            )

        def get_ready(points: Sequence[tuple[int, ...]]) -> None:
            self.runner.pool.start(slot for point in points for slot in slots_of(case_at(point)))

        def sample(point: tuple[int, ...]) -> float | None:
            if point != default:
                self.runner.roles[case_at(point)] = "searched"
            return self.runner.sample(case_at(point), is_kept=point != default)

        search = Search(
            thread_axes(self.snapshot),
            sample,
            fewest_samples=self.plan.rounds,
            most_samples=2 * self.plan.rounds,
            get_ready=get_ready,
        )
        if (best := case_at(search.best_from(default))) != usual:
            confirm = _labelled(advance, f"Confirming threads for {usual.workload}")
            self.runner.interleave([best], 2 * self.plan.rounds, confirm)
            self.runner.roles[best] = "winner"

    def _onednn(self, cases: Sequence[Case], advance: Advance) -> None:
        if (is_on := switchable_onednn(self.snapshot)) is None:
            return
        flipped = [replace(case, onednn=not is_on) for case in cases]
        self.runner.interleave(
            flipped, self.plan.rounds, _labelled(advance, "Timing oneDNN"), _MORE_SECONDS
        )
        self.runner.pool.dismiss(slots_of(flipped[0]))

    def _processes(self, usual: Case, is_behind_prefix: bool, advance: Advance) -> None:
        most = usable_cpus(self.snapshot)
        if limit := known_or(self.snapshot.allocation.processes, None):
            most = min(most, limit // _THREADS_OF_A_WORKER // 2)
        if is_behind_prefix:
            most = min(most, _MOST_BEHIND_A_PREFIX)
        team = replace(usual, processes=max(1, most))
        if WORKLOADS[usual.workload].kind != "python":
            most = min(most, _MOST_TENSORFLOWS, self.runner.pool.room)
            team = replace(usual, processes=max(1, most), intra_op=1, inter_op=1)
        if most > 1:
            label = f"Timing {usual.workload} in {most} processes"
            self.runner.interleave(
                [team], self.plan.rounds, _labelled(advance, label), _MORE_SECONDS
            )
            self.runner.pool.dismiss(slots_of(team))


def _labelled(advance: Advance, label: str) -> Advance:
    return lambda _, share: advance(label, share)
