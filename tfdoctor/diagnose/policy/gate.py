"""A check with a policy, a choice of rules and other nodes' hardware on top."""

import datetime
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.base.wording import node_names
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.diagnose.policy import hardware
from tfdoctor.diagnose.policy.requirements import judge_floors, judge_requirements
from tfdoctor.diagnose.rules import all_rules
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.policy import Policy, Requirements
from tfdoctor.model.snapshot import Snapshot


def rule_ids(*commands: str) -> list[str]:
    """Those of these commands, or of all."""
    from tfdoctor.catalogue.describing import all_descriptions  # Most checks name no rule.

    return [one.id for one in all_descriptions() if not commands or one.commands[0] in commands]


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
        rules = [rule for rule in all_rules() if self.selected is None or rule.id in self.selected]
        report = diagnose(snapshot, matrix, rules)
        findings, unknown = list(report.findings), list(report.unknown)
        required = (self.policy.require, *self.also_required)
        if nodes:
            reports = [
                (name, hardware.judge_hardware(snapshot, node, matrix)) for name, node in nodes
            ]
            predicted = _named_once(
                (name, one) for name, each in reports for one in self._on_node(each)
            )
            # The runner's own hardware is not what is being asked about.
            repeated = {(one.rule, one.culprits) for one in predicted}
            findings = [one for one in findings if (one.rule, one.culprits) not in repeated]
            findings += predicted
            unknown += [
                Unchecked(f"{one.what} of {name}", one.why)
                for name, each in reports
                for one in each.unknown
            ]
        else:
            findings += [one for each in required for one in judge_requirements(each, snapshot)]
        why = "a floor needs a timing on that machine, and none was taken"
        findings += judge_floors(self.policy.floors, timings, why)
        return replace(
            report,
            findings=self.weigh(findings),
            unknown=tuple(unknown),
            policy=self.policy_file,
            hardware=tuple(name for name, _ in nodes),
        )

    def weigh(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        kept = (
            self._weighed(one) for one in dict.fromkeys(findings) if one.rule not in self.ignored
        )
        return tuple(sorted(kept, key=lambda finding: finding.severity.rank))

    def _on_node(self, report: Report) -> Iterator[Finding]:
        yield from (
            one for one in report.findings if self.selected is None or one.rule in self.selected
        )
        for required in (self.policy.require, *self.also_required):
            yield from judge_requirements(
                required, report.snapshot, lambda _: hardware.usable_gpus(report)
            )

    def _weighed(self, finding: Finding) -> Finding:
        finding = replace(
            finding, severity=self.policy.severities.get(finding.rule, finding.severity)
        )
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


def _named_once(findings: Iterable[tuple[str, Finding]]) -> list[Finding]:
    nodes: dict[Finding, list[str]] = {}
    for name, finding in findings:
        nodes.setdefault(finding, []).append(name)
    return [on_nodes(finding, names) for finding, names in nodes.items()]


def on_nodes(finding: Finding, names: Sequence[str]) -> Finding:
    return replace(finding, title=f"{node_names(names)}: {finding.title}", nodes=tuple(names))
