"""The advice of `bench`: rules that judge its timings."""

from tfdoctor.diagnose.rules import RuleSet
from tfdoctor.model.measurements import BenchResult

RULES = RuleSet[BenchResult](
    __name__, "bench", ("conditions", "device_and_mode", "settings", "shapes")
)
rule = RULES.rule
