"""Searches for the smallest change after which the user's program runs.

It decides what to try. A `Resolver` and a `Laboratory`, which it is given, do the work.
"""

from tfdoctor.diagnose.rules import RuleSet

RULES = RuleSet[None](__name__, "fix")
