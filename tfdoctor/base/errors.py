"""Errors that end a command with a message and an exit code, never with a traceback."""

import os

SHELL_SIGNAL_OFFSET = 128  # A shell's exit code for a signal is this plus its number.
INTERRUPTED = 130


class DoctorError(Exception):
    exit_code: int


class BadInput(DoctorError):
    """An option or a file that the user gave cannot be used."""

    exit_code = 2


class CannotStart(DoctorError):
    """The user's own command did not start. The exit codes are a shell's."""

    def __init__(self, program: str, error: OSError) -> None:
        is_a_script = program.endswith(".py") and os.path.isfile(program)
        hint = f" To run a script, write `python {program}`." if is_a_script else ""
        super().__init__(f"Cannot start {program}: {error.strerror}.{hint}")
        self.exit_code = 127 if isinstance(error, FileNotFoundError) else 126


class CannotExamine(DoctorError):
    """The target did not run the worker, so nothing is known about it."""

    exit_code = 3
