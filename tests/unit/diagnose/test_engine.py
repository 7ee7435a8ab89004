"""The engine and its registry: causes, consequences and order."""

import ast
import re

from tests.support.in_process import listed_rules
from tests.support.program import REPOSITORY
from tests.support.snapshots import HEALTHY
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.diagnose.policy.gate import rule_ids
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import MODULES, Problem, Rule, all_rules
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.signatures.log_signatures import log_signatures
from tfdoctor.model.findings import Severity

# The areas of findings that are not declared as rules, but named where they are made.
AREAS = "bench|compare|plan|fix|policy|hardware|cluster|scale|run|tune|log"
ADVICE = re.compile(rf"({AREAS})\.(?!json$|toml$|py$)[a-z][a-z\d-]*[a-z\d]")


def ids_in_the_source():
    for path in (REPOSITORY / "tfdoctor").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Constant) and ADVICE.fullmatch(str(node.value)):
                yield node.value


def test_every_id_is_described_once_and_none_is_left_over():
    used = {*ids_in_the_source(), *rule_ids(), *(signature.rule for signature in log_signatures())}
    prefixes = {"cluster.node"}
    assert sorted(listed_rules()) == sorted(used - prefixes)


def always(name, severity, explains=()):
    return Rule(name, severity, "", explains, lambda *_: [Problem(name, [], [], Remedy(""))])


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


def test_no_rule_explains_itself_in_a_circle():
    rules = [always(rule.id, rule.severity, rule.explains) for rule in all_rules()]
    findings = diagnose(HEALTHY, shipped_matrix(), rules).findings
    assert sum(1 + len(finding.consequences) for finding in findings) == len(rules)


def test_one_failure_gets_one_explanation():
    def cause(name, **details):
        problem = Problem(name, [], [], Remedy(""), **details)
        return Rule(name, Severity.ERROR, "", (), lambda *_: [problem])

    rules = [
        cause("a.guess", accounts_for=["x"], tentative=True),
        cause("a.certain", accounts_for=["x"]),
        cause("a.first-guess", accounts_for=["y"], tentative=True),
        cause("a.second-guess", accounts_for=["y"], tentative=True),
        cause("a.x", subject="x"),
        cause("a.y", subject="y"),
    ]
    findings = diagnose(HEALTHY, shipped_matrix(), rules).findings
    assert [(finding.rule, finding.consequences) for finding in findings] == [
        ("a.certain", ("a.x",)),
        ("a.first-guess", ("a.y",)),
    ]


def test_every_module_with_rules_is_listed():
    files = (REPOSITORY / "tfdoctor" / "diagnose" / "check").rglob("*.py")
    listed = {name.rpartition(".")[2] for name in MODULES}
    assert {file.stem for file in files if "\n@rule(" in file.read_text()} == listed
