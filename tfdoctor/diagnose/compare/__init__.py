"""Sets saved runs side by side. These rules judge a pair of bench results."""

from tfdoctor.diagnose.compare.pair import RunPair
from tfdoctor.diagnose.rules import RuleSet

RULES = RuleSet[RunPair](__name__, "compare", ("gate", "causes"))
rule = RULES.rule
