"""Commands for conda, mamba or micromamba: whichever the target has."""

import re
from collections.abc import Sequence

from tfdoctor.diagnose.installers.change import Change, Command, name_in
from tfdoctor.diagnose.installers.pip import with_pip
from tfdoctor.model.environment import Environment, Python
from tfdoctor.model.facts import known_or
from tfdoctor.model.packages import normalised


def conda_program(python: Python | None) -> str:
    tools = python.tools if python else ()
    return next((tool for tool in tools if tool != "uv"), "conda")


def from_conda_forge(
    verb: str, specs: Sequence[str], prefix: str, python: Python | None
) -> Command:
    """For what is no Python package, such as CUDA or the C++ library."""
    if python and python.project and python.project.manager == "pixi":
        where = ["--manifest-path", python.project.folder] if python.project.folder else []
        return ["pixi", "add" if verb == "install" else "update", *where, *specs]
    return [conda_program(python), verb, "--prefix", prefix, "--channel", "conda-forge", *specs]


def with_conda(change: Change, environment: Environment) -> list[Command]:
    python = environment.python
    channel = ["--channel", python.conda_channel] if python.conda_channel else []
    install = [conda_program(python), "install", "--yes", "--prefix", python.prefix, *channel]
    records = known_or(environment.conda_packages, ())
    by_name = {normalised(record.name): record for record in records}
    by_name |= {record.provides: record for record in records if record.provides}

    def spelled(requirements: Sequence[str]) -> list[str]:
        """conda has no extras, and some other names."""
        names = map(name_in, requirements)
        ranges = (re.sub(r"^[\w.-]+(\[.*?\])?", "", text) for text in requirements)
        return [
            (by_name[name].name if name in by_name else name) + versions
            for name, versions in zip(names, ranges, strict=True)
        ]

    # conda finds nothing to do for one that it still lists, though pip has removed it.
    removed = [
        name
        for name in map(name_in, change.install)
        if name in by_name and name not in environment.versions
    ]
    again = [
        *change.restore_from_conda,
        *(package.pin for package in change.reinstall),
        *(f"{name}={by_name[name].version}" for name in removed),
    ]
    commands = with_pip(Change(remove=change.remove), environment) if change.remove else []
    if again:
        commands.append([*install, "--force-reinstall", *spelled(again)])
    if len(change.install) > len(removed) or change.install_alone:
        commands.append([*install, *spelled([*change.install_alone, *change.requirements])])
    return commands
