"""What `check --module` found in each of a site's modules."""

from tfdoctor.model.document import Document
from tfdoctor.model.facts import Record
from tfdoctor.model.findings import Finding, Report, Unchecked


class ModuleResult(Record, frozen=True):
    name: str
    findings: tuple[Finding, ...]
    report: Report | None = None  # None if it did not load, or gave no Python.


class ModulesReport(Document, frozen=True, kw_only=True, tag="modules"):
    findings: tuple[Finding, ...]  # Each once, with the names of its modules in its title.
    unknown: tuple[Unchecked, ...]
    modules: tuple[ModuleResult, ...]
