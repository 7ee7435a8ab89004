"""A child process that cannot block the doctor, fill its memory or outlive it."""

import contextlib
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, TYPE_CHECKING

from tfdoctor.base.command_log import log_command
from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import decode
from tfdoctor.base.threads import start_thread

if TYPE_CHECKING:
    import psutil

TakeMessages = Callable[[bytes], bytes]

_CHUNK_BYTES = 1 << 16
_LONGEST_LINE_BYTES = 1 << 23
_GRACE_SECONDS = 1.0
_HEAD_BYTES = 4_000
_TAIL_BYTES = 12_000
_SETTLE_SECONDS = 0.005
_MOST_SETTLE_ROUNDS = 10


class Child:
    def __init__(
        self,
        command: Sequence[str],
        take_messages: TakeMessages = bytes,
        folder: str | None = None,
        variables: Mapping[str, str] | None = None,
        output: "BoundedOutput | None" = None,
    ) -> None:
        """`take_messages` is given whole lines of stdout, and returns what is only output."""
        self.output = output or BoundedOutput()
        self._input: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._ending = threading.Lock()
        self._ended = False
        names = [os.path.basename(word) for word in command]
        self._is_srun = names[0] in ("srun", "env") and "srun" in names
        log_command(command)
        # Its own process group keeps Ctrl-C from it, and lets us end all that it starts.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=variables,
            bufsize=0,
            start_new_session=True,
        )
        self.pid = self._process.pid
        try:
            start_thread(self._write, self._process.stdin)
            self._readers = [
                start_thread(self._read_lines, self._process.stdout, take_messages),
                start_thread(self._read_output, self._process.stderr),
            ]
        except BaseException:
            self._kill([])  # The caller gets no object to end it with.
            raise

    def send(self, data: bytes) -> None:
        self._input.put(data)

    def close_input(self) -> None:
        self._input.put(None)

    def exit_status(self) -> int | None:
        """None while it runs. Once it is a number, its last words have been read."""
        status = self._process.poll()
        if status is not None:
            for reader in self._readers:
                reader.join(_GRACE_SECONDS / 4)  # A grandchild may be holding the pipe open.
        return status

    def wait(self, seconds: float) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(seconds)

    def end(self, *, idle: bool, patience: float = _GRACE_SECONDS) -> None:
        """End it and its descendants. An idle child may leave by itself, within `patience`."""
        with self._ending:
            if self._ended:
                return
            self._ended = True
            # List them now: once the child is gone, nothing leads to those that left its group.
            is_busy = not idle and self._process.poll() is None
            descendants = _descendants(self._process.pid) if is_busy else []
            self.close_input()
            try:
                if idle:
                    self.wait(patience)
                # Politely first: srun and docker pass the signal on to what they started.
                self._process.terminate()
                self.wait(_GRACE_SECONDS if idle else patience)
            finally:  # Ctrl-C cuts the wait short.
                self._kill(descendants)

    def _kill(self, descendants: "list[psutil.Process]") -> None:
        self._process.kill()
        # srun's only child ends the job once srun is gone. Without it, the nodes would stay taken.
        if not self._is_srun:
            self._kill_the_rest(descendants)
        self.wait(_GRACE_SECONDS)  # No longer: a process stuck in a driver cannot die.

    def _kill_the_rest(self, descendants: "list[psutil.Process]") -> None:
        for process in descendants:
            with contextlib.suppress(Exception):  # It has gone already, or is not ours to end.
                process.kill()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            while (data := self._input.get()) is not None:
                while data:
                    data = data[pipe.write(data) :]

    def _read_lines(self, pipe: IO[bytes], take_messages: TakeMessages) -> None:
        pending = bytearray()
        with pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                pending += chunk
                if b"\n" in chunk:
                    lines, newline, pending = pending.rpartition(b"\n")
                    self.output.add(take_messages(bytes(lines + newline)))
                elif len(pending) > _LONGEST_LINE_BYTES:
                    self.output.add(bytes(pending))
                    pending.clear()
        self.output.add(bytes(pending))

    def _read_output(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(_CHUNK_BYTES):
                self.output.add(chunk)


def _descendants(pid: int) -> "list[psutil.Process]":
    import psutil  # Only here, since a run that goes well has no use for it.

    try:
        return psutil.Process(pid).children(recursive=True)
    except (psutil.Error, OSError):
        return []


class BoundedOutput:
    """Keeps the start and the end of what a child prints, however much that is."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._head = self._tail = b""
        self.total_bytes = 0

    def add(self, data: bytes) -> None:
        with self._lock:
            room = _HEAD_BYTES - len(self._head)
            self._head += data[:room]
            self._tail = (self._tail + data[room:])[-_TAIL_BYTES:]
            self.total_bytes += len(data)

    def text(self) -> str:
        self._let_the_reader_catch_up()
        with self._lock:
            head, tail, total = self._head, self._tail, self.total_bytes
        if total > len(head) + len(tail):
            # Whole lines only: half a secret would get past `scrub`.
            head, tail = head.rpartition(b"\n")[0], tail.partition(b"\n")[2]
            head += b"\n[%d bytes left out]\n" % (total - len(head) - len(tail))
        return scrub(decode(head + tail, "utf-8").replace("\r\n", "\n")).strip()

    def _let_the_reader_catch_up(self) -> None:
        for _ in range(_MOST_SETTLE_ROUNDS):
            before = self.total_bytes
            time.sleep(_SETTLE_SECONDS)
            if self.total_bytes == before:
                return
