"""Which shell the user typed the command into."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePath

from tfdoctor.base.shell import Shell

_SHELLS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "ash"), Shell.POSIX),
    **dict.fromkeys(("csh", "tcsh", "bsd-csh"), Shell.CSH),
    **dict.fromkeys(("powershell", "powershell_ise", "pwsh"), Shell.POWERSHELL),
    "fish": Shell.FISH,
    "cmd": Shell.CMD,
}
_MOST_ANCESTORS = 6  # Launchers such as uv, pipx and `py` stand between.


def shell_in_use() -> Shell | None:
    """The nearest among this process's ancestors. $SHELL names only the one for logins."""
    names = (PurePath(name).stem.lower().lstrip("-") for name in _ancestors())
    return next((_SHELLS[name] for name in names if name in _SHELLS), None)


def _ancestors() -> Iterator[str]:
    if sys.platform == "linux":  # Without psutil, whose import would slow every check.
        pid = str(os.getppid())
        for _ in range(_MOST_ANCESTORS):
            try:
                line = Path("/proc", pid, "stat").read_text(errors="replace")
            except OSError:
                return
            name, rest = line.partition("(")[2].rsplit(")", 1)
            yield name
            pid = rest.split()[1]
    else:
        import psutil

        try:
            yield from (parent.name() for parent in psutil.Process().parents()[:_MOST_ANCESTORS])
        except psutil.Error:
            return
