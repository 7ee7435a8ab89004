"""Times each task of the user's model."""

import math
import time
from collections.abc import Sequence

from msgspec.structs import replace

from tfdoctor.collect.progress import Advance, at_share
from tfdoctor.collect.timing.experiments import why_no_more_processes
from tfdoctor.collect.timing.model_axes import ModelAxes, devices_for_a_model
from tfdoctor.collect.timing.model_cases import ModelCases
from tfdoctor.collect.timing.model_search import ModelSearch
from tfdoctor.collect.timing.plan import Effort
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.collect.timing.worker_pool import Slot
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.measurements import ModelRun, Outcome, Setting
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.users_model import ModelSpec

_SEARCH_SECONDS = {"quick": 20, "usual": 300, "full": math.inf}
_SAMPLE_SECONDS = {"quick": 0.06, "usual": 0.1, "full": 0.25}
_ROUNDS_WITHOUT_A_SEARCH = 12


class ModelTiming:
    """`result` has what was found so far, also after Ctrl-C."""

    def __init__(self, spec: ModelSpec, runner: Runner, snapshot: Snapshot, effort: Effort) -> None:
        self._runner, self._snapshot, self._effort = runner, snapshot, effort
        self._devices = devices_for_a_model(snapshot)
        self._cases = ModelCases(spec, runner.pool, self._devices[0].name)
        self.result: ModelRun | None = None
        runner.warm_up_model = self._cases.warm_up

    def run(self, via: Sequence[str], is_searched: bool, advance: Advance) -> None:
        advance("Loading the model", 0)
        runner = self._runner
        self.result = self._cases.describe(runner.pool.worker(Slot(Setting(), 0)))
        if (facts := self.result.facts) is None:
            return
        runner.sample_seconds = _SAMPLE_SECONDS[self._effort]
        why_not = why_no_more_processes(runner.pool, via)
        axes = ModelAxes(facts, self._snapshot, self._effort, has_processes=why_not is None)
        if not is_searched:
            usual = [axes.usual(task, device) for task in facts.tasks for device in self._devices]
            runner.interleave(usual, _ROUNDS_WITHOUT_A_SEARCH, advance)
            return
        end = time.monotonic() + _SEARCH_SECONDS[self._effort]
        for done, task in enumerate(facts.tasks):
            now, share = time.monotonic(), done / len(facts.tasks)
            if now > end:
                runner.left_out.append(Unchecked(task, "time ran out; --full allows more"))
                continue
            deadline = now + (end - now) / (len(facts.tasks) - done)
            tell = at_share(advance, share)
            if outcome := ModelSearch(task, axes, self._cases, runner, deadline, tell).outcome():
                self.result = replace(self.result, outcomes=(*self.result.outcomes, outcome))
        if why_not or self._effort == "quick":
            what = "threads, oneDNN and memory" if why_not else "threads and memory"
            runner.left_out.append(Unchecked(what, why_not or "--quick leaves them out"))
        else:
            advance("Measuring the memory that it needs", 1)
            self.result = replace(self.result, outcomes=self._with_memory(self.result.outcomes))

    def _with_memory(self, outcomes: Sequence[Outcome]) -> tuple[Outcome, ...]:
        needs = self._cases.memory_needed([outcome.best for outcome in outcomes])
        return tuple(
            replace(outcome, memory_mib=on_host, gpu_memory_mib=on_gpu)
            for outcome, (on_host, on_gpu) in zip(outcomes, needs, strict=True)
        )
