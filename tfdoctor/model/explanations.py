"""What `explain` and `rules` answer."""

from tfdoctor.model.document import Document
from tfdoctor.model.facts import Record
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.snapshot import Snapshot


class Explanation(Document, frozen=True, kw_only=True, tag="explanation"):
    log: str
    findings: tuple[Finding, ...]
    unknown: tuple[Unchecked, ...]
    snapshot: Snapshot | None = None  # The environment that it was held against.


class RuleDescription(Record, frozen=True):
    id: str
    severity: Severity  # The usual one.
    commands: tuple[str, ...]  # Those that report it.
    description: str  # Its first paragraph stands alone.


class RuleList(Document, frozen=True, kw_only=True, tag="rules"):
    rules: tuple[RuleDescription, ...]
