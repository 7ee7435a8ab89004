"""Every command that changes packages or files is spelled here, for the target's own tools."""

import re
from pathlib import PurePosixPath, PureWindowsPath
from typing import Literal

from tfdoctor.base.shell import Shell
from tfdoctor.diagnose.installers.change import Change, Command, name_in
from tfdoctor.diagnose.installers.conda import with_conda
from tfdoctor.diagnose.installers.pip import with_pip
from tfdoctor.diagnose.installers.projects import in_project
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import NotKnown, known_or, parse_version
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS
from tfdoctor.model.snapshot import Snapshot

__all__ = [
    "OWN_ENVIRONMENT",
    "Change",
    "commands_for",
    "commands_for_an_image",
    "deletion",
    "recipe_of_its_image",
    "renaming",
    "why_not_in_place",
]

OWN_ENVIRONMENT = "tf-env"
_ENTERS_A_SIF = re.compile(r"\b(apptainer|singularity) (\S+ )*?(exec|run) ")
_STARTS_AN_IMAGE = re.compile(
    r"\b(docker|podman|podman-hpc) (\S+ )*?run |\bch-run |--container-image"
)


def why_not_in_place(environment: Environment) -> str | None:
    """Why the target must be left as it is, and a new environment made."""
    python = environment.python
    if _tensorflow_is_from_a_module(environment):
        return "TensorFlow comes from a module or PYTHONPATH, which you should unload first"
    if python.externally_managed:
        return "this Python belongs to the system"
    return None if python.writable else "this Python is read-only"


def recipe_of_its_image(snapshot: Snapshot) -> Literal["%post", "Dockerfile"] | None:
    """Where a change must go to last, if the target is an image."""
    environment = snapshot.environment
    if environment.python.project or _tensorflow_is_from_a_module(environment):
        return None
    if environment.os.container == "Apptainer" or _ENTERS_A_SIF.search(snapshot.via or ""):
        # A venv in the user's own folders can be changed, though an image's Python runs it.
        return (
            None
            if environment.python.writable and environment.python.layout != "system"
            else "%post"
        )
    return "Dockerfile" if _STARTS_AN_IMAGE.search(snapshot.via or "") else None


def commands_for_an_image(change: Change, environment: Environment) -> list[Command]:
    commands = _in_place(change, environment)
    if environment.python.externally_managed:
        return [[*own, "--break-system-packages"] if "pip" in own else own for own in commands]
    return commands


def commands_for(change: Change, snapshot: Snapshot) -> list[Command]:
    environment = snapshot.environment
    if environment.python.project is not None:
        return in_project(change, environment.python.project, environment)
    if why_not_in_place(environment):
        return _in_new_environment(change, snapshot)
    return _in_place(change, environment)


def _in_place(change: Change, environment: Environment) -> list[Command]:
    is_condas = any(package.installer == "conda" for package in (*change.keep, *change.reinstall))
    if environment.python.layout == "conda" and (is_condas or change.restore_from_conda):
        return with_conda(change, environment)
    return _clear_leftovers(change, environment) + with_pip(change, environment)


def deletion(path: str, environment: Environment) -> Command:
    if environment.os.shell is Shell.POWERSHELL:
        return ["Remove-Item", "-Recurse", "-LiteralPath", path]
    if environment.os.shell is Shell.CMD:
        return ["cmd", "/c", "rmdir", "/s", "/q", path]
    return ["rm", "-r", path]


def renaming(old: str, new: str, environment: Environment) -> Command:
    """It replaces no file unasked."""
    if environment.os.shell is Shell.POWERSHELL:
        return ["Move-Item", "-LiteralPath", old, new]
    return (
        ["move", "/-Y", old, new] if environment.os.shell is Shell.CMD else ["mv", "-i", old, new]
    )


def _clear_leftovers(change: Change, environment: Environment) -> list[Command]:
    """An installer may believe the old metadata, and find nothing to do."""
    named = set(map(name_in, change.requirements))
    named |= {package.name for package in (*change.remove, *change.reinstall)}
    old = [leftover.path for leftover in environment.leftovers if leftover.name in named]
    # `fix` runs these itself, with no shell.
    program = ["cmd", "/c", "rmdir", "/s", "/q"] if environment.os.is_windows else ["rm", "-r"]
    return [[*program, path] for path in old]


def _in_new_environment(change: Change, snapshot: Snapshot) -> list[Command]:
    environment = snapshot.environment
    python = f"{OWN_ENVIRONMENT}/bin/python"
    if environment.os.is_windows:
        python = rf"{OWN_ENVIRONMENT}\Scripts\python"
    wanted = change.all_wanted
    if set(map(name_in, wanted)).isdisjoint(TENSORFLOW_DISTRIBUTIONS):
        tensorflow = environment.tensorflow_if_known
        wanted.append(tensorflow.pin if tensorflow else "tensorflow")
    return [
        [environment.python.executable, "-m", "venv", OWN_ENVIRONMENT],
        [python, "-m", "pip", "install", *(_with_cuda(text, snapshot) for text in wanted)],
    ]


def _with_cuda(requirement: str, snapshot: Snapshot) -> str:
    """The CUDA that a module or the system supplies does not come along."""
    machine, environment = snapshot.machine, snapshot.environment
    name, _, version = requirement.partition("==")
    wants_a_gpu = known_or(machine.gpus, ()) or any("nvcc" in own for own in environment.versions)
    if name != "tensorflow" or not wants_a_gpu:
        return requirement
    if environment.os.family != "Linux" or not machine.cpu.is_x86:
        return requirement
    extra = shipped_matrix().cuda_extra
    try:
        has_extra = not version or parse_version(version.removesuffix(".*")) in extra.tensorflow
    except NotKnown:
        has_extra = False
    return requirement.replace(name, f"{name}[{extra.name}]") if has_extra else requirement


def _tensorflow_is_from_a_module(environment: Environment) -> bool:
    """Not an environment that merely lies below a folder on PYTHONPATH."""
    location = known_or(environment.tensorflow.location, None)
    path = PureWindowsPath if environment.os.is_windows else PurePosixPath
    return location is not None and any(
        not outside.is_user_site
        and path(location).parent in map(path, (outside.folder, outside.entry))
        for outside in known_or(environment.outside_folders, ())
    )
