"""The signals with which users and schedulers end a process or warn it."""

import signal

_NAMES = (
    *("SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2"),
    *("SIGALRM", "SIGXCPU", "SIGVTALRM", "SIGPWR"),
)
# Ctrl-C is not among them, since Python makes an exception of it.
ENDING_SIGNALS: tuple[int, ...] = tuple(
    getattr(signal, name) for name in _NAMES if hasattr(signal, name)
)
