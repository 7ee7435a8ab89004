"""Says on stderr what is being waited for: a bar in a terminal, occasional lines in a log."""

import sys
import threading
import time
from typing import TYPE_CHECKING

from tfdoctor.model.findings import Finding
from tfdoctor.report.screen import printable
from tfdoctor.report.stderr import tell

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_SHOW_WAIT_AFTER_SECONDS = 1
_SLOW_AFTER_SECONDS = 10
_REMIND_EVERY_SECONDS = 30
_BAR_CELLS = 20
_PAUSE_SECONDS = 5


class ProgressDisplay:
    """Probes call it from several threads. It draws only when called, never during a timing."""

    def __init__(self) -> None:
        self._in_terminal = sys.stderr.isatty()
        self._lock = threading.Lock()
        self._bar: tuple[Progress, TaskID] | None = None
        self._next_reminder: dict[str, float] = {}
        self._label = ""
        self._is_counting = False
        self._is_closed = False

    def __enter__(self) -> "ProgressDisplay":
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._is_closed = True
            if self._bar is not None:
                self._bar[0].stop()

    def waiting(self, what: str, seconds: float, limit: float) -> None:
        with self._lock:
            if self._is_closed:
                return
            if seconds >= self._next_reminder.get(what, min(_SLOW_AFTER_SECONDS, limit / 2)):
                self._next_reminder[what] = seconds + _REMIND_EVERY_SECONDS
                tell(
                    f"Still waiting for {what}: {seconds:.0f} s of {limit:g} s. "
                    "--timeout SECONDS allows more."
                )
            if self._in_terminal and not self._is_counting and seconds >= _SHOW_WAIT_AFTER_SECONDS:
                self._draw(f"Waiting for {what} ({seconds:.0f} s)", 0, None)

    def advance(self, label: str, share: float) -> None:
        with self._lock:
            self._is_counting = True
            if self._in_terminal:
                self._draw(label, share, 1)
            elif label != self._label:
                self._label = label
                tell(f"[{'#' * int(_BAR_CELLS * share):.<{_BAR_CELLS}}] {share:4.0%} {label}")

    def warn(self, finding: Finding) -> None:
        """Someone at a terminal gets a moment to stop it."""
        pause = f" Ctrl-C within {_PAUSE_SECONDS} s stops it." if self._in_terminal else ""
        with self._lock:
            tell(f"Warning: {finding.title}. {finding.fix.summary}{pause}")
        time.sleep(_PAUSE_SECONDS if pause else 0)

    def _draw(self, label: str, done: float, total: int | None) -> None:
        bar, task = self._bar = self._bar or _start_bar()
        bar.update(task, description=printable(label), completed=done, total=total, refresh=True)


def _start_bar() -> "tuple[Progress, TaskID]":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    bar = Progress(
        BarColumn(_BAR_CELLS),
        TaskProgressColumn(),
        TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.start()
    return bar, bar.add_task("", total=None)
