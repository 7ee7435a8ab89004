"""Merges nodes' reports one at a time, in memory that hardly grows with their number."""

from collections.abc import Mapping
from typing import TypeVar

from msgspec.structs import replace

from tfdoctor.base.wording import node_names
from tfdoctor.diagnose.bench.users_model import model_unusable
from tfdoctor.diagnose.check.cpu import ended_by
from tfdoctor.diagnose.cluster import RULES
from tfdoctor.diagnose.cluster.fleet import Facts, Fleet
from tfdoctor.diagnose.cluster.speeds import speeds_not_judged
from tfdoctor.diagnose.engine import in_order, judge, on_nodes, run_rules
from tfdoctor.diagnose.policy.gate import Gate
from tfdoctor.diagnose.registry import find_rule
from tfdoctor.diagnose.rules import Trait
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.bench_figures import why_too_busy
from tfdoctor.model.cluster import ClusterReport, Group, Visit
from tfdoctor.model.differences import CPU, DRIVER, GPUS, MEMORY, Fact
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.site import SITE
from tfdoctor.model.snapshot import Snapshot

T = TypeVar("T")


class Merger:
    def __init__(self, gate: Gate, matrix: Matrix, baseline: ClusterReport | None = None) -> None:
        self._gate, self._matrix = gate, matrix
        self._muting = gate.new_muting()
        self._fleet = Fleet(baseline)
        self._findings: dict[object, tuple[Finding, list[str]]] = {}
        self._unknown: dict[Unchecked, list[str]] = {}

    def add(self, visit: Visit) -> None:
        node, snapshot, timings = visit.node, visit.snapshot, visit.timings
        findings, unknown = [], []
        if snapshot is not None:
            whole = _as_the_whole_node(snapshot)
            report = self._gate.judge_node(self._muting, node.name, whole, self._matrix, timings)
            findings = list(filter(_is_about_the_node, report.findings))
            unknown = list(report.unknown)
            if timings and timings.model:
                findings += judge([model_unusable], timings, self._matrix, snapshot).findings
            if timings and why_too_busy(timings):
                unknown.append(Unchecked("its speed", "it was busy with other work"))
        elif node.status == "busy":
            unknown = [Unchecked("everything", node.why or "it was busy")]
        for finding in findings:
            # Figures in the evidence vary from node to node, so the first node's stand for all.
            kind = finding.rule, finding.severity, finding.culprits, finding.title
            self._findings.setdefault(kind, (finding, []))[1].append(node.name)
        for entry in unknown:
            self._unknown.setdefault(entry, []).append(node.name)
        alarms = (finding for finding in findings if finding.severity is not Severity.INFO)
        self._fleet.add(visit, frozenset(finding.rule for finding in alarms))

    def report(self) -> ClusterReport:
        fleet = self._fleet
        groups = self._fleet.groups()
        binding = [rule for rule in RULES.all() if Trait.ALWAYS_COUNTS in rule.traits]
        others = [rule for rule in RULES.all() if rule not in binding]
        claims = run_rules(others, fleet, self._matrix).claims
        claims += self._gate.too_few_nodes(fleet.nodes, self._matrix)
        findings = [
            *self._muting.conclude(claims),
            *(on_nodes(finding, sorted(names)) for finding, names in self._findings.values()),
            *judge(binding, fleet, self._matrix).findings,
            *self._gate.unused_waivers(self._muting),
        ]
        unknown = [
            Unchecked(f"{entry.what} on {node_names(sorted(names))}", entry.why)
            for entry, names in self._unknown.items()
        ]
        return ClusterReport(
            findings=in_order(self._gate.with_sites_fixes(findings)),
            unknown=(*unknown, *speeds_not_judged(fleet)),
            nodes=tuple(sorted(fleet.nodes, key=lambda node: node.name)),
            groups=tuple(
                Group(
                    tuple(sorted(group.names)),
                    _summary(fleet.facts(group)),
                    _by_name(fleet.differences(groups[0], group)),
                )
                for group in groups
            ),
            facts=_by_name(fleet.facts(groups[0])) if groups else {},
            policy=self._gate.policy_file,
            ignored=tuple(self._muting.ignored),
            model=fleet.model,
        )


def _as_the_whole_node(snapshot: Snapshot) -> Snapshot:
    """Without the limits of the job that looked, unless those may be why a step was killed."""
    allocation, cpus = snapshot.allocation, snapshot.machine.cpu.logical
    if allocation.job is None or not cpus or ended_by("SIGKILL", snapshot):
        return snapshot
    whole = replace(
        allocation,
        cpus=cpus,
        affinity=cpus,
        node_cpus=cpus,
        cpu_quota=None,
        job=replace(allocation.job, cpus=None, cpus_on_node=None, memory_mib=None),
        ranks_on_node=1,
        memory_mib=None,
    )
    return replace(snapshot, allocation=whole)


def _is_about_the_node(finding: Finding) -> bool:
    if finding.rule.startswith(SITE):
        return True
    is_of_the_job = Trait.ABOUT_THE_JOB in find_rule(finding.rule).traits
    return finding.severity is Severity.ERROR or not is_of_the_job


def _by_name(facts: Mapping[Fact, T]) -> dict[str, T]:
    return {str(fact): value for fact, value in facts.items()}


def _summary(facts: Facts) -> str:
    versions = (facts.get(Fact(name, "package")) for name in ("tensorflow", "tensorflow-cpu"))
    parts = [facts.get(CPU), facts.get(MEMORY), facts.get(GPUS)]
    if driver := facts.get(DRIVER):
        parts.append(f"driver {driver}")
    if tensorflow := next(filter(None, versions), None):
        parts.append(f"TensorFlow {tensorflow}")
    return ", ".join(filter(None, parts))
