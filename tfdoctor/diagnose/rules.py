"""How a rule is declared and found."""

import functools
import importlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity
from tfdoctor.model.snapshot import Snapshot

# Among equally severe findings, those of an earlier module are to be fixed first.
MODULES = (
    "python.shadowing",
    "python.interpreters",
    "packages.installation",
    "packages.integrity",
    "packages.limits",
    "packages.keras",
    "distributed",
    "packages.companions",
    "packages.requirements",
    "cpu",
    "platforms",
    "windows",
    "allocation",
    "python.imports",
    "runtime",
    "gpu.access",
    "gpu.driver",
    "gpu.libraries",
    "gpu.cards",
    "gpu.vendors",
    "threads",
    "settings",
)


@dataclass(frozen=True)
class Problem:
    title: str
    evidence: Sequence[str]
    culprits: Sequence[str]
    fix: Remedy
    severity: Severity | None = None  # Only where it is not the rule's own.
    subject: str | None = None  # What is wrong, for another problem to account for.
    accounts_for: Sequence[str] = ()  # Problems with these subjects are shown under this one.
    tentative: bool = False  # Dropped where surer or earlier problems account for the same.


Test = Callable[[Snapshot, Matrix], Iterator[Problem]]


@dataclass(frozen=True)
class Rule:
    id: str
    severity: Severity
    checks: str
    explains: Sequence[str]
    test: Test


_declared: list[Rule] = []


def rule(
    rule_id: str, severity: Severity, *, checks: str, explains: Sequence[str] = ()
) -> Callable[[Test], Test]:
    """Declare a rule. Its docstring is its entry in the reference.

    `checks` is listed as not checked when the rule reads an unknown fact. The problems of the
    rules in `explains` are shown under this one's, not beside them.
    """

    def declare(test: Test) -> Test:
        _declared.append(Rule(rule_id, severity, checks, explains, test))
        return test

    return declare


@functools.cache
def all_rules() -> tuple[Rule, ...]:
    modules = [importlib.import_module(f"{__package__}.check.{name}").__name__ for name in MODULES]
    ids = [declared.id for declared in _declared]
    for declared in _declared:
        if ids.count(declared.id) > 1 or not set(declared.explains) <= set(ids):
            raise ValueError(f"{declared.id} is declared twice, or explains an unknown rule")
    return tuple(sorted(_declared, key=lambda declared: modules.index(declared.test.__module__)))
