"""The rules of `check`, which judge a Snapshot."""

from tfdoctor.diagnose.rules import Problem, RuleSet, Trait, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity
from tfdoctor.model.snapshot import Snapshot

# What a module of rules imports from here.
__all__ = ["RULES", "Matrix", "Problem", "Severity", "Snapshot", "Trait", "rule", "usual_fix"]

# The order in which equally severe faults are best fixed. It also settles rival explanations.
_ORDER = (
    *("python.shadowing", "python.interpreters", "python.modules"),
    *("packages.installation", "packages.integrity", "packages.limits", "packages.keras"),
    *("distributed", "packages.companions", "packages.requirements"),
    *("cpu", "platforms", "windows", "allocation", "python.imports", "runtime"),
    *("gpu.access", "gpu.driver", "gpu.libraries", "gpu.cards", "gpu.vendors"),
    *("threads", "settings", "storage", "fabric", "program"),
)
RULES = RuleSet[Snapshot](__name__, "check", _ORDER)
rule = RULES.rule
