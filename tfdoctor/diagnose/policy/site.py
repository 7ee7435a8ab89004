"""Applies a site's own rules, signatures and fixes."""

import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import without_colour
from tfdoctor.base.wording import capitalised, quote
from tfdoctor.diagnose.engine import Claim, Diagnosis, new_finding, run_rules
from tfdoctor.diagnose.policy.conditions import evidence_for, fault_in
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, Rule, RuleSet
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Finding, Severity
from tfdoctor.model.policy import Policy
from tfdoctor.model.site import LONGEST_PHRASE, SiteRule, SiteSignature
from tfdoctor.model.snapshot import Snapshot

RULES = RuleSet[None](__name__, "check")
_BAD_RULE = RULES.declare(
    "policy.bad-site-rule",
    Severity.ERROR,
    "A rule in the policy names no fact that a snapshot has, or tests it in a way that cannot "
    "hold.\n\nIt is an error so that no gate passes on a rule that could never fire.",
    Remedy("Mend it in the policy. `tfdoctor snapshot --format json` shows the facts."),
)
_OVERLAP_BYTES = 8 * LONGEST_PHRASE  # So that a phrase is found across two pieces of a log.


class SiteMatch(NamedTuple):
    line: int
    text: str


class SiteSearch:
    """Notes where each signature first stands in a log that passes through it."""

    def __init__(self, signatures: Sequence[SiteSignature]) -> None:
        self._signatures = signatures
        self.found: dict[SiteSignature, SiteMatch] = {}

    def through(self, pieces: Iterable[bytes]) -> Iterator[bytes]:
        rest, line = b"", 1
        for piece in pieces:
            if len(self.found) < len(self._signatures):
                text = rest + piece
                self._search(text, line)
                rest = text[-_OVERLAP_BYTES:]
                line += text.count(b"\n") - rest.count(b"\n")
            yield piece

    def _search(self, text: bytes, first_line: int) -> None:
        lowered = text.lower()
        for signature in (own for own in self._signatures if own not in self.found):
            places = (lowered.find(phrase.encode().lower()) for phrase in signature.phrases)
            if (place := min((own for own in places if own >= 0), default=None)) is not None:
                start = max(text.rfind(b"\n", 0, place), text.rfind(b"\r", 0, place)) + 1
                words = text[start : place + _OVERLAP_BYTES].splitlines()[0]
                shown = quote(scrub(without_colour(words.decode(errors="replace"))))
                self.found[signature] = SiteMatch(first_line + text.count(b"\n", 0, place), shown)


def finding_of(entry: SiteRule | SiteSignature, evidence: Iterable[str]) -> Finding:
    rule = Rule[None](entry.id, entry.severity, entry.text, "check")
    problem = Problem(entry.title, [*evidence, *filter(None, [entry.text])], [entry.id])
    return replace(new_finding(rule, problem), fix=entry.as_fix())


def judge_site(policy: Policy, snapshot: Snapshot, matrix: Matrix) -> Diagnosis:
    claims, unchecked = list(_claims_on_failures(policy.signatures, snapshot)), []
    for entry in policy.rules:
        faults = map(fault_in, entry.when) if entry.when else ["it has no condition in `when`"]
        if fault := next(filter(None, faults), None):
            title = f"The site's rule {entry.id} cannot be judged"
            problem = Problem(title, [f"{capitalised(fault)}."], [entry.id])
            claims.append(Claim(new_finding(_BAD_RULE, problem)))
            continue
        test = functools.partial(_problems, entry)
        rule = Rule(entry.id, entry.severity, entry.text, "check", test, checks=entry.id)
        diagnosis = run_rules([rule], snapshot, matrix)
        for finding in diagnosis.findings:
            is_its_own = finding.rule == entry.id  # Or it crashed.
            claims.append(Claim(finding_of(entry, finding.evidence) if is_its_own else finding))
        unchecked += diagnosis.unchecked
    return Diagnosis(claims, unchecked)


def _problems(entry: SiteRule, snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    evidence = []
    for condition in entry.when:
        if (found := evidence_for(condition, snapshot)) is None:
            return
        evidence.append(quote(found))
    yield Problem(entry.title, evidence)


def _claims_on_failures(signatures: Sequence[SiteSignature], snapshot: Snapshot) -> Iterator[Claim]:
    environment = snapshot.environment
    failures = [
        *environment.live.failures.values(),
        environment.program and environment.program.failure,
    ]
    search = SiteSearch(signatures)
    texts = (f"{failure.story}\n{failure.output}\n" for failure in failures if failure)
    list(search.through(text.encode(errors="replace") for text in texts))
    for signature, match in search.found.items():
        yield Claim(finding_of(signature, [match.text]))


def with_sites_fixes(findings: Iterable[Finding], policy: Policy) -> Iterator[Finding]:
    for finding in findings:
        fixes = (
            own.as_fix()
            for own in policy.fixes
            if own.rule == finding.rule and own.culprit in (None, *finding.culprits)
        )
        yield replace(finding, fix=next(fixes, finding.fix))
