"""The rules of `watch`, which say where a traced run loses time."""

from collections.abc import Sequence
from typing import NamedTuple

from tfdoctor.diagnose.rules import RuleSet
from tfdoctor.model.trace import Spot, Trace


class WatchedRun(NamedTuple):
    trace: Trace
    # The time after start-up that no earlier rule accounts for: each second has one cause.
    spots: Sequence[Spot]


RULES = RuleSet[WatchedRun](__name__, "watch", ("code", "machine", "memory"))
rule = RULES.rule
