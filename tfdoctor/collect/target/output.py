"""Keeps the start and the end of what a child prints, however much that is."""

import threading
import time

from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import decode

_HEAD_BYTES = 4_000
_TAIL_BYTES = 12_000
_SETTLE_SECONDS = 0.005
_MOST_SETTLE_ROUNDS = 10


class BoundedOutput:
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
