"""Chooses versions for a new environment. These rules say what stands in its way."""

from tfdoctor.diagnose.plan.choice import Choice
from tfdoctor.diagnose.rules import RuleSet

RULES = RuleSet[Choice](__name__, "plan", ("obstacles", "notes"))
rule = RULES.rule
