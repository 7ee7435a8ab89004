"""A check with a policy, a choice of rules and other nodes' hardware on top."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.diagnose.engine import in_order, on_nodes
from tfdoctor.diagnose.policy import requirements
from tfdoctor.diagnose.policy.hardware import judge_hardware
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.policy import Policy, Requirements
from tfdoctor.model.snapshot import Snapshot


@dataclass(frozen=True)
class Gate:
    policy: Policy = field(default_factory=Policy)
    policy_file: str | None = None
    also_required: Sequence[Requirements] = ()
    selected: Sequence[str] | None = None
    ignored: Sequence[str] = ()

    def judge(
        self,
        snapshot: Snapshot,
        matrix: Matrix,
        timings: BenchResult | None = None,
        nodes: Sequence[tuple[str, Snapshot]] = (),
    ) -> Report:
        """With `nodes`, the requirements are held against each of those, not this machine."""
        rules = [rule for rule in check.RULES.all() if self._is_selected(rule.id)]
        report = diagnose(snapshot, matrix, rules)
        findings, unknown = list(report.findings), list(report.unknown)
        predicted: dict[Finding, list[str]] = {}
        for name, node in nodes:
            there = judge_hardware(snapshot, node, matrix)
            own = [finding for finding in there.findings if self._is_selected(finding.rule)]
            for finding in (*own, *self._unmet(there.moved, there.gpus, matrix)):
                predicted.setdefault(finding, []).append(name)
            unknown += [Unchecked(f"{entry.what} of {name}", entry.why) for entry in there.unknown]
        # The runner's own hardware is not what is being asked about.
        repeated = {(finding.rule, finding.culprits) for finding in predicted}
        findings = [local for local in findings if (local.rule, local.culprits) not in repeated]
        findings += [on_nodes(finding, names) for finding, names in predicted.items()]
        if not nodes:
            findings += self._unmet(snapshot, requirements.working_gpus(snapshot), matrix)
        floors = (requirements.demand_of_floor(floor, timings) for floor in self.policy.floors)
        return replace(
            report,
            findings=self.weigh([*findings, *requirements.judge_demands(floors, matrix)]),
            unknown=tuple(unknown),
            policy=self.policy_file,
            hardware=tuple(name for name, _ in nodes),
        )

    def _is_selected(self, rule_id: str) -> bool:
        return self.selected is None or rule_id in self.selected

    def _unmet(self, snapshot: Snapshot, gpus: int | Unknown, matrix: Matrix) -> Iterator[Finding]:
        for required in (self.policy.require, *self.also_required):
            yield from requirements.judge_demands(
                requirements.demands_of(required, snapshot, gpus), matrix
            )

    def weigh(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        kept = (finding for finding in dict.fromkeys(findings) if finding.rule not in self.ignored)
        return in_order(map(self._weighed, kept))

    def _weighed(self, finding: Finding) -> Finding:
        severity = self.policy.severities.get(finding.rule, finding.severity)
        finding = replace(finding, severity=severity)
        for waiver in self.policy.waivers:
            if waiver.rule != finding.rule or waiver.culprit not in (None, *finding.culprits):
                continue
            if waiver.expires is None or datetime.date.today() <= waiver.expires:
                until = f" until {waiver.expires}" if waiver.expires else ""
                evidence = (*finding.evidence, f"Waived{until}: {waiver.reason}")
                return replace(finding, severity=Severity.INFO, evidence=evidence)
            lapsed = f"Its waiver expired on {waiver.expires}: {waiver.reason}"
            finding = replace(finding, evidence=(*finding.evidence, lapsed))
        return finding
