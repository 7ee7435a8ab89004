"""JUnit, GitHub's annotations and Markdown, each read by someone else's parser."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from tests.support.in_process import invoke
from tests.support.judging import report_on
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, edit
from tfdoctor.model.findings import Finding, Fix, Severity, Unchecked
from tfdoctor.report import ci
from tfdoctor.report.check import check_screen

BROKEN = FIXTURES / "tf2.10-numpy2.json"
NASTY = ["<b>", "&amp;", "]]>", "```", "\n::error::", "##[error]", "\x1b[2J", "\0", "%0A", "\r"]
NASTY += ["[a](b)", "![a](b)", "*a*", "# ", "1. ", "12) ", "---", "    ", "é", " ", "a"]
texts = st.lists(st.sampled_from(NASTY), min_size=1, max_size=6).map("".join).filter(str.strip)


def rendered(form, text):
    finding = Finding("a.b", Severity.ERROR, f"x{text}", (text,), (), (text,), Fix(text, (text,)))
    snapshot = edit(HEALTHY, machine__cpu__model=text)
    report = edit(report_on(snapshot), findings=(finding,), unknown=(Unchecked(text, text),))
    return ci.render(form, report, check_screen(report), "error")


@pytest.mark.parametrize(("fail_on", "failures"), [("error", 1), ("never", 0)])
def test_junit_fails_exactly_when_the_gate_does(fail_on, failures):
    outcome = invoke("check", "--snapshot", BROKEN, "--output", "r.xml", "--fail-on", fail_on)
    (suite,) = JUnitXml.fromfile("r.xml")
    assert outcome.code == suite.failures == failures
    assert [case.classname for case in suite] == ["tfdoctor", "packages.numpy-abi", "unknown"]


@given(texts)
def test_any_text_stays_text_in_junit(text):
    (suite,) = JUnitXml.fromstring(rendered("junit", text).encode())
    assert (suite.tests, suite.failures, suite.skipped) == (3, 1, 1)


@given(texts)
def test_any_text_gives_one_annotation(text):
    lines = rendered("github", text).splitlines()
    (command,) = [line for line in lines if line.lstrip().startswith("::")]
    assert command.startswith("::error title=a.b::")
    assert not any("##[" in line for line in lines if line != command)


@given(texts)
def test_any_text_stays_text_in_markdown(text):
    def shape(words):
        blocks = MarkdownIt().parse(rendered("markdown", words))
        return [
            (block.type, {child.type for child in block.children or ()} - {"text"})
            for block in blocks
        ]

    assert shape(text) == shape("plain")


def test_markdown_hides_users_and_hosts():
    python = "/home/ada/envs/x/bin/python"
    snapshot = edit(HEALTHY, environment__python__executable=python, via="ssh grace@big.example")
    outcome = invoke("check", "--snapshot", save("s.json", snapshot), "--format", "markdown")
    assert "~/envs/x/bin/python" in outcome.stdout
    assert not any(name in outcome.stdout for name in ("ada", "grace", "big.example"))
