"""Runs one of an installer's commands."""

import tempfile
from collections.abc import Callable, Sequence

from tfdoctor.base.signals import signals_ignored
from tfdoctor.collect.target.child import Child

_POLL_SECONDS = 0.2


class InstallerFailed(Exception):
    pass


def run_installer(command: Sequence[str], started: Callable[[int], None], lines: int = 8) -> None:
    """From an empty folder, where no stray file or project setting can reach the installer.

    `started` is given its process id. A failure quotes so many `lines` of its output.
    """
    with tempfile.TemporaryDirectory() as folder:
        try:
            child = Child(command, folder=folder)
        except OSError as error:
            raise InstallerFailed(f"{command[0]} did not start: {error.strerror}") from None
        try:
            started(child.pid)
            child.close_input()
            while (status := child.exit_status()) is None:
                child.wait(_POLL_SECONDS)
        finally:
            with signals_ignored():
                child.end(idle=False)  # It must be gone before any file is put back.
    if status != 0:
        last_words = "\n".join(child.output.text().splitlines()[-lines:])
        raise InstallerFailed(f"the installer failed with status {status}:\n{last_words}")
