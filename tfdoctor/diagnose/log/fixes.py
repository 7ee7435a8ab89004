"""Spells a cause's fix: for an environment where there is one, and else for any shell."""

import re
from collections.abc import Sequence

from packaging.requirements import Requirement
from packaging.version import Version

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.log.causes import PYTHON, Cause
from tfdoctor.diagnose.log.tracebacks import ANY_COMMAND, frames
from tfdoctor.diagnose.remedies import CREATE, Install, Remedy
from tfdoctor.diagnose.rules import Trait
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import NotKnown, known_or
from tfdoctor.model.findings import Fix
from tfdoctor.model.snapshot import Snapshot

_CHECK = "tfdoctor check"
_CONDA = re.compile(r"conda|mamba|miniforge", re.IGNORECASE)


def fix_for_any_shell(cause: Cause, shell: Shell) -> Remedy:
    commands = _in_a_new_environment(cause, shell)
    if cause.install and not commands:
        commands.append(f"python -m pip install {_quoted(cause.install)}")
    commands += [f"python -m pip install --upgrade {name}" for name in cause.upgrade]
    commands += shell.set_variables(_variables(cause))
    commands += [command.replace(PYTHON, "python") for command in _commands(cause)]
    summary = _summary(cause)
    if cause.needs_check:
        doubt = "allows several causes" if cause.signature.ambiguous else "does not say all"
        summary += f" The log {doubt}; `{_CHECK}` on that machine tells more."
        commands.append(_CHECK)
    return Remedy(
        summary + _for_a_project(cause), lines=list(dict.fromkeys(commands)), code=cause.code
    )


def _quoted(requirements: list[str]) -> str:
    """Double quotes serve in sh, cmd.exe and PowerShell alike."""
    return " ".join(f'"{requirement}"' for requirement in requirements)


def _in_a_new_environment(cause: Cause, shell: Shell) -> list[str]:
    if cause.new_python is None:
        return []
    name = f"python{cause.new_python}-env"
    paths = (frame.path for sighting in cause.sightings for frame in frames(sighting.passage))
    # uv can fetch no Python before 3.8.
    if cause.new_python < Version("3.8") or any(_CONDA.search(path) for path in paths):
        making = f"conda create --name {name} --channel conda-forge python={cause.new_python} pip"
        python = f"conda run --name {name} python"
    else:
        making = f"uv venv --seed --python {cause.new_python} {name}"
        is_windows = shell.is_for_windows
        python = rf".\{name}\Scripts\python" if is_windows else f"{name}/bin/python"
    installing = [f"{python} -m pip install {_quoted(cause.install)}"] if cause.install else []
    return [making, *installing]


def _summary(cause: Cause) -> str:
    if cause.new_python is not None:
        return (
            f"{cause.fix} That takes Python {cause.new_python}, so this makes a new environment. "
            "Install the rest of the project into it."
        )
    return with_its_command(cause.fix, cause.commands)


def with_its_command(summary: str, commands: Sequence[str]) -> str:
    """A log never shows the whole command that failed."""
    searches = [command for command in commands if command.startswith("tfdoctor fix -- ")]
    if not searches:
        return summary
    if searches[0].endswith(f" {ANY_COMMAND}"):
        return f"{summary} Put the command that fails in place of {ANY_COMMAND}."
    return f"{summary} Add the script's own arguments."


def on_target(command: str, snapshot: Snapshot) -> str:
    environment = snapshot.environment
    command = re.sub(r"^tfdoctor (?!explain)\w+", rf"\g<0> --python {PYTHON}", command)
    return command.replace(PYTHON, environment.os.shell.command([environment.python.executable]))


def fix_for_target(cause: Cause, snapshot: Snapshot, matrix: Matrix) -> Fix:
    environment, shell = snapshot.environment, snapshot.environment.os.shell
    if environment.interpreter is None or cause.new_python is not None:
        return fix_for_any_shell(cause, shell).as_fix(None)
    # Without a local part, which a range may not name.
    versions = {name: text.partition("+")[0] for name, text in environment.versions.items()}
    newer = [f"{name}>{versions[name]}" if name in versions else name for name in cause.upgrade]
    wanted = [*cause.install, *newer]
    fix = _install(_summary(cause), wanted, snapshot, matrix) if wanted else Fix(_summary(cause))
    commands = [*fix.commands, *shell.set_variables(_variables(cause))]
    commands += [on_target(command, snapshot) for command in _commands(cause)]
    if not commands and not cause.code and cause.needs_check:
        commands.append(on_target(_CHECK, snapshot))
    return Fix(fix.summary + _for_a_project(cause), tuple(commands), tuple(cause.code))


def _for_a_project(cause: Cause) -> str:
    if cause.new_python is None and Trait.OF_ANOTHER_TIME not in cause.rule.traits:
        return ""
    return f" In a cloned project, `{CREATE} -- CMD` finds the Python and the versions of its time."


def _commands(cause: Cause) -> list[str]:
    return ["tfdoctor fix"] if cause.is_left_to_fix else cause.commands


def _install(summary: str, texts: list[str], snapshot: Snapshot, matrix: Matrix) -> Fix:
    requirements = list(map(Requirement, texts))
    plain = Install(summary, Change(texts))
    if any(requirement.name == "tensorflow" for requirement in requirements):
        # Another distribution beside it would share its folder.
        packages = known_or(snapshot.environment.packages, ())
        cpu_only = [package for package in packages if package.name == "tensorflow-cpu"]
        if cpu_only and any(requirement.extras for requirement in requirements):
            return Install(summary, Change(texts, remove=cpu_only)).as_fix(snapshot)
        name = "tensorflow-cpu" if cpu_only else "tensorflow"
        texts = [re.sub(r"^tensorflow(?=[<>=]|$)", name, text) for text in texts]
        return Install(summary, Change(texts)).as_fix(snapshot)
    wanted = {requirement.name: requirement.specifier for requirement in requirements}
    try:
        return install_keeping_tensorflow(summary, wanted, snapshot, matrix).as_fix(snapshot)
    except NotKnown:
        return plain.as_fix(snapshot)


def _variables(cause: Cause) -> dict[str, str | None]:
    settings = (setting.partition("=") for setting in cause.variables)
    return {name: value or None for name, _, value in settings}
