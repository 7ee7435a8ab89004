"""A change to the packages, as commands for whatever manages the target."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath, PureWindowsPath

from tfdoctor.model.environment import Environment, Project
from tfdoctor.model.facts import known_or
from tfdoctor.model.packages import Package, normalised

Command = list[str]

OWN_ENVIRONMENT = "tf-env"


@dataclass(frozen=True)
class Change:
    install: Sequence[str] = ()
    keep: Sequence[Package] = ()  # Pinned, so that the installer cannot change them on the way.
    remove: Sequence[Package] = ()
    reinstall: Sequence[Package] = ()
    # Installed without their dependencies: they ask for `tensorflow`, which would be written
    # over a `tensorflow-cpu`.
    install_alone: Sequence[str] = ()
    restore_from_conda: Sequence[str] = ()  # "name=version"

    @property
    def requirements(self) -> list[str]:
        return [*self.install, *(package.pin for package in self.keep)]


def why_not_in_place(environment: Environment) -> str | None:
    """Why the target must be left as it is, and a new environment made."""
    python = environment.python
    if _tensorflow_is_from_a_module(environment):
        return "TensorFlow comes from a module or PYTHONPATH, which you should unload first"
    if python.externally_managed:
        return "this Python belongs to the system"
    return None if python.writable else "this Python is read-only"


def commands_for(change: Change, environment: Environment) -> list[Command]:
    if environment.python.project is not None:
        return _in_project(change, environment.python.project)
    if why_not_in_place(environment):
        return _in_new_environment(change, environment)
    is_condas = any(package.installer == "conda" for package in (*change.keep, *change.reinstall))
    if environment.python.layout == "conda" and (is_condas or change.restore_from_conda):
        return _with_conda(change, environment)
    return _clear_leftovers(change, environment) + _with_pip(change, environment)


def deletion(path: str, environment: Environment) -> Command:
    program = ["cmd", "/c", "rmdir", "/s", "/q"] if environment.os.is_windows else ["rm", "-r"]
    return [*program, path]


def horovod_build(python: str, requirement: str, settings: Sequence[str] = ()) -> Command:
    options = ["--force-reinstall", "--no-deps", "--no-cache-dir", "--no-build-isolation"]
    pip = [python, "-m", "pip", "install", *options]
    return ["env", "HOROVOD_WITH_TENSORFLOW=1", *settings, *pip, requirement]


def _clear_leftovers(change: Change, environment: Environment) -> list[Command]:
    """An installer may believe the old metadata, and find nothing to do."""
    named = {normalised(re.split(r"[^\w.-]", text)[0]) for text in change.requirements}
    named |= {package.name for package in (*change.remove, *change.reinstall)}
    return [deletion(old.path, environment) for old in environment.leftovers if old.name in named]


def _with_pip(change: Change, environment: Environment) -> list[Command]:
    python = environment.python
    has_pip = any(package.name == "pip" for package in known_or(environment.packages, ()))
    commands = []
    if not has_pip and "uv" in python.tools:
        install = ["uv", "pip", "install", "--python", python.executable]
        uninstall = ["uv", "pip", "uninstall", "--python", python.executable]
    else:
        if not has_pip:
            commands.append([python.executable, "-m", "ensurepip"])
        install = [python.executable, "-m", "pip", "install"]
        uninstall = [python.executable, "-m", "pip", "uninstall", "--yes"]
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


def _with_conda(change: Change, environment: Environment) -> list[Command]:
    python = environment.python
    program = next((tool for tool in python.tools if tool != "uv"), "conda")
    channel = ["--channel", python.conda_channel] if python.conda_channel else []
    install = [program, "install", "--yes", "--prefix", python.prefix, *channel]
    records = known_or(environment.conda_packages, ())
    spellings = {normalised(record.name): record.name for record in records}

    def spelled(requirements: Sequence[str]) -> list[str]:
        parts = (re.split(r"(?=[<>=!~])", requirement, maxsplit=1) for requirement in requirements)
        return ["".join([spellings.get(name, name), *rest]) for name, *rest in parts]

    commands = _with_pip(Change(remove=change.remove), environment) if change.remove else []
    if again := [*change.restore_from_conda, *(package.pin for package in change.reinstall)]:
        commands.append([*install, "--force-reinstall", *spelled(again)])
    if change.install or change.install_alone:
        commands.append([*install, *spelled([*change.install_alone, *change.requirements])])
    return commands


def _in_project(change: Change, project: Project) -> list[Command]:
    option = {"uv": "--project", "poetry": "--directory", "pixi": "--manifest-path"}
    where = [option[project.manager], project.folder] if project.folder else []
    names = [package.name for package in (*change.reinstall, *change.remove)]
    commands = []
    if names and project.manager == "uv":
        commands.append(["uv", "sync", *where, *(f"--reinstall-package={name}" for name in names)])
    elif names and project.manager == "poetry":
        commands.append(["poetry", *where, "run", "pip", "uninstall", "--yes", *names])
        commands.append(["poetry", *where, "install"])
    elif names:
        commands.append(["pixi", "reinstall", *where])
    if change.install or change.install_alone:
        is_condas = any(package.installer == "conda" for package in change.keep)
        pypi = ["--pypi"] if project.manager == "pixi" and not is_condas else []
        wanted = [*change.install_alone, *change.requirements]
        commands.append([project.manager, "add", *where, *pypi, *wanted])
    return commands


def _in_new_environment(change: Change, environment: Environment) -> list[Command]:
    python = rf"{OWN_ENVIRONMENT}\Scripts\python" if environment.os.is_windows else None
    pins = [package.pin for package in change.reinstall]
    wanted = [*change.requirements, *change.install_alone, *pins]
    return [
        [environment.python.executable, "-m", "venv", OWN_ENVIRONMENT],
        [python or f"{OWN_ENVIRONMENT}/bin/python", "-m", "pip", "install", *wanted],
    ]


def _tensorflow_is_from_a_module(environment: Environment) -> bool:
    location = known_or(environment.tensorflow.location, None)
    path = PureWindowsPath if environment.os.is_windows else PurePosixPath
    return location is not None and any(
        not outside.is_user_site and path(location).is_relative_to(outside.folder)
        for outside in known_or(environment.outside_folders, ())
    )
