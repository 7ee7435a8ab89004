"""Checks the target, and times what can run there."""

import math
import time
from collections.abc import Callable, Collection

from msgspec.structs import replace

from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.progress import Advance
from tfdoctor.collect.target.worker import Worker
from tfdoctor.collect.timing.experiments import Experiments
from tfdoctor.collect.timing.model_run import ModelTiming
from tfdoctor.collect.timing.plan import Effort, free_mib, plan_run
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.collect.timing.worker_pool import WorkerPool
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.users_model import MODEL, ModelSpec

_MIB_FOR_A_TENSORFLOW = 1200  # With room to spare.
_MOST_TENSORFLOWS = 12
_QUICK_SECONDS = 22  # No further round starts after that, so that --quick ends within 25 s.
_PRECISION = 0.03  # Of a figure that will be set against another run's.
_SHARE_OF_THE_PLAN = 0.7  # Of the progress bar; the experiments have the rest.


def time_target(
    worker: Worker,
    effort: Effort,
    only: Collection[str],
    advance: Advance = lambda label, share: None,
    before_timing: Callable[[Snapshot], None] = lambda snapshot: None,
    model: ModelSpec | None = None,
    is_for_a_gate: bool = False,
) -> BenchResult:
    """The result has no findings yet. After Ctrl-C, it has what was measured so far.

    For a gate, a model is timed only as it is.
    """
    latest = time.perf_counter() + _QUICK_SECONDS if effort == "quick" else math.inf
    tensorflow = LiveTensorFlow(worker)
    snapshot = take_snapshot(tensorflow, _with_only_needed_companions(only), quick=False)
    plan = plan_run(snapshot, effort, only)
    if plan.cases or model:
        before_timing(snapshot)
    room = min(_MOST_TENSORFLOWS, free_mib(snapshot) // _MIB_FOR_A_TENSORFLOW - 1)
    has_several_devices = len(snapshot.environment.live.working_devices) > 1
    runner = Runner(WorkerPool(tensorflow, max(0, room)), plan.sample_seconds, has_several_devices)

    precision = None if effort == "usual" else _PRECISION
    timing = None
    if model and snapshot.environment.live.working_devices:
        timing = ModelTiming(model, runner, snapshot, effort)
    elif model:
        runner.left_out.append(Unchecked(MODEL, "TensorFlow can compute on no device"))
    ours = 1 if timing is None else 0.5 if plan.cases else 0

    def part(start: float, length: float) -> Advance:
        return lambda label, share: advance(label, ours * (start + share * length))

    first_part = 1 if effort == "quick" else _SHARE_OF_THE_PLAN
    was_interrupted = False
    try:
        if plan.cases:
            runner.interleave(
                plan.cases, plan.rounds, part(0, first_part), plan.more_seconds, precision, latest
            )
        if effort != "quick" and plan.cases:
            experiments = Experiments(runner, snapshot, plan, effort == "full")
            chosen = list(experiments.choose(only, worker.target.via))
            for number, experiment in enumerate(chosen):
                length = (1 - first_part) / len(chosen)
                experiment(part(first_part + number * length, length))
        if timing:
            timing.run(
                worker.target.via,
                not is_for_a_gate,
                lambda label, share: advance(label, ours + share * (1 - ours)),
            )
    except (KeyboardInterrupt, SystemExit):  # A job's time limit arrives as the latter.
        was_interrupted = True
    return BenchResult(
        findings=(),
        unknown=tuple(dict.fromkeys((*plan.left_out, *runner.left_out))),
        measurements=runner.measurements(),
        failures=runner.failures(),
        load_of_others=runner.load_of_others,
        was_interrupted=was_interrupted,
        model=timing.result if timing else None,
        snapshot=snapshot,
    )


def _with_only_needed_companions(workloads: Collection[str]) -> Matrix:
    """Others would cost time, and start threads in the process that is being timed."""
    matrix = shipped_matrix()
    if not any(WORKLOADS[name].is_mcmc for name in workloads):
        return replace(matrix, companions=())
    needed = (entry for entry in matrix.companions if entry.module == "tensorflow_probability")
    return replace(matrix, companions=tuple(needed))
