"""A whole `bench`: check the target, time what can run there, and advise."""

from collections.abc import Collection
from typing import Protocol

from msgspec.structs import replace

from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.target.worker import Worker
from tfdoctor.collect.timing.experiments import Experiments
from tfdoctor.collect.timing.plan import Effort, Plan, free_mib, plan_run
from tfdoctor.collect.timing.runner import Advance, Runner
from tfdoctor.collect.timing.worker_pool import Crew
from tfdoctor.diagnose.bench.conditions import login_node, why_it_failed
from tfdoctor.diagnose.bench.verdict import advise
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.snapshot import Snapshot

_MIB_FOR_A_TENSORFLOW = 1200  # With room to spare.
_MOST_TENSORFLOWS = 12
_SHARE_OF_THE_PLAN = 0.7  # Of the progress bar; the experiments have the rest.


class Watcher(Protocol):
    def advance(self, label: str, share: float) -> None: ...
    def warn(self, finding: Finding) -> None: ...


def run_bench(
    worker: Worker, watcher: Watcher, effort: Effort, only: Collection[str]
) -> BenchResult:
    tensorflow = LiveTensorFlow(worker)
    snapshot = take_snapshot(tensorflow, _with_only_needed_companions(only), quick=False)
    plan = plan_run(snapshot, effort, only)
    if plan.cases and (warning := login_node(snapshot)):
        watcher.warn(warning)
    room = min(_MOST_TENSORFLOWS, free_mib(snapshot) // _MIB_FOR_A_TENSORFLOW - 1)
    has_several_devices = len(snapshot.environment.live.working_devices) > 1
    runner = Runner(Crew(tensorflow, max(0, room)), plan.sample_seconds, has_several_devices)
    was_interrupted = False
    try:
        _measure(runner, snapshot, plan, effort, only, worker, watcher)
    except (KeyboardInterrupt, SystemExit):  # A job's time limit arrives as the latter.
        was_interrupted = True

    # The check's own errors and warnings say why a device is missing or a figure is low.
    check = diagnose(snapshot, shipped_matrix())
    failed = [Unchecked(str(case), why_it_failed(case)) for case in runner.failures()]
    result = BenchResult(
        findings=tuple(one for one in check.findings if one.severity is not Severity.INFO),
        unknown=(*plan.left_out, *runner.left_out, *failed),
        measurements=runner.measurements(),
        failures=runner.failures(),
        load_of_others=runner.load_of_others,
        was_interrupted=was_interrupted,
        snapshot=snapshot,
    )
    findings = [*result.findings, *advise(result, shipped_matrix())]
    return replace(result, findings=tuple(sorted(findings, key=lambda one: one.severity.rank)))


def _measure(
    runner: Runner,
    snapshot: Snapshot,
    plan: Plan,
    effort: Effort,
    only: Collection[str],
    worker: Worker,
    watcher: Watcher,
) -> None:
    def part(start: float, length: float) -> Advance:
        return lambda label, share: watcher.advance(label, start + share * length)

    first = 1 if effort == "quick" else _SHARE_OF_THE_PLAN
    runner.interleave(plan.cases, plan.rounds, part(0, first))
    if effort == "quick" or not plan.cases:
        return
    chosen = Experiments(runner, snapshot, plan, effort == "full").choose(only, worker.target.via)
    experiments = list(chosen)
    for number, experiment in enumerate(experiments):
        length = (1 - first) / len(experiments)
        experiment(part(first + number * length, length))


def _with_only_needed_companions(workloads: Collection[str]) -> Matrix:
    """Others would cost time, and start threads in the process that is being timed."""
    matrix, needs_tfp = shipped_matrix(), any(WORKLOADS[name].is_mcmc for name in workloads)
    needed = (one for one in matrix.companions if one.module == "tensorflow_probability")
    return replace(matrix, companions=tuple(needed) if needs_tfp else ())
