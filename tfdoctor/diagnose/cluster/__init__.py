"""Merges the reports of many nodes. These rules judge the nodes against each other."""

from tfdoctor.diagnose.cluster.fleet import Fleet
from tfdoctor.diagnose.rules import RuleSet

RULES = RuleSet[Fleet](__name__, "cluster")
rule = RULES.rule
