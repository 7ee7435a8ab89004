"""What the rules about threads share."""

import sys
from collections.abc import Iterable

from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import known
from tfdoctor.model.threads import INTER_OP, INTRA_OP, OPENMP

POOLS = (INTRA_OP, INTER_OP, OPENMP)
OTHER_THREADS = 16


def largest_pool(allocation: Allocation) -> int:
    """The size at which all the pools still fit in the limit on processes."""
    limit = known(allocation.processes) or sys.maxsize
    return (limit // known(allocation.ranks_on_node) - OTHER_THREADS) // len(POOLS)


def set_threads(summary: str, names: Iterable[str], threads: int) -> SetVariables:
    return SetVariables(summary, dict.fromkeys(names, str(threads)))
