"""The first run of the user's command, which also shows what the target is."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub_command
from tfdoctor.base.shell import Shell
from tfdoctor.collect.program.launchers import refuse_a_submitter
from tfdoctor.collect.program.running import Launch, run_program
from tfdoctor.collect.target.locate import find_target
from tfdoctor.commands.target import TargetOptions
from tfdoctor.model.program import ProgramRun
from tfdoctor.report.stderr import tell


def spelled(command: Sequence[str]) -> str:
    return Shell.of(os.name == "nt").command(scrub_command(command))


def run_in_place(command: Sequence[str], target: TargetOptions) -> ProgramRun:
    refuse_a_submitter(command, "check")
    prefix = find_target(target.python, target.via).via if target.via else ()
    limit = target.limits.tensorflow
    tell(f"Running {spelled(command)}, for at most {limit:g} s.")
    return run_program(Launch([*prefix, *command], limit, variables_for(target)))


def variables_for(target: TargetOptions) -> dict[str, str]:
    """With --python, a bare `python` in the command means that one."""
    variables = dict(os.environ)
    if target.python and not target.via:
        folder = Path(find_target(target.python, None).interpreters[0]).parent
        variables["PATH"] = os.pathsep.join([str(folder), variables.get("PATH", os.defpath)])
    return variables


def target_of(run: ProgramRun, target: TargetOptions) -> TargetOptions:
    """The Python that the command started, if one reported."""
    if target.via or run.interpreter is None or run.prefix is None:
        return target
    if not target.python:
        # A tool such as `uv run --with` removes its environment afterwards.
        return (
            replace(target, python=run.interpreter) if os.path.exists(run.interpreter) else target
        )
    named = find_target(target.python, None).interpreters[0]
    folders = (os.path.realpath(os.path.dirname(path)) for path in (named, run.interpreter))
    is_a_shim = "shims" in Path(named).parts  # pyenv's, which starts another.
    if len(set(folders)) > 1 and not is_a_shim:
        raise BadInput(
            f"The command starts {run.interpreter}, not {named}. Leave out --python, or start that."
        )
    return target
