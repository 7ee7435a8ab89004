"""The options that the user gives for srun, and those that a job's variables would add."""

import os
import re
from collections.abc import Sequence

from tfdoctor.collect.cluster.nodes import ListedNode

FOR_GPUS = ("--gres", "--gpus", "-G", "--gpus-per-node", "--gpus-per-task", "--gpus-per-socket")
FOR_CPUS = ("--cpus-per-task", "-c", "--cpus-per-gpu")
FOR_MEMORY = ("--mem", "--mem-per-cpu", "--mem-per-gpu")
FOR_NODES = ("--nodes", "-N", "--ntasks-per-node", "--ntasks-per-gpu")

# srun reads these as options, so a step would ask again for what the whole job has.
_OF_THE_WHOLE_JOB = re.compile(
    r"SLURM_(GPUS(_PER_\w+)?|GPU_BIND|GRES|TRES_\w+|NTASKS_PER_\w+|CPUS_PER_(TASK|GPU))"
    r"|SRUN_CPUS_PER_TASK|SLURM_(EXACT|EXCLUSIVE|DISTRIBUTION)"
)
# These would take a task's input or output away from tfdoctor, or put a terminal in between.
_OF_THE_STREAMS = re.compile(r"SLURM_(STD(IN|OUT|ERR)MODE|UNBUFFEREDIO|LABELIO)")


def value_of(words: Sequence[str], *names: str) -> str | None:
    """Of the last of these options among the words, however it is spelled."""
    value = None
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, has_value, attached = word.partition("=")
        if option in names:
            value = attached if has_value else following
        elif word[:2] in names:
            value = word[2:]
    return value


def gives(words: Sequence[str], names: Sequence[str]) -> bool:
    return value_of(words, *names) is not None


def for_a_step(*settings: str) -> list[str]:
    """The start of a command inside a job. An old Slurm ignores settings that it does not know."""
    unset = _unsetting(_OF_THE_WHOLE_JOB) + _unsetting(_OF_THE_STREAMS)
    return ["env", *unset, "SLURM_OVERLAP=1", *settings, "srun"]


def for_a_job(node: ListedNode, minutes: int) -> list[str]:
    """The start of a command outside one: in the node's partition, for as long as that allows."""
    unset = _unsetting(_OF_THE_STREAMS)
    srun = ["env", *unset, "srun"] if unset else ["srun"]
    allowed = min(minutes, node.most_minutes or minutes)
    return [*srun, "--job-name=tfdoctor", f"--partition={node.partition}", f"--time={allowed}"]


def _unsetting(names: re.Pattern[str]) -> list[str]:
    return [word for name in sorted(filter(names.fullmatch, os.environ)) for word in ("-u", name)]
