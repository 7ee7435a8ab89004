"""A document as one line for a health check, or as metrics for Prometheus's textfile collector."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tfdoctor.base.wording import count, shortened
from tfdoctor.model.cluster import ClusterReport
from tfdoctor.model.document import Document
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked, fails
from tfdoctor.model.measurements import BenchResult
from tfdoctor.model.site_modules import ModulesReport
from tfdoctor.report.screen import printable

_LONGEST_LINE = 200
_GATES = (Report, ClusterReport, ModulesReport)

Samples = Iterable[tuple[Mapping[str, str], float]]  # Each with its labels.


def as_a_line(document: Document, fail_on: str) -> str:
    """The first finding that fails the gate, or else the first warning."""
    findings: Sequence[Finding] = getattr(document, "findings", ())
    unknown: Sequence[Unchecked] = getattr(document, "unknown", ())
    alarms = [finding for finding in findings if finding.severity is not Severity.INFO]
    if not alarms:
        gaps = f"; {count(len(unknown), 'thing')} not checked" if unknown else ""
        return f"tfdoctor: no error, no warning{gaps}\n"
    first = next((finding for finding in alarms if fails([finding], fail_on)), alarms[0])
    more = f" (and {len(alarms) - 1} more)" if alarms[1:] else ""
    line = printable(" ".join(f"tfdoctor: {first.severity} {first.rule}: {first.title}".split()))
    return f"{shortened(line, _LONGEST_LINE - len(more))}{more}\n"


def as_metrics(document: Document, fail_on: str) -> str:
    """Titles are no labels: each new wording or figure in one would start a new series."""
    kind = {"kind": str(type(document).__struct_config__.tag)}
    lines = []
    for name, meaning, samples in _metrics(document, fail_on):
        by_labels = {_labels({**kind, **labels}): value for labels, value in samples}
        if by_labels:
            lines += [f"# HELP tfdoctor_{name} {meaning}", f"# TYPE tfdoctor_{name} gauge"]
            lines += [f"tfdoctor_{name}{{{own}}} {value:.12g}" for own, value in by_labels.items()]
    return "\n".join(lines) + "\n"


def _metrics(document: Document, fail_on: str) -> Iterator[tuple[str, str, Samples]]:
    findings: Sequence[Finding] = getattr(document, "findings", ())
    yield "last_run_timestamp_seconds", "When this was written.", [({}, int(time.time()))]
    if isinstance(document, _GATES):
        yield "passed", "1 if the gate passed.", [({}, not fails(findings, fail_on))]
    totals = Counter(finding.severity for finding in findings)
    by_severity = [({"severity": own.value}, totals[own]) for own in Severity]
    yield "findings", "Findings by severity.", by_severity
    kinds = Counter((finding.rule, finding.severity.value) for finding in findings)
    by_rule = [({"rule": rule, "severity": own}, total) for (rule, own), total in kinds.items()]
    yield "rule_findings", "Findings of each rule that has some.", by_rule
    unknown = len(getattr(document, "unknown", ()))
    yield "unchecked", "Things that could not be checked.", [({}, unknown)]
    if isinstance(document, ClusterReport):
        yield from _of_the_nodes(document, fail_on)
    if isinstance(document, ModulesReport):
        passed = [
            ({"module": own.name}, not fails(own.findings, fail_on)) for own in document.modules
        ]
        yield "module_passed", "1 if the module passed the gate.", passed
    if isinstance(document, BenchResult):
        rows = document.measurements
        speeds = [({"case": str(row.case), "unit": row.unit}, row.value) for row in rows]
        yield "speed", "The median speed of a case, in its unit.", speeds


def _of_the_nodes(report: ClusterReport, fail_on: str) -> Iterator[tuple[str, str, Samples]]:
    failing = {name for own in report.findings if fails([own], fail_on) for name in own.nodes}
    statuses = [({"node": node.name, "status": node.status}, 1) for node in report.nodes]
    yield "node_status", "1 for the status that the node has.", statuses
    judged = (node for node in report.nodes if node.status != "busy")
    passed = [({"node": node.name}, node.name not in failing) for node in judged]
    yield "node_passed", "1 if the node passed the gate. A busy node has no value.", passed
    speeds = [
        ({"node": node.name, "device": device}, gigaflops * 1e9)
        for node in report.nodes
        for device, gigaflops in (node.speeds or {}).items()
    ]
    yield "node_flops", "The node's speed in matrix products, in FLOP/s.", speeds


def _labels(labels: Mapping[str, str]) -> str:
    def escaped(value: str) -> str:
        return printable(value).replace("\\", "\\\\").replace('"', '\\"')

    return ",".join(f'{name}="{escaped(value)}"' for name, value in labels.items())
