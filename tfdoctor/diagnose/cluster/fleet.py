"""The facts and speeds of many nodes. Of each, only what sets it apart is kept."""

import math
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from tfdoctor.base.wording import gibibytes
from tfdoctor.knowledge.workloads import usual_products
from tfdoctor.model.bench_figures import BUSY_FROM, why_too_busy
from tfdoctor.model.cluster import ClusterReport, Node, Visit
from tfdoctor.model.differences import (
    CPU,
    CPUS,
    GPUS,
    MEMORY,
    MEMORY_LIMIT,
    RANKS,
    Fact,
    facts_of,
    importance,
)
from tfdoctor.model.fabric import Port
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.model_figures import as_it_is
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.snapshot import Snapshot

Facts = dict[Fact, str | None]
Kind = tuple[str | None, str]  # The models of a node's CPU and GPUs.

# These describe the job that looked, not the node.
_OF_THE_JOB = (CPUS, MEMORY_LIMIT, RANKS, Fact("CUDA_VISIBLE_DEVICES", "variable"))
_SAME_MEMORY = 0.01


@dataclass
class AlikeNodes:
    changes: Facts  # From the first node that was seen.
    problems: int
    names: list[str] = field(default_factory=list)


class Peers(NamedTuple):
    """What nodes must share for their speeds to be compared."""

    device: str
    cpu: str | None
    gpus: str | None
    threads: int
    unit: str
    task: str | None  # Of the user's model.


class Fleet:
    def __init__(self, baseline: ClusterReport | None = None) -> None:
        self.baseline = baseline
        self.nodes: list[Node] = []
        self.model: str | None = None
        # These are by the node's name.
        self.speeds: dict[Peers, dict[str, float]] = {}
        self.stray_loads: dict[str, float] = {}
        # By the kind of node: the names of those that have these ports.
        self.ports: dict[Kind, dict[tuple[Port, ...], list[str]]] = {}
        self._first: Facts = {}
        self._memory_sizes: list[int] = []
        self._groups: dict[object, AlikeNodes] = {}

    def add(self, visit: Visit, problems: frozenset[str] = frozenset()) -> None:
        """`problems` are the ids of the node's errors and warnings."""
        node, snapshot, timings = visit.node, visit.snapshot, visit.timings
        if snapshot is not None:
            facts = self._join_group(node.name, snapshot, problems)
            if fabric := snapshot.machine.fabric:
                alike = self.ports.setdefault(kind_of(facts), {})
                alike.setdefault(fabric.ports, []).append(node.name)
            if timings and (why := why_too_busy(timings)):
                node = replace(node, why=why)
                load = timings.load_of_others or 0
                if load >= BUSY_FROM and _was_ours_alone(snapshot) and not visit.is_beside_the_job:
                    self.stray_loads[node.name] = load
            elif timings:
                node = self._with_speeds(node, timings, facts)
        self.nodes.append(node)

    def _with_speeds(self, node: Node, timings: BenchResult, facts: Facts) -> Node:
        products, of_the_model = usual_products(timings.measurements), as_it_is(timings)
        for row in (*products, *of_the_model):
            peers = Peers(
                row.device, facts.get(CPU), facts.get(GPUS), row.threads, row.unit, row.task
            )
            self.speeds.setdefault(peers, {})[node.name] = row.value
        if timings.model:
            self.model = str(timings.model.spec)
        return replace(
            node,
            speeds={row.device: row.value for row in products},
            model_speeds={row.device: row.value for row in of_the_model} or None,
            threads=next((row.threads for row in products), None),
        )

    def groups(self) -> list[AlikeNodes]:
        """The largest first."""
        return sorted(
            self._groups.values(),
            key=lambda group: (-len(group.names), group.problems, min(group.names)),
        )

    def facts(self, group: AlikeNodes) -> Facts:
        return {**self._first, **group.changes}

    def differences(
        self, usual: AlikeNodes, group: AlikeNodes
    ) -> dict[Fact, tuple[str | None, str | None]]:
        theirs, own = self.facts(usual), self.facts(group)
        changed = sorted({**usual.changes, **group.changes}, key=importance)
        if not (_has_tensorflow(theirs) and _has_tensorflow(own)):
            # Libraries are only looked for on TensorFlow's behalf.
            changed = [fact for fact in changed if fact.kind != "library"]
        pairs = {fact: (theirs.get(fact), own.get(fact)) for fact in changed}
        return {fact: pair for fact, pair in pairs.items() if pair[0] != pair[1]}

    def _join_group(self, name: str, snapshot: Snapshot, problems: frozenset[str]) -> Facts:
        table = facts_of(snapshot).items()
        facts = {fact: _text(value) for fact, value in table if fact not in _OF_THE_JOB}
        if isinstance(mib := snapshot.machine.memory.total_mib, int):
            facts[MEMORY] = gibibytes(self._usual_size(mib))
        first = self._first = self._first or facts
        changed = (fact for fact in {**first, **facts} if facts.get(fact) != first.get(fact))
        changes = {fact: facts.get(fact) for fact in changed}
        key = frozenset(changes.items()), problems
        self._groups.setdefault(key, AlikeNodes(changes, len(problems))).names.append(name)
        return facts

    def _usual_size(self, mib: int) -> int:
        """Firmware keeps a little more on one node than on the next."""
        for size in self._memory_sizes:
            if math.isclose(size, mib, rel_tol=_SAME_MEMORY):
                return size
        self._memory_sizes.append(mib)
        return mib


def kind_of(facts: Facts) -> Kind:
    """Without the number of cards, so that a node that lost one stays with its peers."""
    return facts.get(CPU), re.sub(r"\d+ x ", "", facts.get(GPUS) or "")


def _has_tensorflow(facts: Facts) -> bool:
    return any(facts.get(Fact(name, "package")) for name in TENSORFLOW_DISTRIBUTIONS)


def _was_ours_alone(snapshot: Snapshot) -> bool:
    job, cpus = snapshot.allocation.job, known_or(snapshot.machine.cpu.logical, None)
    granted = known_or(job.cpus_on_node, None) if job else None
    return bool(cpus and granted and granted >= cpus)


def _text(value: object) -> str | None:
    if isinstance(value, Unknown):
        return "unknown"
    return None if value is None else str(value)
