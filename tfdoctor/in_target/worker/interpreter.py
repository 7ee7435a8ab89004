"""The interpreter, its operating system and its variables."""

from __future__ import annotations

import glob
import os
import shutil
import site
import sys
import sysconfig
from typing import Sequence

from . import user_path
from .files import names_in, read_text


def describe(
    variables: Sequence[str], markers: Sequence[str], tools: Sequence[str]
) -> dict[str, object]:
    """`markers` are paths to look for, whole or from sys.prefix; `tools`, programs."""
    site_packages = os.path.realpath(sysconfig.get_path("purelib"))
    return {
        "executable": sys.executable or "",
        "version": ".".join(map(str, sys.version_info[:3])),
        "prefix": sys.prefix,
        "pyvenv_cfg": read_text(os.path.join(sys.prefix, "pyvenv.cfg")),
        "is_conda": os.path.isdir(os.path.join(sys.prefix, "conda-meta")),
        "has_managed_marker": os.path.exists(
            os.path.join(os.path.dirname(os.__file__), "EXTERNALLY-MANAGED")
        ),
        "variables": {name: os.environ[name] for name in variables if name in os.environ},
        "site_packages": site_packages,
        "is_writable": os.access(sys.prefix, os.W_OK) and os.access(site_packages, os.W_OK),
        "markers": [name for name in markers if os.path.exists(os.path.join(sys.prefix, name))],
        "tools": [name for name in tools if shutil.which(name)],
        "user_site": _user_site(),
        "current_folder": _current_folder(),
        "is_from_conda_forge": _is_from_conda_forge(),
        **_operating_system(),
    }


def _user_site() -> str | None:
    """Only if Python searches it, and it holds anything."""
    folder = site.USER_SITE
    is_in_use = folder is not None and folder in user_path.entries and names_in(folder)
    return os.path.realpath(folder) if folder and is_in_use else None


def _current_folder() -> str:
    try:
        return os.getcwd()
    except OSError:  # It was deleted.
        return ""


def _is_from_conda_forge() -> bool:
    records = glob.glob(os.path.join(glob.escape(sys.prefix), "conda-meta", "python-3*.json"))
    return any("conda-forge" in (read_text(path) or "") for path in records)


def _operating_system() -> dict[str, str | None]:
    if sys.platform == "linux":
        os_release = read_text("/etc/os-release") or read_text("/usr/lib/os-release")
        return {
            "family": "Linux",
            "os_release": os_release,
            "libc": _libc(),
            "mounts": read_text("/proc/mounts"),
        }
    import platform

    if sys.platform == "darwin":
        return {"family": "Darwin", "os_name": f"macOS {platform.mac_ver()[0]}"}
    return {"family": platform.system(), "os_name": f"{platform.system()} {platform.version()}"}


def _libc() -> str | None:
    if sys.platform == "win32":
        return None
    try:
        return os.confstr("CS_GNU_LIBC_VERSION")
    except (OSError, ValueError):
        return "musl" if glob.glob("/lib/ld-musl-*") else None
