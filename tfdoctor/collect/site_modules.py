"""The modules of Lmod or Environment Modules."""

import fnmatch
import os
import re
import subprocess
from collections.abc import Sequence

from tfdoctor.base.command_log import log_command
from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import decode, without_colour
from tfdoctor.base.wording import quote

# `module` is a function of the shell, which runs the program in one of these.
_PROGRAMS = ("LMOD_CMD", "MODULES_CMD")
_LISTING = 'eval "$("$0" bash --terse avail)"'
# A module must work for all users, so the admin's own ~/.local does not count.
_LOADING = 'eval "$("$0" bash load "$1")" || exit; shift; PYTHONNOUSERSITE=1 exec "$@"'


def matching_modules(patterns: Sequence[str], seconds: float) -> list[str]:
    """A pattern without a version takes in all versions."""
    status, printed = _run(["bash", "-c", _LISTING, _program()], seconds)
    if status:
        raise CannotExamine(f"`module avail` failed: {quote(printed)}")
    # The other lines are folders, names without a version, aliases and messages.
    listed = re.findall(r"^(\w[^\s(]*[^\s(:/])(?:\((?!@).*\))?(?: <.*>)? *$", printed, re.MULTILINE)
    chosen = []
    for pattern in patterns:
        forms = (pattern.lower(), f"{pattern.lower().rstrip('/')}/*")
        found = [own for own in listed if any(fnmatch.fnmatch(own.lower(), one) for one in forms)]
        if not found:
            raise BadInput(
                f"--module {pattern}: `module avail` lists no such module. In a hierarchy, load "
                "its compiler and MPI first."
            )
        chosen += found
    return list(dict.fromkeys(chosen))


def prefix_for(module: str) -> list[str]:
    """It runs the command that follows it with the module loaded."""
    return ["bash", "-c", _LOADING, _program(), module]


def why_not_loaded(module: str, seconds: float) -> str | None:
    try:
        status, printed = _run([*prefix_for(module), "printenv", "LOADEDMODULES"], seconds)
    except CannotExamine as error:
        return str(error)
    *said, loaded = printed.splitlines() or [""]
    if not status and module in loaded.split(":"):
        return None
    return quote(scrub("\n".join([*said, loaded] if status else said))) or "It gave no reason."


def _program() -> str:
    if program := next(filter(None, map(os.environ.get, _PROGRAMS)), None):
        return program
    raise BadInput(
        "--module needs Lmod or Environment Modules, and neither LMOD_CMD nor MODULES_CMD is set. "
        "Run it in a shell in which `module avail` works."
    )


def _run(command: list[str], seconds: float) -> tuple[int, str]:
    log_command(command)
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        raise CannotExamine(f"`module` gave no answer within {seconds:g} s.") from None
    except OSError as error:
        raise CannotExamine(f"Cannot start bash: {error.strerror}.") from None
    return done.returncode, without_colour(decode(done.stdout, "utf-8"))
