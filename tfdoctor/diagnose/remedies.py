"""What to do about a problem, and how that is spelled for the target's installer and shell."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from tfdoctor.base.wording import listing
from tfdoctor.diagnose.installers import (
    OWN_ENVIRONMENT,
    Change,
    commands_for,
    commands_for_an_image,
    recipe_of_its_image,
    why_not_in_place,
)
from tfdoctor.diagnose.installers.conda import from_conda_forge
from tfdoctor.diagnose.installers.projects import edits_by_hand
from tfdoctor.model.environment import Environment, Python
from tfdoctor.model.findings import Fix
from tfdoctor.model.snapshot import Snapshot

CREATE = f"tfdoctor fix --create {OWN_ENVIRONMENT}"


@dataclass(frozen=True)
class Remedy:
    """What to do, in words. Subclasses add commands, which they spell for the target."""

    summary: str
    lines: Sequence[str] = field(default=(), kw_only=True)  # For a shell, and already quoted.
    code: Sequence[str] = field(default=(), kw_only=True)  # Python, for the user's script.

    def commands(self, target: Snapshot) -> list[str]:
        return list(self.lines)

    def as_fix(self, target: Snapshot | None) -> Fix:
        commands = self.commands(target) if target else self.lines
        is_remote = target is not None and target.via and commands
        where = " Do so in the environment that --via enters." if is_remote else ""
        if target and target.module and commands:
            where = f" Do so with {target.module} loaded."
        # A known message's fix comes here a second time.
        summary = self.summary if where in self.summary else self.summary + where
        return Fix(summary, tuple(commands), tuple(self.code))


@dataclass(frozen=True)
class Run(Remedy):
    words: Sequence[str]

    def commands(self, target: Snapshot) -> list[str]:
        return [target.environment.os.shell.command(self.words)]


@dataclass(frozen=True)
class SetVariables(Remedy):
    values: Mapping[str, str | None]  # None unsets it.

    def commands(self, target: Snapshot) -> list[str]:
        return target.environment.os.shell.set_variables(self.values)

    def as_fix(self, target: Snapshot | None) -> Fix:
        fix = super().as_fix(target)
        if target and target.module:
            return Fix(f"{fix.summary} To make it last, change that modulefile.", fix.commands)
        return fix


@dataclass(frozen=True)
class Install(Remedy):
    """The only kind that `tfdoctor fix` carries out."""

    change: Change

    def commands(self, target: Snapshot) -> list[str]:
        return list(map(target.environment.os.shell.command, commands_for(self.change, target)))

    def as_fix(self, target: Snapshot | None) -> Fix:
        fix = super().as_fix(target)
        if target is None:
            return fix
        if recipe := recipe_of_its_image(target):
            words = commands_for_an_image(self.change, target.environment)
            lines = [("RUN " if recipe == "Dockerfile" else "") + shlex.join(own) for own in words]
            where = "its Dockerfile" if recipe == "Dockerfile" else "%post in its definition"
            return Fix(
                f"{self.summary} Add this to {where}, and build the image again.", tuple(lines)
            )
        if project := target.environment.python.project:
            return Fix(" ".join([fix.summary, *edits_by_hand(self.change, project)]), fix.commands)
        if target.module and why_not_in_place(target.environment):
            wanted = self.change.all_wanted
            need = f" It needs {listing(wanted)}." if wanted else ""
            return Fix(
                f"{self.summary} Rebuild {target.module}, or change what it loads.{need}", ()
            )
        if why := why_not_in_place(target.environment):
            advice = f"Since {why}, use an environment of your own, `{OWN_ENVIRONMENT}`."
            return Fix(f"{fix.summary} {advice}", fix.commands)
        return fix


def search_variable(environment: Environment) -> str:
    """The one that leads the loader to libraries."""
    return "PATH" if environment.os.is_windows else "LD_LIBRARY_PATH"


def entry_for(folder: str, environment: Environment) -> str | None:
    """How LD_LIBRARY_PATH spells the folder, if it holds it."""
    entries = filter(None, environment.variables.get("LD_LIBRARY_PATH", "").split(":"))
    return next((entry for entry in entries if posixpath.normpath(entry) == folder), None)


def with_folder(
    summary: str, variable: str, folders: Sequence[str], environment: Environment
) -> Remedy:
    system = environment.os
    return Remedy(summary, lines=[system.shell.put_first(variable, folders, system.path_separator)])


def without_folder(variable: str, entry: str, environment: Environment) -> SetVariables:
    separator = environment.os.path_separator
    entries = environment.variables.get(variable, "").split(separator)
    value = separator.join(other for other in entries if other and other != entry)
    summary = f"Take that folder off {variable}, or unload the module that put it there."
    return SetVariables(summary, {variable: value or None})


def run_doctor(summary: str, snapshot: Snapshot, *words: str) -> Remedy:
    """Another command of tfdoctor's, on the same target."""
    python = snapshot.environment.interpreter
    return Run(summary, ["tfdoctor", *words, *(["--python", python.executable] if python else [])])


def update_condas_libstdcxx(prefix: str, python: Python | None = None) -> Run:
    update = from_conda_forge("update", ["libstdcxx-ng"], prefix, python)
    return Run("Update conda's copy, which is the one in use.", update)


NEWER_GLIBC = Remedy(
    "Use a container, a newer system, or the older TensorFlow that `tfdoctor plan` finds. Do not "
    "replace or side-load glibc."
)


def pool_lines(processes: int, variables: Mapping[str, str] | None = None) -> tuple[str, ...]:
    """Python that runs `task` on `seeds` in worker processes."""
    return (
        "import multiprocessing, os" if variables else "import multiprocessing",
        *(f'os.environ["{name}"] = "{value}"' for name, value in (variables or {}).items()),
        'if __name__ == "__main__":',
        f'    with multiprocessing.get_context("spawn").Pool({processes}) as pool:',
        "        results = pool.map(task, seeds)",
    )


def create_environment(summary: str, command: Sequence[str]) -> Run:
    program = (
        "python" if re.match(r"python[\d.]*(?:\.exe)?$", PurePath(command[0]).name) else command[0]
    )
    return Run(summary, [*CREATE.split(), "--", program, *command[1:]])
