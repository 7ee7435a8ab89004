"""Any text stays text, on the screen and in each form for CI."""

from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from tests.support.judging import report_on
from tests.support.snapshots import HEALTHY, edit
from tfdoctor.model.findings import Finding, Fix, Severity, Unchecked
from tfdoctor.report import ci
from tfdoctor.report.check import check_screen

NASTY = ["<b>", "&amp;", "]]>", "```", "\n::error::", "##[error]", "\x1b[2J", "\0", "%0A", "\r"]
NASTY += ["[a](b)", "![a](b)", "*a*", "# ", "1. ", "12) ", "---", "    ", "é", " ", "a"]
texts = st.lists(st.sampled_from(NASTY), min_size=1, max_size=6).map("".join).filter(str.strip)


def rendered(form, text):
    finding = Finding("a.b", Severity.ERROR, f"x{text}", (text,), (), (text,), Fix(text, (text,)))
    snapshot = edit(HEALTHY, machine__cpu__model=text)
    report = edit(report_on(snapshot), findings=(finding,), unknown=(Unchecked(text, text),))
    return ci.render(form, report, check_screen(report), "error")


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


def screen(snapshot):
    return check_screen(report_on(snapshot)).plain_text()


@given(st.text())
def test_the_targets_text_cannot_drive_the_terminal(text):
    shown = screen(edit(HEALTHY, machine__cpu__model=text, environment__python__executable=text))
    assert not any(
        ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown.replace("\n", "")
    )
