"""Reads how a worker died from its exit status and its last words."""

import re
import signal

from tfdoctor.base.errors import SHELL_SIGNAL_OFFSET
from tfdoctor.model.live import Failure

_WINDOWS_STATUSES = {0xC0000005: "SIGSEGV", 0xC000001D: "SIGILL", 0xC0000409: "SIGABRT"}
FAULTHANDLER_NAMES = {
    "Segmentation fault": "SIGSEGV",
    "Illegal instruction": "SIGILL",
    "Aborted": "SIGABRT",
    "Bus error": "SIGBUS",
}
_FATAL_ERROR = re.compile(r"^Fatal Python error: (.+)$", re.MULTILINE)
_FRAME = re.compile(r'^  File "([^<].*)", line (\d+) in ', re.MULTILINE)
SRUN_LAUNCH_FAILED = re.compile(r"^srun: error: Application launch failed: (.*)", re.MULTILINE)
_CUT_OFF_STATUSES = (124, 255)  # Those of `timeout` and ssh.


def describe_crash(status: int, output: str) -> Failure:
    name = _signal_name(status, output)
    frames = _FRAME.findall(output.rpartition("Fatal Python error:")[2])
    return Failure(
        "crashed",
        f"the process died of {name}" if name else f"the process exited with status {status}",
        location=":".join(frames[0]) if frames else None,
        signal=name,
        exit_status=status,
        output=output,
        files=tuple(dict.fromkeys(file for file, _ in frames)),
    )


def was_cut_off(failure: Failure) -> bool:
    """Ended by a scheduler, `timeout` or a lost connection, and not by anything that it did."""
    if failure.signal is None:
        return failure.exit_status in _CUT_OFF_STATUSES
    return failure.signal in ("SIGTERM", "SIGHUP")


def _signal_name(status: int, output: str) -> str | None:
    if SRUN_LAUNCH_FAILED.search(output):
        return None  # The status is then the low byte of one of Slurm's error numbers.
    if status in _WINDOWS_STATUSES:
        return _WINDOWS_STATUSES[status]
    try:
        return signal.Signals(-status if status < 0 else status - SHELL_SIGNAL_OFFSET).name
    except ValueError:
        # ssh does not pass the status on, but Python's fault handler has named the signal.
        fatal = _FATAL_ERROR.search(output)
        return FAULTHANDLER_NAMES.get(fatal[1]) if fatal else None
