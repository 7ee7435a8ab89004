"""Applies --ignore, severities and waivers to each finding, before any is folded into its cause."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tfdoctor.base.node_patterns import is_named
from tfdoctor.diagnose import engine
from tfdoctor.diagnose.engine import RULE_CRASHED, Claim, new_finding, on_nodes
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet
from tfdoctor.model.findings import Effect, Finding, Severity
from tfdoctor.model.policy import WORKS, Policy, Waiver, requirement_name

RULES = RuleSet[None](__name__, "check")
UNUSED_WAIVER = RULES.declare(
    "policy.unused-waiver",
    Severity.INFO,
    "A waiver in the policy matches no finding. Its fault is gone, or it is mistyped.",
    Remedy("Delete it if it is no longer needed, or it may hide a later fault."),
)


@dataclass
class Muting:
    """It remembers what it left out, and which waivers it used, for one report."""

    policy: Policy
    ignored_rules: Sequence[str]
    requires_more_of_gpus: bool  # Their memory or their kind, besides their number.
    ignored: dict[Effect, None] = field(default_factory=dict)
    _used: set[Waiver] = field(default_factory=set)

    def conclude(self, claims: Sequence[Claim], node: str | None = None) -> list[Finding]:
        """`node` is the one that they are about, unless a finding names its own."""
        return list(self._concluded(engine.without_rivals(claims), node))

    def _concluded(self, claims: Sequence[Claim], node: str | None) -> Iterator[Finding]:
        for cause, *effects in engine.group_by_cause(claims, Claim.follows):
            own = self._weighed(cause.finding, node)
            if len(own) == 1 and own[0].severity.rank <= cause.finding.severity.rank:
                kept = (self._weighed(effect.finding, node) for effect in effects)
                yield engine.fold(own[0], [finding for parts in kept for finding in parts])
                continue
            yield from own
            # Muting a cause does not mute what follows from it.
            note = f"It follows from {cause.finding.rule}, which is muted: {cause.finding.title}."
            for finding in self._concluded(effects, node):
                yield replace(finding, evidence=(*finding.evidence, note), fix=cause.finding.fix)

    def _weighed(self, finding: Finding, node: str | None) -> list[Finding]:
        """None if it is ignored. Two if it is waived on some of its nodes only."""
        if finding.requirement == WORKS:
            return [finding]
        crashed = finding.culprits if finding.rule == RULE_CRASHED.id else ()
        if any(rule in self.ignored_rules for rule in (finding.rule, *crashed)):
            self.ignored[Effect(finding.rule, finding.title)] = None
            return []
        waivers = [waiver for waiver in self.policy.waivers if self._fits(waiver, finding)]
        severity = self.policy.severities.get(finding.rule, finding.severity)
        if finding.is_binding:
            self._used.update(waivers)
            if waivers or severity is not finding.severity:
                note = "It is required on the command line, so the folder's policy cannot mute it."
                return [_with_note(finding, note)]
            return [finding]
        return self._waived(replace(finding, severity=severity), waivers, node)

    def _fits(self, waiver: Waiver, finding: Finding) -> bool:
        if waiver.rule != finding.rule or waiver.culprit not in (None, *finding.culprits):
            return False
        if waiver.requirement is not None:
            return requirement_name(waiver.requirement) == finding.requirement
        # The culprit `gpu` is then ambiguous, and having no GPU at all must not pass by accident.
        is_ambiguous = waiver.culprit is not None and self.requires_more_of_gpus
        return not (is_ambiguous and finding.requirement == "gpus")

    def _waived(
        self, finding: Finding, waivers: Sequence[Waiver], node: str | None
    ) -> list[Finding]:
        names = finding.nodes or (node or "",)
        for index, waiver in enumerate(waivers):
            if not (covered := [name for name in names if _covers(waiver, name)]):
                continue
            self._used.add(waiver)
            if waiver.expires is not None and waiver.expires < datetime.date.today():
                lapsed = f"Its waiver expired on {waiver.expires}: {waiver.reason}"
                finding = _with_note(finding, lapsed)
                continue
            until = f" until {waiver.expires}" if waiver.expires else ""
            waived = _with_note(finding, f"Waived{until}: {waiver.reason}")
            waived = replace(waived, severity=Severity.INFO)
            if others := [name for name in names if name not in covered]:
                rest = self._waived(on_nodes(finding, others), waivers[index + 1 :], None)
                return [on_nodes(waived, covered), *rest]
            return [waived]
        return [finding]

    def unused_waivers(self, rules_left_out: Sequence[str]) -> Iterator[Finding]:
        """A waiver of a rule that did not run could match nothing."""
        silent = {*rules_left_out, *self.ignored_rules}
        for waiver in self.policy.waivers:
            if waiver in self._used or waiver.rule in silent or UNUSED_WAIVER.id in silent:
                continue
            named = [waiver.rule, waiver.requirement, waiver.culprit, *(waiver.nodes or ())]
            title = f"A waiver matches nothing: {', '.join(filter(None, named))}"
            problem = Problem(title, [f"Its reason: {waiver.reason}"], [waiver.rule])
            finding = new_finding(UNUSED_WAIVER, problem)
            yield replace(finding, severity=self.policy.severities.get(finding.rule, Severity.INFO))


def _covers(waiver: Waiver, node: str) -> bool:
    return waiver.nodes is None or any(is_named(node, pattern) for pattern in waiver.nodes)


def _with_note(finding: Finding, note: str) -> Finding:
    return replace(finding, evidence=(*finding.evidence, note))
