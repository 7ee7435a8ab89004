"""What the rules about threads share."""

import re
import sys
from collections.abc import Iterable

from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import known
from tfdoctor.model.snapshot import Snapshot

POOLS = ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS")
OTHER_THREADS = 16


def largest_pool(allocation: Allocation) -> int:
    """The size at which all the pools still fit in the limit on processes."""
    limit = known(allocation.processes) or sys.maxsize
    return (limit // known(allocation.ranks_on_node) - OTHER_THREADS) // len(POOLS)


def thread_count(value: str) -> int:
    """0 for junk, which the libraries ignore. OpenMP also takes a list, outermost level first."""
    number = re.fullmatch(r"\s*\+?([0-9]{1,9})\s*(?:,.*)?", value)
    return int(number[1]) if number else 0


def default_threads(snapshot: Snapshot) -> int:
    """TensorFlow counts its affinity and no quota; on Windows, one processor group."""
    groups = snapshot.machine.cpu.processor_groups
    return groups[0] if groups else known(snapshot.allocation.affinity)


def set_threads(summary: str, names: Iterable[str], threads: int) -> SetVariables:
    return SetVariables(summary, dict.fromkeys(names, str(threads)))
