"""Spells a cause's fix: for an environment where there is one, and else for any shell."""

import re

from packaging.requirements import Requirement

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.log.causes import PYTHON, Cause
from tfdoctor.diagnose.remedies import Install, Remedy
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import NotKnown
from tfdoctor.model.findings import Fix
from tfdoctor.model.snapshot import Snapshot

_CHECK = "tfdoctor check"


def fix_for_any_shell(cause: Cause, shell: Shell) -> Remedy:
    commands = []
    if cause.install:  # Double quotes serve in sh, cmd.exe and PowerShell alike.
        requirements = " ".join(f'"{requirement}"' for requirement in cause.install)
        commands.append(f"python -m pip install {requirements}")
    commands += [f"python -m pip install --upgrade {name}" for name in cause.upgrade]
    commands += shell.set_variables(_variables(cause))
    commands += [command.replace(PYTHON, "python") for command in _commands(cause)]
    summary = cause.fix
    if cause.needs_check:
        doubt = "allows several causes" if cause.signature.ambiguous else "does not say all"
        summary += f" The log {doubt}; `{_CHECK}` on that machine tells more."
        commands.append(_CHECK)
    return Remedy(summary, lines=commands, code=cause.code)


def fix_for_target(cause: Cause, snapshot: Snapshot, matrix: Matrix) -> Fix:
    environment, shell = snapshot.environment, snapshot.environment.os.shell
    if environment.interpreter is None:
        return fix_for_any_shell(cause, shell).as_fix(None)
    # Without a local part, which a range may not name.
    versions = {name: text.partition("+")[0] for name, text in environment.versions.items()}
    newer = [f"{name}>{versions[name]}" if name in versions else name for name in cause.upgrade]
    wanted = [*cause.install, *newer]
    fix = _install(cause.fix, wanted, snapshot, matrix) if wanted else Fix(cause.fix)
    commands = [*fix.commands, *shell.set_variables(_variables(cause))]
    for command in _commands(cause):
        on_target = re.sub(r"^tfdoctor \w+", rf"\g<0> --python {PYTHON}", command)
        commands.append(on_target.replace(PYTHON, shell.command([environment.python.executable])))
    return Fix(fix.summary, tuple(commands), tuple(cause.code))


def _commands(cause: Cause) -> list[str]:
    return ["tfdoctor fix"] if cause.is_left_to_fix else cause.commands


def _install(summary: str, texts: list[str], snapshot: Snapshot, matrix: Matrix) -> Fix:
    requirements = list(map(Requirement, texts))
    plain = Install(summary, Change(texts))
    if any(requirement.name == "tensorflow" for requirement in requirements):
        return plain.as_fix(snapshot)
    wanted = {requirement.name: requirement.specifier for requirement in requirements}
    try:
        return install_keeping_tensorflow(summary, wanted, snapshot, matrix).as_fix(snapshot)
    except NotKnown:
        return plain.as_fix(snapshot)


def _variables(cause: Cause) -> dict[str, str | None]:
    settings = (setting.partition("=") for setting in cause.variables)
    return {name: value or None for name, _, value in settings}
