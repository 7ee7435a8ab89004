"""What to do about a problem, and how that is spelled for the target's installer and shell."""

import posixpath
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tfdoctor.diagnose.installers import OWN_ENVIRONMENT, Change, commands_for, why_not_in_place
from tfdoctor.model.environment import Environment
from tfdoctor.model.findings import Fix
from tfdoctor.model.snapshot import Snapshot


@dataclass(frozen=True)
class Remedy:
    """A step that only words can give. Subclasses add commands."""

    summary: str

    def commands(self, environment: Environment) -> list[str]:
        return []

    def as_fix(self, snapshot: Snapshot) -> Fix:
        commands = tuple(self.commands(snapshot.environment))
        where = " Do so in the environment that --via enters." if snapshot.via and commands else ""
        return Fix(self.summary + where, commands)


@dataclass(frozen=True)
class Run(Remedy):
    words: Sequence[str]

    def commands(self, environment: Environment) -> list[str]:
        return [_command(self.words, environment)]


@dataclass(frozen=True)
class SetVariables(Remedy):
    values: Mapping[str, str | None]  # None unsets it.

    def commands(self, environment: Environment) -> list[str]:
        if environment.os.is_windows:
            return [f'set "{name}={value or ""}"' for name, value in self.values.items()]
        return [
            f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}"
            for name, value in self.values.items()
        ]


@dataclass(frozen=True)
class Shell(Remedy):
    lines: Sequence[str]  # Already quoted.

    def commands(self, environment: Environment) -> list[str]:
        return list(self.lines)


@dataclass(frozen=True)
class Install(Remedy):
    """The only kind that `tfdoctor fix` carries out."""

    change: Change

    def commands(self, environment: Environment) -> list[str]:
        return [_command(words, environment) for words in commands_for(self.change, environment)]

    def as_fix(self, snapshot: Snapshot) -> Fix:
        fix, environment = super().as_fix(snapshot), snapshot.environment
        if environment.python.project is None and (why := why_not_in_place(environment)):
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
) -> Shell:
    """Put them first."""
    if environment.os.is_windows:
        return Shell(summary, [f'set "{variable}={";".join(folders)};%{variable}%"'])
    # An empty entry would mean the current folder.
    rest = ':"$PATH"' if variable == "PATH" else f'"${{{variable}:+:${variable}}}"'
    return Shell(summary, [f"export {variable}={shlex.quote(':'.join(folders))}{rest}"])


def without_folder(variable: str, entry: str, environment: Environment) -> SetVariables:
    separator = ";" if environment.os.is_windows else ":"
    entries = environment.variables.get(variable, "").split(separator)
    value = separator.join(one for one in entries if one and one != entry)
    summary = f"Take that folder off {variable}, or unload the module that put it there."
    return SetVariables(summary, {variable: value or None})


def _command(words: Sequence[str], environment: Environment) -> str:
    if not environment.os.is_windows:
        return shlex.join(words)
    # For cmd.exe, where < and > in a requirement are redirections unless quoted.
    return " ".join(
        word if re.fullmatch(r"[\w.:\\/-]+", word) else '"' + word.replace('"', '""') + '"'
        for word in words
    )


def run_doctor(summary: str, snapshot: Snapshot, *words: str) -> Remedy:
    """Another command of tfdoctor's, on the same target."""
    python = snapshot.environment.interpreter
    return Run(summary, ["tfdoctor", *words, *(["--python", python.executable] if python else [])])
