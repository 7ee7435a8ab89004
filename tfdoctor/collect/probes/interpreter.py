"""The target's Python, operating system and variables."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Literal

import msgspec

from tfdoctor.base.errors import CannotExamine
from tfdoctor.base.privacy import scrub
from tfdoctor.collect.probes.shell import shell_in_use
from tfdoctor.collect.probes.text import mounts
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.knowledge.variables import RECORDED_VARIABLES
from tfdoctor.model.environment import BACKUP_FOLDER, OperatingSystem, Python
from tfdoctor.model.facts import Unknown
from tfdoctor.model.projects import Project

_INSTALLERS = ("uv", "conda", "mamba", "micromamba")
_MOUNTING_THE_HOME = {"apptainer", "singularity", "ch-run", "shifter"}
_OTHER_ENGINES = {"docker", "podman", "podman-hpc", "enroot", "bwrap"}
_UV_LOCK, _POETRY_LOCK = "../uv.lock", "../poetry.lock"

# The first that exists names the container. Docker's is last: it gets left behind in images.
_CONTAINER_MARKERS = {
    "/.singularity.d": "Apptainer",
    "/var/run/secrets/kubernetes.io": "Kubernetes",
    "/run/.containerenv": "Podman",
    "/run/host/container-manager": "a container",
    "/run/systemd/container": "a container",
    "/.dockerenv": "Docker",
}


class _Interpreter(msgspec.Struct):
    executable: str
    version: str
    prefix: str
    pyvenv_cfg: str | None
    is_conda: bool
    has_managed_marker: bool
    variables: dict[str, str]
    site_packages: str
    is_writable: bool
    markers: list[str]
    tools: tuple[str, ...]
    is_from_conda_forge: bool
    user_site: str | None
    current_folder: str
    family: str
    os_name: str | None = None
    os_release: str | None = None
    libc: str | None = None
    mounts: str | None = None


def probe_interpreter(worker: Worker) -> tuple[Python, OperatingSystem, dict[str, str]]:
    markers = (_UV_LOCK, _POETRY_LOCK, BACKUP_FOLDER, *_CONTAINER_MARKERS)
    raw = worker.ask(
        jobs.interpreter.describe,
        _Interpreter,
        "the interpreter",
        RECORDED_VARIABLES,
        markers,
        _INSTALLERS,
    )
    if isinstance(raw, Unknown):
        raise CannotExamine(f"Python started, but {raw.why}.")
    layout = _layout(raw)
    containers = (name for path, name in _CONTAINER_MARKERS.items() if path in raw.markers)
    container = next(containers, None) if raw.family == "Linux" else None
    python = Python(
        executable=raw.executable or worker.target.interpreters[0],
        version=raw.version,
        prefix=raw.prefix,
        layout=layout,
        externally_managed=layout == "system" and raw.has_managed_marker,
        site_packages=raw.site_packages,
        writable=raw.is_writable,
        project=_project(raw),
        tools=raw.tools,
        conda_channel="conda-forge" if raw.is_from_conda_forge else None,
        has_unfinished_repair=BACKUP_FOLDER in raw.markers,
        host_site=_host_site(raw, container, worker.target.via),
    )
    system = OperatingSystem(
        raw.family,
        raw.os_name or distribution_name(raw.os_release),
        raw.libc,
        container=container,
        on_windows_drive=on_windows_drives(raw.mounts or "", (raw.prefix, raw.current_folder)),
        users_shell=None if worker.target.via else shell_in_use(),
    )
    return python, system, {name: scrub(value) for name, value in raw.variables.items()}


def _host_site(raw: _Interpreter, container: str | None, via: Sequence[str]) -> str | None:
    """Under Docker the user's site is a part of the image, unless it was mounted."""
    if raw.user_site is None:
        return None
    programs = {PurePath(word).name for word in via}
    if container == "Apptainer" or programs & _MOUNTING_THE_HOME:
        return raw.user_site
    folders = (folder for folder, _, _ in mounts(raw.mounts or "") if folder != "/")
    is_mounted = any(PurePath(raw.user_site).is_relative_to(folder) for folder in folders)
    return raw.user_site if is_mounted and programs & _OTHER_ENGINES else None


def on_windows_drives(mounted: str, folders: Iterable[str]) -> tuple[str, ...]:
    """WSL1 mounts a drive as drvfs, and WSL2 as 9p or virtiofs under that name."""
    drives = [
        f"{folder}/"
        for folder, kind, options in mounts(mounted)
        if "drvfs" in kind + "".join(options)
        or (kind == "virtiofs" and re.fullmatch("/mnt/[a-z]", folder))
    ]
    return tuple(dict.fromkeys(path for path in folders if f"{path}/".startswith(tuple(drives))))


def _layout(raw: _Interpreter) -> Literal["venv", "uv", "conda", "system"]:
    if raw.pyvenv_cfg is not None:
        return "uv" if re.search(r"^uv\s*=", raw.pyvenv_cfg, re.MULTILINE) else "venv"
    return "conda" if raw.is_conda else "system"


def _project(raw: _Interpreter) -> Project | None:
    if pixi := re.match(r"(.*)[/\\]\.pixi[/\\]envs[/\\]([^/\\]+)", raw.prefix):
        return Project("pixi", pixi[1], pixi[2])
    if re.search(r"pypoetry[/\\](Cache[/\\])?virtualenvs", raw.prefix):
        return Project("poetry", None)
    # Both manage only the environment of this name; another beside the lock file is the user's.
    if beside := re.fullmatch(r"(.*)[/\\]\.venv", raw.prefix):
        if _UV_LOCK in raw.markers:
            return Project("uv", beside[1])
        if _POETRY_LOCK in raw.markers:
            return Project("poetry", beside[1])
    return None


def distribution_name(os_release: str | None) -> str | Unknown:
    line = re.search(r"^PRETTY_NAME=(.*)$", os_release or "", re.MULTILINE)
    return (line and line[1].strip().strip("\"'")) or Unknown("os-release has no name")
