"""Runs something on a cluster's nodes through mpirun."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.base.wording import quote
from tfdoctor.collect.cluster.nodes import ListedNode, checked_names


@dataclass(frozen=True)
class Mpirun:
    hostfile: Path | None
    options: Sequence[str]

    def nodes(self, named: str | None) -> list[ListedNode]:
        file = self.hostfile or os.environ.get("PBS_NODEFILE")
        if named is not None:
            names = named.replace(",", " ").split()
        elif file:
            names = _hosts_in(Path(file))
        else:
            names = os.environ.get("LSB_MCPU_HOSTS", "").split()[::2]
        if not names:
            raise BadInput("mpirun cannot list nodes. Name them with --nodes or --hostfile.")
        return list(map(ListedNode, dict.fromkeys(checked_names(names))))

    def on_node(self, node: ListedNode) -> list[str]:
        return ["mpirun", "-np", "1", "--host", node.name, "--bind-to", "none", *self.options]

    def ranks(self, count: int) -> list[str]:
        hosts = ["--hostfile", str(self.hostfile)] if self.hostfile else []
        return ["mpirun", "-np", str(count), *hosts, "--bind-to", "none", *self.options]


def _hosts_in(file: Path) -> list[str]:
    """As Open MPI, MPICH, PBS and SGE write them, with one host on a line."""
    names = []
    for number, line in enumerate(read_text(file, 16).splitlines(), start=1):
        host, *rest = re.sub(r"\s*=\s*", "=", line.partition("#")[0]).split() or [""]
        is_from_sge = bool(rest) and rest[0].isdigit()  # Its slots, its queue and its binding.
        if "," in host or not (is_from_sge or all("=" in word for word in rest)):
            raise BadInput(
                f"{file}, line {number}: {quote(line)!r} names more than one host, or has a word "
                "that is no setting such as slots=2. Write one host on a line."
            )
        names.append(host.partition(":")[0])
    return list(filter(None, names))
