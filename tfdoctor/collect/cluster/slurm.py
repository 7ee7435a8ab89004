"""Runs something on one node through srun."""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfdoctor.base.errors import BadInput
from tfdoctor.base.wording import quote
from tfdoctor.collect.cluster import slurm_state
from tfdoctor.collect.cluster.nodes import ListedNode
from tfdoctor.collect.cluster.srun_options import (
    FOR_CPUS,
    FOR_GPUS,
    FOR_MEMORY,
    for_a_job,
    for_a_step,
    gives,
    value_of,
)
from tfdoctor.collect.target.crashes import SRUN_LAUNCH_FAILED
from tfdoctor.model.cluster import Node

_JOB_MINUTES = 15
_PROBE_MIB = 4096  # A site's default for one CPU may not hold TensorFlow with CUDA.
_DOWN = re.compile(r"down|drain|fail|inval|unk|error|\*$")
_ASLEEP = re.compile(r"[~%!]$|^power(ed|ing)?_down")
_TAKEN = re.compile(r"alloc|reboot|future")
_RESERVED = re.compile(r"maint|reserved|\$$")
_BUSY = re.compile(
    r"nodes are busy|Immediate execution impossible|temporarily disabled"
    r"|Unable to allocate resources: (?:Requested.* busy|Required node not available|.*timed out)"
)
_REFUSED = re.compile(r"Unable to (?:allocate resources|create step for job \d+): (.*)")


@dataclass(frozen=True)
class Slurm:
    partition: str | None
    options: Sequence[str]  # The user's.

    @property
    def job(self) -> str | None:
        """The one that tfdoctor runs in."""
        return os.environ.get("SLURM_JOB_ID")

    @functools.cached_property
    def share(self) -> slurm_state.JobShare:
        assert self.job is not None
        return slurm_state.share_of(self.job)

    @property
    def reservation(self) -> str | None:
        return value_of(self.options, "--reservation") or os.environ.get("SLURM_RESERVATION")

    def nodes(self, named: str | None) -> list[ListedNode]:
        if self.job:
            nodes = self.share.nodes
        else:
            nodes = slurm_state.listed_nodes(
                self.partition or value_of(self.options, "--partition", "-p")
            )
        if named is not None:
            by_name = {node.name: node for node in nodes}
            wanted = dict.fromkeys(slurm_state.host_names(named))
            if strangers := [name for name in wanted if name not in by_name]:
                whole = "job" if self.job else "cluster or partition"
                raise BadInput(f"{strangers[0]} is not a node of this {whole}.")
            return [by_name[name] for name in wanted]
        if self.reservation and not self.job:
            reserved = slurm_state.reserved_nodes(self.reservation)
            return [node for node in nodes if node.name in reserved]
        return nodes

    def left_alone(self, node: ListedNode, may_wake: bool) -> Node | None:
        """The result for a node that is not to be tried."""
        listed = f"Slurm lists it as {node.state}"
        if _DOWN.search(node.state.replace("_down", "")):
            reason = f": {quote(node.reason)}" if node.reason else ""
            return Node(node.name, "down", listed + reason)
        if is_asleep(node) and not may_wake:
            return Node(node.name, "busy", "it is powered down, and --wake was not given")
        if _TAKEN.search(node.state) or (_RESERVED.search(node.state) and not self.reservation):
            return Node(node.name, "busy", listed)
        return None

    def on_node(self, node: ListedNode, wait_seconds: int, is_timed: bool) -> list[str]:
        one_task = ["--nodes=1", "--ntasks=1", f"--nodelist={node.name}", "--cpu-bind=none"]
        wants_gpus = node.gpus and not gives(self.options, FOR_GPUS)
        if self.job:
            # A step inherits the job's request, which fits a single node only if it was by node.
            gpus = [f"--gpus={node.gpus}"] if wants_gpus and not self.share.has_gpus_by_node else []
            return [*for_a_step("SLURM_WHOLE=1"), *one_task, *gpus, *self.options]
        job = [*for_a_job(node, _JOB_MINUTES), f"--immediate={wait_seconds}"]
        if wants_gpus:
            job.append(f"--gres=gpu:{node.gpus}")
        if is_timed:
            job.append("--exclusive")
        if is_timed and not gives(self.options, FOR_CPUS):  # Or the step would get one CPU.
            job.append(f"--cpus-per-task={slurm_state.cpus_for_jobs(node)}")
        if not gives(self.options, FOR_MEMORY) and node.memory_mib >= 2 * _PROBE_MIB:
            job.append(f"--mem={0 if is_timed else _PROBE_MIB}")  # 0 is all of it.
        return [*job, *one_task, *self.options]

    def not_started(self, name: str, said: str) -> Node | None:
        """None unless srun's output shows that the node was busy, or the task never started."""
        if _BUSY.search(said):
            reason = slurm_state.reason_for_waiting(said)
            if slurm_state.is_waiting_its_turn(reason):
                because = f" ({reason.partition(',')[0]})" if reason else ""
                return Node(name, "busy", f"it was not free in time{because}")
            return Node(name, "failed", f"Slurm held it back: {reason}", was_refused=True)
        if reason := refusal_in(said):
            return Node(name, "failed", f"Slurm says: {reason}", was_refused=True)
        if failed := SRUN_LAUNCH_FAILED.search(said):
            return Node(name, "failed", f"its slurmd did not start the task: {quote(failed[1])}")
        return None


def is_asleep(node: ListedNode) -> bool:
    return bool(_ASLEEP.search(node.state))


def refusal_in(said: str) -> str | None:
    """With the lines before it, in which a site's own filter gives its reason."""
    if not _REFUSED.search(said):
        return None
    errors = re.findall(r"^srun: error: (.*)", said, re.MULTILINE)
    return quote("; ".join(_REFUSED.sub(r"\1", error).rstrip(".") for error in errors))
