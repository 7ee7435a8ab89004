"""Chooses versions for a new environment. These rules say what stands in its way."""

from tfdoctor.diagnose.plan.choice import Choice
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity

# What a module of rules imports from here.
__all__ = ["RULES", "Choice", "Matrix", "Problem", "Remedy", "Severity", "rule", "usual_fix"]

RULES = RuleSet[Choice](__name__, "plan", ("obstacles", "notes"))
rule = RULES.rule
