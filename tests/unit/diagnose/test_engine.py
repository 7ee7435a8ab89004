"""The engine and its registry: causes, consequences and order."""

import ast
import re

from tests.support.program import REPOSITORY
from tests.support.snapshots import HEALTHY
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.registry import all_rules, rule_ids
from tfdoctor.diagnose.rules import Problem, Rule, RuleSet
from tfdoctor.diagnose.subjects import PackageNamed, Variable
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.signatures.load import HARMLESS
from tfdoctor.model.findings import Severity

SOURCES = sorted((REPOSITORY / "tfdoctor").rglob("*.py"))


def always(name, severity, explains=(), **details):
    problem = Problem(name, [], **details)
    return Rule(name, severity, "", "check", lambda *_: [problem], explains=explains)


def test_every_id_is_declared_once_with_a_description():
    assert len(set(rule_ids())) == len(rule_ids())
    assert [rule.id for rule in all_rules() if not rule.description.strip()] == []
    assert {effect for rule in all_rules() for effect in rule.explains} <= set(rule_ids())


def test_every_rule_in_the_source_is_registered():
    declaration = re.compile(r'(?:@rule|\bdeclare)\(\s*"([\w.-]+)"')
    declared = {rule for path in SOURCES for rule in declaration.findall(path.read_text())}
    assert declared | {HARMLESS} == set(rule_ids())


def test_only_the_engine_constructs_findings():
    constructing = [
        path.name
        for path in SOURCES
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Finding"
    ]
    assert constructing == ["engine.py"]


def test_a_rule_may_judge_any_document():
    rules = RuleSet[int](__name__, "count")

    @rules.rule("count.odd", Severity.WARNING)
    def odd(number, matrix):
        if number % 2:
            yield Problem(f"{number} is odd", [])

    assert judge([odd], 2, shipped_matrix()).findings == ()
    (finding,) = judge([odd], 3, shipped_matrix()).findings
    assert (finding.rule, finding.title) == ("count.odd", "3 is odd")


def test_consequences_go_under_the_root_cause_and_lend_it_their_severity():
    rules = [
        always("a.note", Severity.INFO),
        always("a.last", Severity.ERROR),
        always("a.middle", Severity.WARNING, explains=["a.last"]),
        always("a.root", Severity.WARNING, explains=["a.middle"]),
        always("a.other", Severity.ERROR),
    ]
    findings = diagnose(HEALTHY, shipped_matrix(), rules).findings
    assert [
        (finding.rule, finding.severity.value, finding.consequences) for finding in findings
    ] == [
        ("a.root", "error", ("a.last", "a.middle")),
        ("a.other", "error", ()),
        ("a.note", "info", ()),
    ]
    assert [effect.rule for effect in findings[0].effects] == ["a.last", "a.middle"]


def test_no_rule_explains_itself_in_a_circle():
    rules = [always(rule.id, rule.severity, rule.explains) for rule in all_rules()]
    findings = diagnose(HEALTHY, shipped_matrix(), rules).findings
    assert sum(1 + len(finding.consequences) for finding in findings) == len(rules)


def test_one_failure_gets_one_explanation():
    package, variable = PackageNamed("x"), Variable("x")  # The same name, but two subjects.
    rules = [
        always("a.guess", Severity.ERROR, accounts_for=[package], tentative=True),
        always("a.certain", Severity.ERROR, accounts_for=[package]),
        always("a.first-guess", Severity.ERROR, accounts_for=[variable], tentative=True),
        always("a.second-guess", Severity.ERROR, accounts_for=[variable], tentative=True),
        always("a.package", Severity.ERROR, subject=package),
        always("a.variable", Severity.ERROR, subject=variable),
    ]
    findings = diagnose(HEALTHY, shipped_matrix(), rules).findings
    assert [(finding.rule, finding.consequences) for finding in findings] == [
        ("a.certain", ("a.package",)),
        ("a.first-guess", ("a.variable",)),
    ]
