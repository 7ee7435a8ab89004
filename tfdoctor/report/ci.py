"""A document's findings as JUnit XML, GitHub annotations or Markdown."""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from tfdoctor.base.anonymity import without_names
from tfdoctor.model.document import Document
from tfdoctor.model.findings import Finding, Severity, Unchecked, fails
from tfdoctor.report.findings import place_and_share
from tfdoctor.report.screen import Screen, printable

_ANNOTATIONS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "notice"}
# What Markdown or a bug tracker would act on.
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#@!$]|^[-+]|(?<=\d)[.)](?= |$)")


def render(form: str, document: Document, screen: Screen, fail_on: str) -> str:
    findings: Sequence[Finding] = getattr(document, "findings", ())
    name = f"tfdoctor {type(document).__struct_config__.tag}"
    if form == "junit":
        return _junit(name, findings, getattr(document, "unknown", ()), screen, fail_on)
    if form == "github":
        return _github(findings, screen)
    report = getattr(document, "before", document)  # That of a repair.
    snapshot = getattr(report, "snapshot", report)
    return _markdown(name, findings, screen, getattr(snapshot, "via", None))


def _details(finding: Finding) -> list[str]:
    follows = [f"Follows from it: {consequence}" for consequence in finding.consequences]
    where = filter(None, [place_and_share(finding)])
    return [*where, *finding.evidence, *follows, f"Fix: {finding.fix.summary}"]


def _body(finding: Finding) -> str:
    return "\n".join(map(printable, (*_details(finding), *finding.fix.code, *finding.fix.commands)))


def _junit(
    name: str,
    findings: Sequence[Finding],
    unknown: Sequence[Unchecked],
    screen: Screen,
    fail_on: str,
) -> str:
    suite = ElementTree.Element("testsuite", name=name)

    def case(group: str, title: str) -> ElementTree.Element:
        return ElementTree.SubElement(
            suite, "testcase", classname=printable(group), name=printable(title)
        )

    ElementTree.SubElement(case("tfdoctor", "ran"), "system-out").text = screen.without_findings()
    for finding in findings:
        test = case(finding.rule, finding.title)
        if fails([finding], fail_on):
            attributes = {"type": finding.severity.value, "message": printable(finding.title)}
            result = ElementTree.SubElement(test, "failure", attributes)
        else:
            result = ElementTree.SubElement(test, "system-out")
        result.text = _body(finding)
    for entry in unknown:
        ElementTree.SubElement(case("unknown", entry.what), "skipped", message=printable(entry.why))
    suite.set("tests", str(len(suite)))
    for key, tag in {"failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(key, str(len(suite.findall(f"*/{tag}"))))
    suites = ElementTree.Element("testsuites", suite.attrib)
    suites.append(suite)
    ElementTree.indent(suites)
    text = ElementTree.tostring(suites, encoding="us-ascii").decode()
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _github(findings: Sequence[Finding], screen: Screen) -> str:
    def escaped(text: str, also: str = "") -> str:
        return re.sub(f"[%\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)

    # The runner takes a line that starts with "::", or holds "##[", for a command.
    lines = [
        f"| {line}".rstrip().replace("##[", "# #[")
        for line in screen.without_findings().splitlines()
    ]
    for finding in findings:
        message = escaped(f"{printable(finding.title)}\n{_body(finding)}")
        title = escaped(printable(finding.rule), ":,")
        file, _, line = (finding.location or "").rpartition(":")
        place = f",file={escaped(printable(file), ':,')},line={line}" if line.isdecimal() else ""
        lines.append(f"::{_ANNOTATIONS[finding.severity]} title={title}{place}::{message}")
    return "\n".join(lines) + "\n"


def _markdown(name: str, findings: Sequence[Finding], screen: Screen, via: str | None) -> str:
    def text(words: str) -> str:
        return _MARKUP.sub(r"\\\g<0>", without_names(printable(words), via).strip())

    def fenced(lines: Sequence[str]) -> Iterator[str]:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", "".join(lines))), default=0))
        yield from ("", fence, *(without_names(printable(line), via) for line in lines), fence)

    blocks = [f"## {name}", *fenced(screen.without_findings().splitlines())]
    for finding in findings:
        blocks += ["", f"### {finding.severity.value.capitalize()}: {text(finding.title)}", ""]
        blocks += [f"- {text(line)}" for line in (*_details(finding), f"Rule: {finding.rule}")]
        if lines := (*finding.fix.code, *finding.fix.commands):
            blocks += fenced(lines)
    return "\n".join(blocks) + "\n"
