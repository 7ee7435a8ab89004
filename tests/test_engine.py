"""Causes, order and unknowns, and how a remedy is spelled for each target."""

import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import REPOSITORY
from tests.support.snapshots import HEALTHY, WINDOWS, edit, report_on, with_card, with_package
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, Remedy, Run, SetVariables
from tfdoctor.diagnose.rules import MODULES, Problem, Rule, all_rules
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.environment import Project
from tfdoctor.model.facts import Record, Unknown
from tfdoctor.model.findings import Severity, Unchecked
from tfdoctor.model.packages import Package
from tfdoctor.report.check import check_screen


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


def test_an_unknown_that_no_rule_reads_is_still_listed():
    report = report_on(edit(HEALTHY, machine__memory__total_mib=Unknown("no /proc")))
    assert report.unknown == (Unchecked("memory", "no /proc"),)


def fact_paths(record, prefix=""):
    for name, annotation in type(record).__annotations__.items():
        if Unknown in getattr(annotation, "__args__", ()):
            yield prefix + name
        elif isinstance(value := getattr(record, name), Record):
            yield from fact_paths(value, f"{prefix}{name}__")


@given(st.sets(st.sampled_from(list(fact_paths(HEALTHY))), min_size=1), st.booleans())
def test_any_facts_may_be_unknown_without_a_crash_or_an_error(paths, has_card):
    snapshot = with_card(HEALTHY) if has_card else HEALTHY
    report = report_on(edit(snapshot, **dict.fromkeys(paths, Unknown("it was not readable"))))
    assert {finding.rule for finding in report.findings} <= {"gpu.unused"}
    assert "it was not readable" in " ".join(check_screen(report).plain_text().split())


PYTHON = HEALTHY.environment.python.executable
NO_PIP = with_package(HEALTHY, "pip", None)


@pytest.mark.parametrize(
    ("snapshot", "installer", "commands"),
    [
        (HEALTHY, "pip", [f"{PYTHON} -m pip install 'numpy<2' tensorflow==2.15.1"]),
        (
            edit(NO_PIP, environment__python__layout="uv", environment__python__tools=("uv",)),
            "uv",
            [f"uv pip install --python {PYTHON} 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__layout="conda", environment__python__tools=()),
            "conda",
            ["conda install --yes --prefix /opt/envs/tf222-tfp 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("uv", "/p")),
            "uv",
            ["uv add --project /p 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("poetry", None)),
            "Poetry",
            ["poetry add 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("pixi", "/p")),
            "uv-pixi",
            ["pixi add --manifest-path /p --pypi 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__externally_managed=True),
            "pip",
            [
                f"{PYTHON} -m venv tf-env",
                "tf-env/bin/python -m pip install 'numpy<2' tensorflow==2.15.1",
            ],
        ),
        (
            edit(
                HEALTHY, environment__os=WINDOWS, environment__python__executable=r"C:\a b\py.exe"
            ),
            "pip",
            [r'"C:\a b\py.exe" -m pip install "numpy<2" "tensorflow==2.15.1"'],
        ),
    ],
)
def test_an_install_uses_the_targets_own_installer(snapshot, installer, commands):
    keep = Package("tensorflow", "2.15.1+site", "", installer)
    assert list(Install("", Change(["numpy<2"], keep=[keep])).as_fix(snapshot).commands) == commands


def test_variables_use_the_targets_own_shell():
    remedy = SetVariables("", {"A": "x y", "B": None})
    assert remedy.as_fix(HEALTHY).commands == ("export A='x y'", "unset B")
    windows = edit(HEALTHY, environment__os=WINDOWS)
    assert remedy.as_fix(windows).commands == ('set "A=x y"', 'set "B="')


@given(st.lists(st.text(), min_size=1))
def test_any_text_stays_one_word_in_a_command(words):
    assert shlex.split(Run("", words).as_fix(HEALTHY).commands[0]) == words
