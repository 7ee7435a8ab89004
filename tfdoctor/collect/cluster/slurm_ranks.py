"""Places the ranks of a training run on Slurm's nodes: each with a GPU and its share of CPUs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tfdoctor.base.errors import BadInput
from tfdoctor.base.wording import count
from tfdoctor.collect.cluster import slurm_state
from tfdoctor.collect.cluster.nodes import ListedNode
from tfdoctor.collect.cluster.slurm import Slurm
from tfdoctor.collect.cluster.srun_options import (
    FOR_CPUS,
    FOR_GPUS,
    FOR_NODES,
    for_a_job,
    for_a_step,
    gives,
    value_of,
)
from tfdoctor.collect.probes.text import number


@dataclass(frozen=True)
class SlurmRanks:
    slurm: Slurm
    nodes: Sequence[ListedNode]
    most_ranks: int  # In any run. A rank gets the same CPUs in each, or they would not compare.
    minutes: int  # For one run.

    def __post_init__(self) -> None:
        if not self.nodes:
            raise BadInput("Slurm lists no such nodes.")
        gpus = sum(node.gpus for node in self.nodes)
        if 0 < gpus < self.most_ranks:
            whole = "job" if self.slurm.job else "partition"
            raise BadInput(
                f"{count(self.most_ranks, 'worker')} need a GPU each, and this {whole} has {gpus}."
            )

    def ranks(self, ranks: int) -> list[str]:
        options = self.slurm.options
        nodes = math.ceil(ranks / self._most_on_a_node)
        on_a_node = math.ceil(ranks / nodes)
        placement = [f"--ntasks={ranks}"]
        if self._is_uneven:
            nodes = self._fewest_nodes(ranks)
            placement += [f"--nodes={nodes}", "--gpus-per-task=1", "--gpu-bind=none"]
        elif not gives(options, FOR_NODES):
            placement += [f"--nodes={nodes}", f"--ntasks-per-node={on_a_node}"]
            if self._gpus_on_a_node:
                placement.append(f"--gres={self._gres(on_a_node)}")
                options = _without(options, FOR_GPUS)
        if not gives(options, FOR_CPUS):
            placement += [f"--cpus-per-task={self._cpus}"] if self._cpus else ["--overcommit"]
        if self.slurm.job:
            return [*for_a_step(), *placement, *options]
        return [*for_a_job(self._usual_node, self.minutes), *placement, *options]

    @property
    def _usual_node(self) -> ListedNode:
        """Of the commonest kind."""
        with_gpus = [node for node in self.nodes if node.gpus] or self.nodes
        kinds = Counter(node._replace(name="", state="", reason="") for node in with_gpus)
        return kinds.most_common(1)[0][0]

    @property
    def _is_uneven(self) -> bool:
        """A job that asked for a total may have another number of GPUs on each node."""
        is_different = len({node.gpus for node in self.nodes}) > 1
        return bool(self.slurm.job) and is_different and not gives(self.slurm.options, FOR_GPUS)

    def _fewest_nodes(self, ranks: int) -> int:
        largest = sorted((node.gpus for node in self.nodes), reverse=True)
        return next(own for own in range(1, len(largest) + 1) if sum(largest[:own]) >= ranks)

    @property
    def _gpus_on_a_node(self) -> int:
        options = self.slurm.options
        by_node = (value_of(options, "--gpus-per-node") or "").rpartition(":")[2]
        asked = slurm_state.gpus_in(value_of(options, "--gres") or "") or number(by_node)
        # Where there are none, Slurm is to say so.
        return asked or self._usual_node.gpus or int(gives(options, FOR_GPUS[1:]))

    @property
    def _most_on_a_node(self) -> int:
        given = number(value_of(self.slurm.options, "--ntasks-per-node"))
        return given or self._gpus_on_a_node or math.ceil(self.most_ranks / len(self.nodes))

    @property
    def _cpus(self) -> int:
        """For one rank. 0 if there is less than one."""
        if self._is_uneven:
            return min(node.cpus // node.gpus for node in self.nodes if node.gpus)
        node = self._usual_node
        cpus = min(own.cpus for own in self.nodes) if self.slurm.job else node.cpus
        return cpus // max(node.gpus, self._most_on_a_node)

    def _gres(self, gpus: int) -> str:
        """With the model of GPU that the user named, and their other resources."""
        listed = (value_of(self.slurm.options, "--gres") or "").split(",")
        others = [entry for entry in listed if entry and not slurm_state.gpus_in(entry)]
        asked = [*listed, f"gpu:{value_of(self.slurm.options, *FOR_GPUS[1:]) or ''}"]
        models = (re.match(r"gpu:(\d*[^:\d][^:]*)", entry) for entry in asked)
        model = next((f"{found[1]}:" for found in models if found), "")
        return ",".join([f"gpu:{model}{gpus}", *others])


def ranks_under(slurm: Slurm, most_ranks: int, minutes: int) -> SlurmRanks:
    is_placed = slurm.job or slurm.reservation or gives(slurm.options, ("--partition", "-p"))
    if not (is_placed or slurm.partition):
        slurm = Slurm(slurm_state.default_partition(), slurm.options)
    return SlurmRanks(slurm, slurm.nodes(None), most_ranks, minutes)


def _without(words: Sequence[str], names: Sequence[str]) -> list[str]:
    values = {place + 1 for place, word in enumerate(words) if word in names}
    return [
        word for place, word in enumerate(words) if place not in values and not gives([word], names)
    ]
