"""The nodes that a launcher can reach."""

import re
from typing import NamedTuple

from tfdoctor.base.errors import BadInput

_NAME = re.compile(r"\w[\w.-]*")


class ListedNode(NamedTuple):
    """With what Slurm says of it. Inside a job, its CPUs and GPUs are the job's."""

    name: str
    cpus: int = 0
    gpus: int = 0
    memory_mib: int = 0
    state: str = ""
    reason: str = ""  # The admin's, for a node that is down or drained.
    partition: str = ""
    most_minutes: int | None = None  # For a job in that partition.


def checked_names(names: list[str]) -> list[str]:
    """A name that starts with a dash would be taken for an option."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise BadInput(f"{name!r:.60} is not a node's name.")
    return names
