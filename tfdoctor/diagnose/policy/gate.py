"""A check with a policy, a choice of rules and other nodes' hardware on top."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.verdict import as_report
from tfdoctor.diagnose.engine import RULE_CRASHED, Claim, Diagnosis, in_order, on_nodes, run_rules
from tfdoctor.diagnose.policy import requirements
from tfdoctor.diagnose.policy.hardware import judge_hardware
from tfdoctor.diagnose.policy.muting import Muting
from tfdoctor.diagnose.registry import rule_ids
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cluster import Node
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Finding, Report, Unchecked
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.policy import Policy, Requirements
from tfdoctor.model.snapshot import Snapshot

Nodes = Sequence[tuple[str, Snapshot]]


@dataclass(frozen=True)
class Gate:
    policy: Policy = field(default_factory=Policy)
    policy_file: str | None = None
    also_required: Sequence[Requirements] = ()  # On the command line.
    selected: Sequence[str] | None = None
    ignored: Sequence[str] = ()
    was_policy_found: bool = False  # In the current folder, and not named by --policy.

    @property
    def has_requirements(self) -> bool:
        return bool(self.also_required or self.policy.floors) or (
            self.policy.require != Requirements()
        )

    def new_muting(self) -> Muting:
        every = (self.policy.require, *self.also_required)
        more_of_gpus = any(each.gpu_memory_gib or each.compute_capability for each in every)
        return Muting(self.policy, self.ignored, more_of_gpus)

    def judge(
        self,
        snapshot: Snapshot,
        matrix: Matrix,
        timings: BenchResult | None = None,
        nodes: Nodes = (),
        name: str | None = None,
    ) -> Report:
        """With `nodes`, the requirements are held against each of those, not this machine."""
        muting = self.new_muting()
        report = self.judge_node(muting, name, snapshot, matrix, timings, nodes)
        return replace(
            report,
            findings=in_order([*report.findings, *self.unused_waivers(muting, "cluster")]),
            ignored=tuple(muting.ignored),
        )

    def judge_node(
        self,
        muting: Muting,
        name: str | None,
        snapshot: Snapshot,
        matrix: Matrix,
        timings: BenchResult | None,
        nodes: Nodes = (),
    ) -> Report:
        """One of several, which share the record of what was muted."""
        rules = [rule for rule in check.RULES.all() if self._is_selected(rule.id)]
        claims, unchecked = run_rules(rules, snapshot, matrix, snapshot)
        if self.policy.site_ids:
            of_the_site = self._judge_site(snapshot, matrix)
            claims += of_the_site.claims
            unchecked += of_the_site.unchecked
        report = as_report(Diagnosis([], unchecked), snapshot, matrix)
        unknown = list(report.unknown)
        predicted: dict[Finding, list[str]] = {}
        for node_name, node in nodes:
            there = judge_hardware(snapshot, node, matrix)
            own = [claim for claim in there.claims if self._is_selected(claim.finding.rule)]
            own += self._unmet(there.moved, there.gpus, matrix)
            for finding in muting.conclude(own, node_name):
                predicted.setdefault(finding, []).append(node_name)
            unknown += [Unchecked(f"{gap.what} of {node_name}", gap.why) for gap in there.unknown]
        if not nodes:
            claims += self._unmet(snapshot, requirements.working_gpus(snapshot), matrix)
        claims += self._not_working(snapshot, matrix)
        floors = (requirements.demand_of_floor(floor, timings) for floor in self.policy.floors)
        claims += requirements.judge_demands(floors, matrix)
        findings = [
            *(local for local in muting.conclude(claims, name) if not _repeats(local, predicted)),
            *(on_nodes(finding, names) for finding, names in predicted.items()),
        ]
        return replace(
            report,
            findings=in_order(self.with_sites_fixes(dict.fromkeys(findings))),
            unknown=tuple(unknown),
            policy=self.policy_file,
            hardware=tuple(node_name for node_name, _ in nodes),
        )

    def with_sites_fixes(self, findings: Iterable[Finding]) -> Iterable[Finding]:
        if not self.policy.fixes:
            return findings
        from tfdoctor.diagnose.policy.site import with_sites_fixes  # Most checks have no site's.

        return with_sites_fixes(findings, self.policy)

    def _judge_site(self, snapshot: Snapshot, matrix: Matrix) -> Diagnosis:
        from tfdoctor.diagnose.policy.site import judge_site

        chosen = replace(
            self.policy,
            rules=tuple(own for own in self.policy.rules if self._is_selected(own.id)),
            signatures=tuple(own for own in self.policy.signatures if self._is_selected(own.id)),
        )
        return judge_site(chosen, snapshot, matrix)

    def too_few_nodes(self, nodes: Sequence[Node], matrix: Matrix) -> list[Claim]:
        claims = []
        for required in (self.policy.require, *self.also_required):
            if percent := required.nodes_percent:
                is_binding = self.was_policy_found and required is not self.policy.require
                demand = requirements.share_of_nodes(percent, nodes)
                claims += requirements.judge_demands([demand], matrix, is_binding)
        return claims

    def unused_waivers(self, muting: Muting, other_command: str | None = None) -> Iterator[Finding]:
        """One policy may serve `other_command` too."""
        if not self.policy.waivers:
            return  # Most checks need not load the other commands' rules.
        left_out = [rule.id for rule in check.RULES.all() if not self._is_selected(rule.id)]
        if other_command is not None:
            left_out += rule_ids(other_command)
        yield from muting.unused_waivers(left_out)

    def _is_selected(self, rule_id: str) -> bool:
        return self.selected is None or rule_id in (*self.selected, RULE_CRASHED.id)

    def _unmet(self, snapshot: Snapshot, gpus: int | Unknown, matrix: Matrix) -> list[Claim]:
        def claims_of(required: Requirements, is_binding: bool) -> list[Claim]:
            demands = requirements.demands_of(required, snapshot, gpus)
            return requirements.judge_demands(demands, matrix, is_binding)

        typed = [
            claim
            for required in self.also_required
            for claim in claims_of(required, self.was_policy_found)
        ]
        titles = {claim.finding.title for claim in typed}
        of_policy = claims_of(self.policy.require, is_binding=False)
        return [claim for claim in of_policy if claim.finding.title not in titles] + typed

    def _not_working(self, snapshot: Snapshot, matrix: Matrix) -> list[Claim]:
        """Judged where TensorFlow ran, also under --hardware."""
        is_typed = any(required.works for required in self.also_required)
        if not (is_typed or self.policy.require.works):
            return []
        return requirements.judge_demands([requirements.works(snapshot)], matrix, is_typed)


def _repeats(local: Finding, predicted: dict[Finding, list[str]]) -> bool:
    """The runner's own hardware is not what is being asked about. Its failures still count."""
    return any(
        (local.rule, local.culprits) == (finding.rule, finding.culprits)
        and local.requirement == finding.requirement
        and local.severity.rank >= finding.severity.rank
        for finding in predicted
    )
