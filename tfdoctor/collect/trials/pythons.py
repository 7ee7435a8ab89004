"""The other Pythons that this machine already has."""

import glob
import os
import re
import subprocess

from tfdoctor.base.command_log import log_command
from tfdoctor.collect.target.bundle import OLDEST_PYTHON

_NAME = re.compile(r"python3\.(\d+)")
_LIMIT_SECONDS = 10


def installed_pythons() -> dict[str, str]:
    """By version, such as "3.10": from pyenv, uv, PATH and conda's environments."""
    pyenv = os.environ.get("PYENV_ROOT", "~/.pyenv")
    from_uv = os.environ.get("UV_PYTHON_INSTALL_DIR", "~/.local/share/uv/python")
    conda = os.path.dirname(os.path.dirname(os.environ.get("CONDA_EXE", "")))
    patterns = [f"{pyenv}/versions/3.*/bin", f"{from_uv}/cpython-*/bin", *os.get_exec_path()]
    patterns += [f"{conda}/envs/*/bin"] if conda else []
    patterns += [f"{mamba}/envs/*/bin"] if (mamba := os.environ.get("MAMBA_ROOT_PREFIX")) else []
    found: dict[str, str] = {}
    for pattern in patterns:
        for path in sorted(glob.glob(os.path.join(os.path.expanduser(pattern), "python3.*"))):
            name = _NAME.fullmatch(os.path.basename(path))
            if not name or (3, int(name[1])) < OLDEST_PYTHON or f"3.{name[1]}" in found:
                continue
            if _can_make_an_environment(path):
                found[f"3.{name[1]}"] = path
    return found


def _can_make_an_environment(python: str) -> bool:
    """pyenv has a shim for every version, and Debian's Python comes without ensurepip."""
    command = [python, "-I", "-c", "import ensurepip, venv"]
    log_command(command)
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LIMIT_SECONDS
        )
        return not done.returncode
    except (OSError, subprocess.TimeoutExpired):
        return False
