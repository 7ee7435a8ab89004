"""Merges nodes' reports one at a time, keeping only what sets each apart."""

import math
import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.base.wording import capitalised, figure, gibibytes, listing, node_names, quote
from tfdoctor.diagnose.bench.conditions import why_too_busy
from tfdoctor.diagnose.compare.differences import CPUS, MEMORY_LIMIT, facts_of, importance
from tfdoctor.diagnose.policy.gate import Gate, on_nodes
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.bench_figures import advice, usual_products
from tfdoctor.model.cluster import ClusterReport, Group, Node, Visit
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Finding, Fix, Severity, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.snapshot import Snapshot

Facts = dict[str, str | None]

# These describe the job that looked, not the node.
_OF_THE_JOB = (CPUS, MEMORY_LIMIT, "ranks on the node", "variable CUDA_VISIBLE_DEVICES")
_RULES_OF_THE_JOB = ("cpu.narrow-binding", "cpu.many-cores", "gpu.hidden")
_UNREACHED = {
    "down": ("is down", "Bring it back, or leave it out with --nodes."),
    "hung": ("hangs", "Look at its file systems and its kernel's log. --timeout allows more."),
    "failed": ("could not be examined", "Run `tfdoctor check` on it by hand."),
}
_FEWEST_TO_COMPARE = 3
_ROBUST_Z, _MAD_TO_DEVIATION, _LEAST_LOSS = 3.5, 1.4826, 0.15
_SAME_MEMORY = 0.01
_MOST_LISTED = 6


@dataclass
class _Group:
    changes: Facts  # From the first node that was seen.
    problems: int
    names: list[str] = field(default_factory=list)


