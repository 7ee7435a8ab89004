"""The signals with which users and schedulers end a process or warn it."""

import contextlib
import signal
from collections.abc import Iterator

_NAMES = (
    *("SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"),
    *("SIGALRM", "SIGXCPU", "SIGVTALRM", "SIGPWR"),
)
# Ctrl-C is not among them, since Python makes an exception of it.
ENDING_SIGNALS: tuple[int, ...] = tuple(
    getattr(signal, name) for name in _NAMES if hasattr(signal, name)
)


@contextlib.contextmanager
def signals_ignored() -> Iterator[None]:
    """A second Ctrl-C must not stop the undoing of the first."""
    numbers = (signal.SIGINT, *ENDING_SIGNALS)
    handlers = [signal.signal(number, signal.SIG_IGN) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
