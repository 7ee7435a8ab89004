"""Spells a cause's fix: for an environment where there is one, and else for any shell."""

import re

from packaging.requirements import Requirement

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.check.packages.blame import install_keeping_tensorflow
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.log.causes import PYTHON, Cause
from tfdoctor.diagnose.remedies import Install, Run, SetVariables
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import NotKnown
from tfdoctor.model.findings import Fix
from tfdoctor.model.snapshot import Snapshot

_CHECK = "tfdoctor check"


def fix_for_any_shell(cause: Cause, is_windows: bool) -> Fix:
    commands = []
    if cause.install:  # Double quotes serve in sh, cmd.exe and PowerShell alike.
        requirements = " ".join(f'"{one}"' for one in cause.install)
        commands.append(f"python -m pip install {requirements}")
    commands += Shell.of(is_windows).set_variables(_variables(cause))
    commands += [command.replace(PYTHON, "python") for command in cause.commands]
    if not cause.needs_check:
        return Fix(cause.fix, tuple(commands), cause.signature.code)
    doubt = "allows several causes" if cause.signature.ambiguous else "does not say all"
    summary = f"{cause.fix} The log {doubt}; `{_CHECK}` on that machine tells more."
    return Fix(summary, (*commands, _CHECK), cause.signature.code)


def fix_for_target(cause: Cause, snapshot: Snapshot, matrix: Matrix) -> Fix:
    environment = snapshot.environment
    if environment.interpreter is None:
        return fix_for_any_shell(cause, environment.os.is_windows)
    fix = _install(cause, snapshot, matrix) if cause.install else Fix(cause.fix)
    (python,) = Run("", [environment.python.executable]).commands(environment)
    own = (
        re.sub(r"^tfdoctor \w+", lambda found: f"{found[0]} --python {PYTHON}", command)
        for command in cause.commands
    )
    commands = (
        *fix.commands,
        *SetVariables("", _variables(cause)).commands(environment),
        *(command.replace(PYTHON, python) for command in own),
    )
    return Fix(fix.summary, commands, cause.signature.code)


def _install(cause: Cause, snapshot: Snapshot, matrix: Matrix) -> Fix:
    requirements = list(map(Requirement, cause.install))
    plain = Install(cause.fix, Change(cause.install))
    if any(one.name == "tensorflow" for one in requirements):
        return plain.as_fix(snapshot)
    wanted = {one.name: one.specifier for one in requirements}
    try:
        return install_keeping_tensorflow(cause.fix, wanted, snapshot, matrix).as_fix(snapshot)
    except NotKnown:
        return plain.as_fix(snapshot)


def _variables(cause: Cause) -> dict[str, str | None]:
    settings = (setting.partition("=") for setting in cause.variables)
    return {name: value or None for name, _, value in settings}
