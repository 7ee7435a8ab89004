"""The user's command, which must not notice that it is being watched."""

import contextlib
import math
import os
import signal
import stat
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from typing import NoReturn

from tfdoctor.base.command_log import log_command
from tfdoctor.base.errors import SHELL_SIGNAL_OFFSET, CannotStart
from tfdoctor.base.signals import ENDING_SIGNALS
from tfdoctor.base.threads import start_thread

_CANARY_SECONDS = 0.1
_BYTES_AT_EACH_END = 1 << 20


class Job:
    """It shares the doctor's streams, terminal and process group."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str]) -> None:
        log_command(command)  # First, or the line would be read back as the job's own.
        self.stderr_start = _stderr_size()
        try:
            self._process = subprocess.Popen(command, env=variables, close_fds=False)
        except OSError as error:
            raise CannotStart(command[0], error) from None
        self.started = time.perf_counter()
        self.pid = self._process.pid
        self.has_ended = threading.Event()
        self.signalled_at = -math.inf
        self._canary = None
        # Even an ignored one: the job may have set a handler since.
        for number in (signal.SIGINT, *ENDING_SIGNALS):
            signal.signal(number, self._pass_on)
        self._canary = _new_canary()

    def follow(self) -> None:
        """From now on `has_ended` tells. It fails where no thread can be started."""
        start_thread(self._await_end)

    @property
    def exit_status(self) -> int | None:
        return self._process.returncode

    def printed(self) -> str:
        """Its standard error, where that is a file and so can be read without coming between."""
        if self.stderr_start is not None:
            with contextlib.suppress(OSError), open("/proc/self/fd/2", "rb") as file:
                file.seek(self.stderr_start)
                head = file.read(_BYTES_AT_EACH_END)
                file.seek(max(file.tell(), (_stderr_size() or 0) - _BYTES_AT_EACH_END))
                return (head + file.read(_BYTES_AT_EACH_END)).decode(errors="replace")
        return ""

    def exit_as_it_did(self) -> int:
        """Waits for it. If a signal ended it, the same one ends the doctor."""
        status = self._process.wait()
        if self._canary is not None:
            self._canary.kill()
            self._canary.wait()
        if status < 0 and sys.platform != "win32":
            _die_of(-status)
        return status

    def _await_end(self) -> None:
        self._process.wait()
        self.has_ended.set()

    def _pass_on(self, number: int, _: object) -> None:
        """Only what was sent to the doctor alone, or the job would get Ctrl-C twice."""
        if sys.platform == "win32" or self.exit_status is not None:
            return
        if number == signal.SIGXCPU and _has_used_up_its_cpu_time():
            return  # The kernel means the doctor.
        self.signalled_at = time.perf_counter()
        with contextlib.suppress(OSError):
            if not self._reached_the_group() or os.getpgid(self.pid) != os.getpgrp():
                os.kill(self.pid, number)

    def _reached_the_group(self) -> bool:
        if self._canary is None:
            return False
        try:
            self._canary.wait(_CANARY_SECONDS)
        except subprocess.TimeoutExpired:
            return False
        self._canary = _new_canary()
        return True


def _stderr_size() -> int | None:
    """Its size if it is a file, as in a batch job. A terminal or a pipe cannot be read back."""
    with contextlib.suppress(OSError):
        if stat.S_ISREG((status := os.fstat(2)).st_mode):
            return status.st_size
    return None


def _new_canary() -> "subprocess.Popen[bytes] | None":
    """It dies of any signal that goes to the whole group, and ends with the doctor."""
    command = ["/bin/sh", "-c", "ulimit -c 0; read line"]
    log_command(command)
    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet)
    except OSError:
        return None


def _has_used_up_its_cpu_time() -> bool:
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_CPU)
    # The kernel raises the limit by a second each time that it sends the signal.
    return limit != resource.RLIM_INFINITY and time.process_time() >= limit - 1


def _die_of(number: int) -> NoReturn:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # The job's core file is the one to keep.
    with contextlib.suppress(OSError):
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    sys.exit(SHELL_SIGNAL_OFFSET + number)
