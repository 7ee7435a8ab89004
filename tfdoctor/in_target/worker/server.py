"""Answers the doctor's requests, one at a time, until the doctor goes away.

A request is a line of JSON on standard input that names a function of this package. A message
back is a line on standard output: MARKER, then JSON.
"""

from __future__ import annotations

import contextlib
import faulthandler
import importlib
import json
import os
import queue
import signal
import sys
import threading
import time
from typing import Any, NoReturn

from . import failures

MARKER = b"@tfdoctor:"
HEARTBEAT_SECONDS = 0.5
# The doctor ends a late worker itself. This is for one it cannot reach, such as in a container.
WATCHDOG_GRACE_SECONDS = 10


class _Channel:
    """Takes over stdin and stdout, so that nothing imported can read or garble a message."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self._messages = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)

    def send(self, **message: object) -> None:
        text = json.dumps(message, ensure_ascii=False)
        with self._lock:
            self._messages.write(b"\n" + MARKER + text.encode("utf-8", "replace") + b"\n")
            self._messages.flush()


class _Server:
    def __init__(self) -> None:
        self._channel = _Channel()
        self._requests: queue.Queue[bytes] = queue.Queue()
        self._busy = threading.Event()

    def serve(self) -> NoReturn:
        threading.Thread(target=self._listen, daemon=True).start()
        threading.Thread(target=self._report_progress, daemon=True).start()
        self._channel.send(id=0)
        while True:
            request_id, request = json.loads(self._requests.get())
            faulthandler.dump_traceback_later(
                request["limit"] + WATCHDOG_GRACE_SECONDS, file=2, exit=True
            )
            self._busy.set()
            reply = _run(request["job"], request["args"], request["kwargs"])
            self._busy.clear()
            faulthandler.cancel_dump_traceback_later()
            self._channel.send(id=request_id, **reply)

    def _listen(self) -> NoReturn:
        for line in self._channel.requests:
            self._requests.put(line)
        if sys.platform != "win32" and self._busy.is_set() and os.getpgrp() == os.getpid():
            os.killpg(0, signal.SIGKILL)  # Abandoned in mid-job: take its children along.
        os._exit(0)  # TensorFlow's exit handlers are slow, and hang in a broken install.

    def _report_progress(self) -> None:
        with contextlib.suppress(OSError):
            while self._busy.wait():
                time.sleep(HEARTBEAT_SECONDS)
                self._channel.send(modules=len(sys.modules), importing=_module_being_imported())


def _run(job: str, args: list[Any], kwargs: dict[str, Any]) -> dict[str, Any]:
    module, _, function = job.rpartition(".")
    try:
        run = getattr(importlib.import_module(f".{module}", __package__), function)
        return {"result": run(*args, **kwargs)}
    except BaseException as error:  # An import may also call sys.exit().
        return {"raised": failures.describe(error)}
    finally:
        with contextlib.suppress(Exception):
            sys.stdout.flush()


def _module_being_imported() -> str | None:
    frame = sys._current_frames().get(threading.main_thread().ident or 0)
    while frame is not None:
        if frame.f_code.co_name == "<module>" and failures.is_patients(frame):
            return str(frame.f_globals.get("__name__"))
        frame = frame.f_back
    return None


def _forbid_core_files() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def serve() -> NoReturn:
    _forbid_core_files()
    faulthandler.enable(file=2, all_threads=False)
    _Server().serve()
