"""Commands for pip, or for uv where an environment has no pip."""

from collections import Counter
from collections.abc import Sequence

from tfdoctor.diagnose.installers.change import Change, Command
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import known_or


def with_pip(change: Change, environment: Environment) -> list[Command]:
    python = environment.python.executable
    commands = []
    if not _has_pip(environment) and not _uses_uv(environment):
        commands.append([python, "-m", "ensurepip"])
    install = _pip("install", environment)
    uninstall = _pip("uninstall", environment) + ([] if _uses_uv(environment) else ["--yes"])
    copies = Counter(package.name for package in change.remove)
    while copies:  # pip removes one copy of each name at a time.
        commands.append([*uninstall, *copies])
        copies -= Counter(copies.keys())
    if change.reinstall:
        pins = [package.pin for package in change.reinstall]
        commands.append([*install, "--force-reinstall", "--no-deps", *pins])
    if change.install:
        commands.append([*install, *change.requirements])
    if change.install_alone:
        commands.append([*install, "--no-deps", *change.install_alone])
    return commands


def horovod_build(
    requirement: str, settings: Sequence[str], environment: Environment | str
) -> Command:
    """`environment` is only the name of a Python where no more is known."""
    options = ["--force-reinstall", "--no-deps", "--no-cache-dir", "--no-build-isolation"]
    if isinstance(environment, str):
        install = [environment, "-m", "pip", "install"]
    else:
        install = _pip("install", environment)
    return ["env", "HOROVOD_WITH_TENSORFLOW=1", *settings, *install, *options, requirement]


def _pip(verb: str, environment: Environment) -> Command:
    python = environment.python.executable
    if _uses_uv(environment):
        return ["uv", "pip", verb, "--python", python]
    return [python, "-m", "pip", verb]


def _has_pip(environment: Environment) -> bool:
    return any(package.name == "pip" for package in known_or(environment.packages, ()))


def _uses_uv(environment: Environment) -> bool:
    return not _has_pip(environment) and "uv" in environment.python.tools
