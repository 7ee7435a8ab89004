"""Commands that hand the program to something else, out of the doctor's sight or reach."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import PurePath

from tfdoctor.base.errors import BadInput
from tfdoctor.base.shell import Shell

_SUBMITTERS = ("sbatch", "qsub", "bsub", "condor_submit")
_ELSEWHERE = ("srun", "salloc", "ssh", "docker", "podman", "apptainer", "singularity", "ch-run")
# `run` of each puts an environment of its own choosing in front, and may change it first.
_PROJECT_TOOLS = ("uv", "poetry", "pixi", "pipenv", "pdm", "hatch", "conda", "mamba", "micromamba")
_WRAPPERS = re.compile(r"env|time|nice|nohup|\w+=.*")


def refuse_a_submitter(command: Sequence[str], own: str) -> None:
    """`own` is the doctor's command, such as "check"."""
    program, *_ = _without_wrappers(command)
    if program in _SUBMITTERS:
        raise BadInput(
            f"{program} only puts the job in a queue, so its exit status says nothing of the "
            f"program. Put `tfdoctor {own} -- python SCRIPT` in the job's script instead."
        )


def refuse_what_cannot_be_redirected(command: Sequence[str]) -> None:
    refuse_a_submitter(command, "fix")
    program, *arguments = _without_wrappers(command)
    starts = (at for at, word in enumerate(arguments) if PurePath(word).name.startswith("python"))
    inner = arguments[next(starts, len(arguments)) :]
    if program in _ELSEWHERE:
        example = f"tfdoctor fix -- {_spelled(inner or ['python', 'SCRIPT'])}"
        raise BadInput(
            f"{program} starts the program where a scratch environment cannot be put in its "
            f"place. Run `{example}` there instead."
        )
    if program in _PROJECT_TOOLS and "run" in arguments:
        options = arguments[: arguments.index("run") + 1]
        if inner:
            options = arguments[: -len(inner)]
        else:
            inner = arguments[len(options) :]
        if inner[:1] and inner[0].endswith(".py"):
            inner = ["python", *inner]
        example = _spelled(
            [program, *options, shutil.which("tfdoctor") or "tfdoctor", "fix", "--", *inner]
        )
        raise BadInput(
            f"`{program} run` chooses the environment itself, so a trial cannot be redirected. "
            f"Type this instead: {example}"
        )


def _without_wrappers(command: Sequence[str]) -> list[str]:
    words = list(command)
    while words[1:] and _WRAPPERS.fullmatch(words[0]):
        del words[0]
    return [PurePath(words[0]).name.removesuffix(".exe"), *words[1:]]


def _spelled(words: Sequence[str]) -> str:
    return Shell.of(os.name == "nt").command(words)
