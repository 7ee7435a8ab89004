"""Writes down which Python started, and how it ended.

It imports next to nothing, since an early import would hide a file of the user's by that name.
"""

from __future__ import annotations

import atexit
import faulthandler
import marshal
import os
import sys
from types import FrameType, ModuleType

from ..worker import failures
from .redirection import redirect

_INSIDE = "TFDOCTOR_INSIDE"  # Set by a Python for those that it starts.
_started: list[str] = []
_last_exit: list[tuple[object, list[tuple[FrameType, int]]]] = []


def start(folder: str) -> None:
    if _started:  # In a scratch environment, a .pth file calls it too.
        return
    _started.append(folder)
    with open(os.path.join(folder, "settings"), "rb") as file:
        redirect(**marshal.load(file))
    _report(folder, {"is_outermost": os.environ.get(_INSIDE) != folder})
    os.environ[_INSIDE] = folder
    _watch_exits()
    faulthandler.enable(all_threads=False)
    atexit.register(lambda: _report(folder, _ending()))


def _watch_exits() -> None:
    """A shell script may drop the exit status, and `atexit` is not told it."""
    real_exit = sys.exit

    def exit(status: str | int | None = None) -> None:
        frames = []
        frame: FrameType | None = sys._getframe(1)
        while frame is not None:
            frames.append((frame, frame.f_lasti))
            frame = frame.f_back
        _last_exit[:] = [(status, frames)]
        real_exit(status)

    sys.exit = exit  # type: ignore[assignment]


def _exit_status() -> int | None:
    """That of a `sys.exit` after which no caller went on, so that none has caught it."""
    status, frames = _last_exit.pop() if _last_exit else (None, [])
    if status is None or any(frame.f_lasti != place for frame, place in frames):
        return None
    return int(status) if isinstance(status, int) else 1


def _report(folder: str, facts: dict[str, object]) -> None:
    facts = {"pid": os.getpid(), "executable": sys.executable, "prefix": sys.prefix, **facts}
    try:
        with open(os.path.join(folder, "reports"), "a", encoding="ascii") as file:
            file.write(ascii(facts) + "\n")
    except OSError:  # The doctor has gone.
        pass


def _ending() -> dict[str, object]:
    facts: dict[str, object] = {
        "has_ended": True,
        "exit_status": _exit_status(),
        "modules": sorted({_top(name) for name in list(sys.modules)}),
        "keras_backend": _keras_backend(),
    }
    # Python keeps an uncaught exception here, whichever hook has printed it.
    error = getattr(sys, "last_value", None)
    if error is not None:
        facts["raised"] = failures.describe(error)
        facts["stack"] = failures.stack(error)
        facts["uses"] = _modules_on_the_failing_line(error)
    return facts


def _top(module: str) -> str:
    """`google` is shared by many packages, so it takes two parts."""
    return ".".join(module.split(".")[: 2 if module.startswith("google.") else 1])


def _keras_backend() -> str | None:
    config = sys.modules.get("keras.src.backend.config")
    return str(config.backend()) if config is not None and hasattr(config, "backend") else None


def _modules_on_the_failing_line(error: BaseException) -> list[str]:
    """Where the objects come from that the innermost line names, such as `keras` for a layer."""
    import linecache
    import re

    innermost: tuple[FrameType, int] | None = None
    traceback = error.__traceback__
    while traceback is not None:
        if failures.is_patients(traceback.tb_frame):
            innermost = traceback.tb_frame, traceback.tb_lineno
        traceback = traceback.tb_next
    if innermost is None:
        return []
    frame, number = innermost
    if isinstance(error, NameError):  # The line's objects are innocent, but `import *` is not.
        source = "".join(linecache.getlines(frame.f_code.co_filename))
        return list(map(_top, re.findall(r"from +([\w.]+) +import +\*", source)))
    scope = {**frame.f_globals, **frame.f_locals}
    line = linecache.getline(frame.f_code.co_filename, number)
    origins = []
    for dotted in re.findall(r"(?<![\w.])[A-Za-z_][\w.]*", line):
        name, _, rest = dotted.partition(".")
        if name in scope:
            origins.append(_origin(scope[name]))
            if name == "self":
                own = getattr(scope[name], "__dict__", {})
                origins.append(_origin(own.get(rest.partition(".")[0])))
    return list(dict.fromkeys(map(_top, origins)))


def _origin(value: object) -> str:
    """It touches no attribute of an instance, which could run anything."""
    if issubclass(type(value), ModuleType):
        return str(vars(value).get("__name__"))
    is_definition = issubclass(type(value), (type, type(_origin)))
    return str((value if is_definition else type(value)).__module__)
