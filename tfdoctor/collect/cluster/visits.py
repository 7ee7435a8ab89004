"""Examines each node through its own start of the launcher, so that none can hold up another."""

import threading
from collections.abc import Collection, Generator, Sequence
from dataclasses import dataclass, field, replace

from tfdoctor.base.errors import CannotExamine
from tfdoctor.base.threads import as_they_finish
from tfdoctor.base.wording import quote
from tfdoctor.collect.cluster.mpirun import Mpirun
from tfdoctor.collect.cluster.nodes import ListedNode
from tfdoctor.collect.cluster.slurm import Slurm, is_asleep
from tfdoctor.collect.cluster.slurm_state import seconds_to_wake
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.target.locate import Target
from tfdoctor.collect.target.worker import Limits, NoAnswer, Worker
from tfdoctor.collect.timing.run import time_target
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import Node, Visit
from tfdoctor.model.users_model import ModelSpec

_LIMITS_FOR_A_NODE = 3  # A node that stalls in every probe must not take a limit for each.


@dataclass
class NodeVisitor:
    launcher: Slurm | Mpirun
    target: Target
    limits: Limits
    matrix: Matrix
    quick: bool
    workloads: Collection[str]
    wait_seconds: int
    model: ModelSpec | None = None
    may_wake: bool = False
    _workers: set[Worker] = field(default_factory=set)

    def visit_all(self, nodes: Sequence[ListedNode], at_once: int) -> Generator[Visit, None, None]:
        """In the order in which they finish."""
        try:
            yield from as_they_finish(self._visit, nodes, at_once)
        finally:
            for worker in list(self._workers):
                worker.close()

    def _visit(self, node: ListedNode) -> Visit:
        launcher = self.launcher
        if isinstance(launcher, Mpirun):
            return self._visit_through(launcher.on_node(node), node.name, 0)
        if untried := launcher.left_alone(node, self.may_wake):
            return Visit(untried)
        try:
            wait = self.wait_seconds + (seconds_to_wake() if is_asleep(node) else 0)
            srun = launcher.on_node(node, wait, bool(self.workloads))
        except CannotExamine as error:
            return Visit(Node(node.name, "failed", quote(str(error))))
        visit = self._visit_through(srun, node.name, 0 if launcher.job else wait)
        return visit._replace(is_beside_the_job=bool(launcher.job))

    def _visit_through(self, launch: Sequence[str], name: str, queue_seconds: int) -> Visit:
        # The wait for a free node must end, as that, before the limit on the start does.
        limits = replace(self.limits, queue=queue_seconds)
        target = replace(self.target, via=(*launch, *self.target.via))
        worker = Worker(target, limits, lambda *_: None)
        seconds = (
            _LIMITS_FOR_A_NODE * (2 if self.workloads else 1) * limits.tensorflow + limits.queue
        )
        deadline = threading.Timer(seconds, worker.close)
        deadline.daemon = True
        self._workers.add(worker)
        try:
            deadline.start()
            return self._examine(name, worker)
        except CannotExamine as error:
            if worker.is_closed:
                return Visit(Node(name, "hung", f"it did not finish within {seconds:g} s"))
            if isinstance(error, NoAnswer) and isinstance(self.launcher, Slurm):
                not_started = self.launcher.not_started(name, error.failure.output)
                return Visit(not_started or _unreached(name, error))
            return Visit(_unreached(name, error))
        except Exception as error:  # Junk from one node must not cost the others their results.
            return Visit(Node(name, "failed", f"its answer made no sense: {quote(repr(error))}"))
        finally:
            deadline.cancel()
            worker.close()
            self._workers.discard(worker)

    def _examine(self, name: str, worker: Worker) -> Visit:
        snapshot = take_snapshot(LiveTensorFlow(worker), self.matrix, quick=self.quick)
        attempt = snapshot.environment.live.tensorflow
        failure = getattr(attempt, "failure", None)
        if failure is not None and failure.how == "timed-out":
            return Visit(Node(name, "hung", f"`import tensorflow` gave {failure.message}"))
        can_time = self.workloads and snapshot.environment.live.working_devices
        timings = None
        if can_time:
            timings = time_target(
                worker, "quick", self.workloads, model=self.model, is_for_a_gate=True
            )
        return Visit(Node(name, "checked"), snapshot, timings)


def _unreached(name: str, error: CannotExamine) -> Node:
    if not isinstance(error, NoAnswer):
        return Node(name, "failed", quote(str(error)))
    failure = error.failure
    said = " ".join(line for line in failure.output.splitlines() if line.strip("- "))
    if failure.how == "timed-out":
        return Node(name, "hung", f"Python gave {failure.message}")
    return Node(name, "failed", quote(f"{failure.message}: {said}" if said else failure.message))
