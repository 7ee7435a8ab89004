"""Runs things side by side, in daemon threads: Ctrl-C would wait for a ThreadPoolExecutor's."""

import contextlib
import queue
import threading
from collections import deque
from collections.abc import Callable, Collection, Generator, Sequence
from concurrent.futures import Future, wait
from typing import TypeVar

from tfdoctor.base.errors import CannotExamine

T = TypeVar("T")
R = TypeVar("R")


def start_thread(function: Callable[..., object], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=function, args=arguments, daemon=True)
    try:
        thread.start()
    except RuntimeError:
        raise CannotExamine(
            "The system refuses to start a thread, and would refuse TensorFlow's too. Raise the "
            "limit on processes (`ulimit -u`) or on memory (`ulimit -v`)."
        ) from None
    return thread


def in_background(function: Callable[[T], R], argument: T) -> Future[R]:
    future: Future[R] = Future()
    start_thread(_settle, future, function, argument)
    return future


def side_by_side(function: Callable[[T], R], arguments: Sequence[T]) -> list[R]:
    if len(arguments) == 1:
        return [function(arguments[0])]
    futures = [in_background(function, argument) for argument in arguments]
    wait(futures)  # Nothing may still be running when a failure is handled.
    return [future.result() for future in futures]


def as_they_finish(
    function: Callable[[T], R], arguments: Collection[T], at_once: int
) -> Generator[R, None, None]:
    """Starts when the first result is asked for. Once it is closed, it starts no further call."""
    pending = deque(arguments)
    finished: queue.SimpleQueue[Future[R]] = queue.SimpleQueue()

    def work() -> None:
        with contextlib.suppress(IndexError):  # No argument is left.
            while True:
                finished.put(_settle(Future(), function, pending.popleft()))

    try:
        for _ in range(min(at_once, len(arguments))):
            start_thread(work)
        yield from (finished.get().result() for _ in arguments)
    finally:
        pending.clear()


def _settle(future: Future[R], function: Callable[[T], R], argument: T) -> Future[R]:
    try:
        future.set_result(function(argument))
    except Exception as error:
        future.set_exception(error)
    return future
