"""The signatures as data: each has its own log, and names only what exists."""

import json
import re
import shlex

import pytest
from packaging.requirements import Requirement

from tests.support.logs import LOG_CASES, LOGS, explanation_of, log_alarms
from tfdoctor.diagnose.log.lookups import LOOKUPS
from tfdoctor.diagnose.log.scanning import scan
from tfdoctor.diagnose.log.weighing import weigh
from tfdoctor.diagnose.registry import find_rule, rule_ids
from tfdoctor.diagnose.rules import NOTHING
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.signatures.load import all_signatures, log_signatures, signatures_of
from tfdoctor.knowledge.signatures.matching import find_in
from tfdoctor.knowledge.signatures.schema import pattern_of
from tfdoctor.report.explain import explanation_screen

SIGNATURES = {signature.name: signature for signature in log_signatures()}


@pytest.mark.parametrize("case", sorted({*SIGNATURES, *LOGS}))
def test_every_signature_words_the_finding_for_its_own_logs(case):
    if case not in LOGS:
        advice = f"Add a line `== {case}` to {LOG_CASES}, and a short log under it."
        pytest.fail(f"The signature {case} has no test. {advice}", pytrace=False)
    log, signature = LOGS[case], SIGNATURES[case.partition("/")[0]]
    (cause,) = weigh(scan([log.encode()]), shipped_matrix())
    assert cause.signature is signature
    explanation = explanation_of(case)
    (finding,) = (own for own in explanation.findings if own.rule != "log.pasted")
    assert explanation.unknown == ()
    assert finding.culprits
    assert len(finding.evidence) > 1
    assert not re.search(r"\{\w+\}", repr((finding.title, finding.fix, finding.culprits)))
    assert finding.fix.commands or finding.fix.code or finding.severity == "info"
    assert all(map(shlex.split, finding.fix.commands))
    assert all(map(Requirement, cause.install))
    assert signature.ambiguous <= ("tfdoctor check" in finding.fix.commands)
    assert len(explanation_screen(explanation).plain_text().splitlines()) <= 24


def test_signatures_name_only_what_exists():
    messages = all_signatures()
    names = [signature.name for signature in messages]
    checked = set(rule_ids("check"))
    reported = {
        part
        for signature in log_signatures()
        for part in (signature.rule, signature.rule.split(".")[0])
    }
    assert len(set(names)) == len(names)
    assert all(map(pattern_of, messages))
    assert {signature.lookup for signature in log_signatures()} == {*LOOKUPS, None}
    for signature in log_signatures():
        assert {*signature.when, *signature.unless} <= set(names), signature.name
        assert set(signature.follows) <= reported, signature.name
        assert set(signature.confirmed_by) <= checked, signature.name


def test_all_the_harmless_messages_together_raise_no_alarm_and_hide_no_cause():
    harmless = "".join(LOGS[signature.name] for signature in log_signatures() if signature.harmless)
    assert log_alarms(harmless) == []
    assert log_alarms(harmless + LOGS["slurm-oom"] + harmless) == ["allocation.out-of-memory"]


def test_every_signature_belongs_to_a_rule():
    assert {signature.rule for signature in all_signatures()} - {"clues"} <= set(rule_ids())


@pytest.mark.parametrize("name", SIGNATURES)
def test_a_signature_has_a_fix_and_does_not_repeat_its_rules(name):
    signature = SIGNATURES[name]
    usual = find_rule(signature.rule).fix
    assert signature.fix != usual.summary, "Leave `fix` out, and the rule's own is used."
    is_a_readers = not signature.phrases  # That reader may work the fix out.
    has_fix = signature.fix or signature.lookup or usual is not NOTHING or is_a_readers
    assert has_fix or signature.harmless, f"Give it a `fix`, or {signature.rule} a usual one."


def test_signatures_on_public_reports(shared):
    reports = json.loads((shared / "reports" / "reports.json").read_text())
    reports = reports["reports"] if isinstance(reports, dict) else reports
    rules = {
        "numpy-too-new": "packages.numpy-abi",
        "protobuf-mismatch": "packages.protobuf-mismatch",
        "glibc-or-libstdcxx-too-old": "platform.old-library",
    }
    # Those that the rules of `check` hold against a failed import.
    by_text = {
        rule: [sign for sign in signatures_of(rule) if sign.versions or sign.name == "old-library"]
        for rule in rules.values()
    }
    for report in reports:
        found = {rule for rule in rules.values() if find_in(report["log"], by_text[rule])}
        expected = {rules[report["family"]]} if report["family"] in rules else set()
        assert found == expected, report["id"]


def test_no_phrase_is_so_short_that_nearly_every_line_has_it():
    """Only its letters are looked for."""
    phrases = [phrase for signature in all_signatures() for phrase in signature.phrases]
    assert [phrase for phrase in phrases if sum(map(str.isalpha, phrase)) < 3] == []
