"""Describes an exception without importing anything: imports may be what is broken."""

from __future__ import annotations

from types import FrameType

_LONGEST_MESSAGE = 4000
_LONGEST_CHAIN = 20
_MOST_FILES = 40
_MOST_EARLIER = 3


def is_patients(frame: FrameType) -> bool:
    """Whether a frame runs a real file, not the worker or Python's import machinery."""
    file = frame.f_code.co_filename
    return not file.startswith("<") and frame.f_globals.get("__name__") != "importlib"


def describe(error: BaseException) -> dict[str, object]:
    real = _unwrap(error)
    frames = stack(error)
    return {
        "message": _message(real),
        "earlier": [_message(earlier) for earlier in _chain(real)],
        "location": "{}:{}".format(*frames[-1]) if frames else None,
        "files": list(dict.fromkeys(file for file, _ in reversed(frames)))[:_MOST_FILES],
    }


def stack(error: BaseException) -> list[tuple[str, int]]:
    """The files and lines that led to it, the outermost first."""
    real = _unwrap(error)
    frames = _frames(error) + (_frames(real) if real is not error else [])
    if isinstance(real, SyntaxError) and real.filename:
        frames.append((real.filename, real.lineno or 0))
    return frames


def _chain(error: BaseException) -> list[BaseException]:
    """The exceptions that were being handled, which a package's own advice often hides."""
    chain: list[BaseException] = []
    while len(chain) < _MOST_EARLIER:
        earlier = error.__cause__ or error.__context__
        if earlier is None:
            break
        chain.append(earlier)
        error = earlier
    return chain


def _frames(error: BaseException) -> list[tuple[str, int]]:
    """The outermost first."""
    frames = []
    traceback = error.__traceback__
    while traceback is not None:
        if is_patients(traceback.tb_frame):
            frames.append((traceback.tb_frame.f_code.co_filename, traceback.tb_lineno))
        traceback = traceback.tb_next
    return frames


def _message(error: BaseException) -> str:
    text = _text(error)[:_LONGEST_MESSAGE]
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _unwrap(error: BaseException) -> BaseException:
    """TensorFlow quotes the real error inside a generic one. Find the real one."""
    for _ in range(_LONGEST_CHAIN):
        inner = error.__cause__ or error.__context__
        if inner is None or not _text(inner) or _text(inner) not in _text(error):
            break
        error = inner
    return error


def _text(error: BaseException) -> str:
    try:
        return str(error).strip()
    except Exception:
        return ""