class Merger:
    def __init__(self, gate: Gate, matrix: Matrix) -> None:
        self._gate, self._matrix = gate, matrix
        self._nodes: list[Node] = []
        self._first: Facts | None = None
        self._memory_sizes: list[int] = []
        self._groups: dict[object, _Group] = {}
        self._findings: dict[object, tuple[Finding, list[str]]] = {}
        self._unknown: dict[Unchecked, list[str]] = {}
        self._peers: dict[tuple[str, str | None, str | None, int], dict[str, float]] = {}

    def add(self, visit: Visit) -> None:
        node, snapshot, timings = visit
        if snapshot is not None:
            facts = self._add_report(node.name, snapshot, timings)
            if timings and (why := why_too_busy(timings)):
                self._note(Unchecked("its speed", "it was busy with other work"), node.name)
                node = replace(node, why=why)
            elif timings:
                rows = usual_products(timings.measurements)
                node = replace(node, speeds={one.device: one.value for one in rows})
                for one in rows:
                    kind = (one.device, facts.get("CPU"), facts.get("GPUs"), one.threads)
                    self._peers.setdefault(kind, {})[node.name] = one.value
        elif node.status == "busy":
            self._note(Unchecked("everything", f"busy: {node.why}"), node.name)
        else:
            state, fix = _UNREACHED[node.status]
            alone = rf"(?<![\w/\\.-]){re.escape(node.name)}(?![\w/\\-]|\.\w)"  # In no path.
            why = re.sub(alone, "the node", node.why or "")
            evidence = [f"{capitalised(why)}."]
            finding = advice(
                f"cluster.node-{node.status}",
                f"the node {state}",
                evidence,
                Fix(fix),
                ["node"],
                Severity.ERROR,
            )
            self._keep(node.name, *self._gate.weigh([finding]))
        self._nodes.append(node)

    def report(self) -> ClusterReport:
        groups = sorted(
            self._groups.values(), key=lambda one: (-len(one.names), one.problems, min(one.names))
        )
        facts = self._facts(groups[0]) if groups else {}
        found = [on_nodes(finding, sorted(names)) for finding, names in self._findings.values()]
        found += self._gate.weigh([*self._odd_nodes(groups), *self._stragglers()])
        if not groups and all(node.status == "busy" for node in self._nodes):
            fix, why = Fix("Try again later, or allow a longer --wait."), ["Every node was busy."]
            found.append(
                advice(
                    "cluster.nothing-checked",
                    "No node was checked",
                    why,
                    fix,
                    severity=Severity.ERROR,
                )
            )
        return ClusterReport(
            findings=tuple(
                sorted(
                    found,
                    key=lambda one: (one.severity.rank, not one.rule.startswith("cluster.node")),
                )
            ),
            unknown=tuple(
                Unchecked(f"{one.what} on {node_names(sorted(names))}", one.why)
                for one, names in self._unknown.items()
            ),
            nodes=tuple(sorted(self._nodes, key=lambda node: node.name)),
            groups=tuple(
                Group(
                    tuple(sorted(one.names)),
                    _summary(self._facts(one)),
                    self._differences(groups[0], one),
                )
                for one in groups
            ),
            facts=facts,
        )

    def _add_report(self, name: str, snapshot: Snapshot, timings: BenchResult | None) -> Facts:
        report = self._gate.judge(snapshot, self._matrix, timings)
        findings = [
            one
            for one in report.findings
            if one.rule not in _RULES_OF_THE_JOB or one.severity is Severity.ERROR
        ]
        self._keep(name, *findings)
        for entry in report.unknown:
            self._note(entry, name)
        table = facts_of(snapshot).items()
        facts = {what: _text(value) for what, value in table if what not in _OF_THE_JOB}
        if isinstance(mib := snapshot.machine.memory.total_mib, int):
            facts["memory"] = gibibytes(self._usual_size(mib))
        first = self._first = self._first or facts
        changes = {
            what: facts.get(what)
            for what in {**first, **facts}
            if facts.get(what) != first.get(what)
        }
        problems = frozenset(one.rule for one in findings if one.severity is not Severity.INFO)
        key = frozenset(changes.items()), problems
        self._groups.setdefault(key, _Group(changes, len(problems))).names.append(name)
        return facts

    def _usual_size(self, mib: int) -> int:
        """Firmware keeps a little more on one node than on the next."""
        for size in self._memory_sizes:
            if math.isclose(size, mib, rel_tol=_SAME_MEMORY):
                return size
        self._memory_sizes.append(mib)
        return mib

    def _keep(self, name: str, *findings: Finding) -> None:
        """Figures in the evidence vary from node to node, so the first node's stand for all."""
        for one in findings:
            kind = (
                one.rule,
                one.severity,
                one.culprits,
                one.title,
                one.evidence if one.rule.startswith("cluster") else (),
            )
            self._findings.setdefault(kind, (one, []))[1].append(name)

    def _note(self, entry: Unchecked, name: str) -> None:
        self._unknown.setdefault(entry, []).append(name)

    def _facts(self, group: _Group) -> Facts:
        return {**(self._first or {}), **group.changes}

    def _differences(
        self, usual: _Group, group: _Group
    ) -> dict[str, tuple[str | None, str | None]]:
        first = self._first or {}
        pairs = {
            what: (
                usual.changes.get(what, first.get(what)),
                group.changes.get(what, first.get(what)),
            )
            for what in sorted({**usual.changes, **group.changes}, key=importance)
        }
        return {what: pair for what, pair in pairs.items() if pair[0] != pair[1]}

    def _odd_nodes(self, groups: list[_Group]) -> Iterator[Finding]:
        """Each against the largest group of its kind: another partition is not odd."""
        usual_by_kind: dict[object, tuple[_Group, str]] = {}
        for group in groups:
            facts = self._facts(group)
            # Without the number of cards, so that a node that lost one stays with its peers.
            kind = facts.get("CPU"), re.sub(r"\d+ x ", "", facts.get("GPUs") or "")
            if kind not in usual_by_kind:
                usual_by_kind[kind] = group, node_names(sorted(group.names))
            usual, others = usual_by_kind[kind]
            if differences := self._differences(usual, group):
                lines = [
                    f"{what}: {quote(own or 'none')}, against {quote(theirs or 'none')}."
                    for what, (theirs, own) in differences.items()
                ]
                if len(lines) > _MOST_LISTED:
                    lines[_MOST_LISTED - 1 :] = [
                        f"And {len(lines) - _MOST_LISTED + 1} more, which --output saves."
                    ]
                names = list(differences)
                some = names if len(names) < 4 else [*names[:2], "more"]
                title = f"differs from {others} in {listing(some)}"
                fix = Fix("Make them alike, or waive cluster.odd-node if this is meant.")
                culprits = [
                    what.removeprefix("package ").removeprefix("variable ") for what in names
                ]
                yield on_nodes(
                    advice(
                        "cluster.odd-node",
                        title,
                        lines,
                        fix,
                        culprits,
                        Severity.WARNING,
                    ),
                    sorted(group.names),
                )

    def _stragglers(self) -> Iterator[Finding]:
        """By the median and its absolute deviation, which the stragglers themselves cannot move."""
        for kind, speeds in self._peers.items():
            if len(speeds) < _FEWEST_TO_COMPARE:
                continue
            median = statistics.median(speeds.values())
            deviation = _MAD_TO_DEVIATION * statistics.median(
                abs(one - median) for one in speeds.values()
            )
            bound = median - max(_ROBUST_Z * deviation, _LEAST_LOSS * median)
            if slow := sorted(
                (name for name, one in speeds.items() if one < bound), key=speeds.__getitem__
            ):
                device = kind[0]
                lines = [
                    f"{name}: {figure(speeds[name])} GFLOP/s, against a median of {figure(median)}."
                    for name in slow[:_MOST_LISTED]
                ]
                fix = Fix("Look at its cooling, its clocks and what else runs there.")
                finding = advice(
                    "cluster.straggler",
                    f"slower than its peers on {device}",
                    lines,
                    fix,
                    [device],
                    Severity.WARNING,
                )
                yield on_nodes(finding, sorted(slow))


def _text(value: object) -> str | None:
    return "unknown" if isinstance(value, Unknown) else None if value is None else str(value)


def _summary(facts: Facts) -> str:
    tensorflow = facts.get("package tensorflow") or facts.get("package tensorflow-cpu")
    driver = facts.get("NVIDIA's driver")
    parts = [
        facts.get("CPU"),
        facts.get("memory"),
        facts.get("GPUs"),
        driver and f"driver {driver}",
        tensorflow and f"TensorFlow {tensorflow}",
    ]
    return ", ".join(filter(None, parts))
