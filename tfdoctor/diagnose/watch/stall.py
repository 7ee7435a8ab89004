"""A job that has stopped for good, as against one that waits by design."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfdoctor.base.wording import count, duration, listing
from tfdoctor.diagnose.watch import Matrix, Problem, Remedy, Severity, WatchedRun, rule
from tfdoctor.model.standstill import Standstill, StillThread, Wait
from tfdoctor.model.trace_figures import has_unread_gpu

_MOST_LINES = 8
_DOING: dict[Wait, str] = {
    "tensorflow": "waits inside TensorFlow",
    "collective": "waits for other ranks",
    "read": "waits to read",
    "write": "waits to write",
    "lock": "waits for a lock",
    "message": "waits for another thread or process",
    "child": "waits for a child process",
    "spin": "spins in an empty loop",
    "sleep": "sleeps",
    "terminal": "waits for the keyboard",
    "requests": "waits for requests",
    "exit": "has finished its script, and does not exit",
    "unseen": "is stopped, or stuck in compiled code that holds Python's lock; it was last seen",
    "unknown": "waits",
}
_BY_DESIGN = ("sleep", "terminal", "requests")
_NO_POLL_ENDS = ("lock", "read", "write")  # A heartbeat in another thread says nothing of these.

_AFTER_A_FORK = Remedy(
    "Start the workers with `spawn`, and build or load the model inside each. Put the rest of the "
    "script under the `if`. Keras's use_multiprocessing=True forks too: turn it off.",
    code=[
        "import multiprocessing",
        'if __name__ == "__main__":',
        '    with multiprocessing.get_context("spawn").Pool() as pool:',
        "        results = pool.map(task, arguments)",
    ],
)
IN_A_COLLECTIVE = Remedy(
    "Every rank must make the same collective calls, in the same order. Look for one under `if "
    "rank == 0`, for ranks with fewer batches than the others, and for an error in the missing "
    "rank's output. If all ranks wait in the same call, test the network between them."
)
_IN_A_READ = Remedy(
    "See whether the other end is still there: the writer of a pipe, the server, or the file "
    "system. A batch job has no keyboard. Give the read a time limit."
)
_IN_A_WRITE = Remedy(
    "Nothing reads the other end, and it is full. Read a child's output with `communicate`, and "
    "empty a queue before you `join` its writer."
)
_OTHERWISE = Remedy(
    "Nothing in the job can end these waits. Look for a worker that has died, a queue that is "
    "never filled, or two locks that are taken in opposite orders. A time limit on the wait turns "
    "the hang into an error."
)


@rule("run.stalled", Severity.ERROR)
def stalled(run: WatchedRun, matrix: Matrix) -> Iterator[Problem]:
    """No thread has moved on for 15 seconds, whether it is idle or spins in a wait.

    It is said at once, and again in the report if the job has not moved on by then. A job that
    sleeps, serves requests, or waits for the keyboard or for another program is no stall. It is
    seen on Linux only.
    """
    trace, standstill = run.trace, run.trace.standstill
    if standstill is None or not _is_a_stall(standstill, has_unread_gpu(trace)):
        return
    threads = telling_threads(standstill)
    cause = _cause(threads)
    evidence = [f"Nothing has moved on for {duration(standstill.seconds)}.", *cause.reasons]
    locations = {thread.location for thread in standstill.threads}
    yield Problem(
        cause.title,
        [*evidence, *_thread_lines(threads)],
        [cause.culprit],
        cause.fix,
        share=standstill.seconds / trace.seconds,
        location=cause.thread.location,
        accounts_for=[spot for spot in run.spots if spot.location in locations],
    )


def telling_threads(standstill: Standstill) -> list[StillThread]:
    """Without the helpers that libraries keep."""
    in_work = ("tensorflow", "collective")
    own = [
        thread for thread in standstill.threads if thread.is_users or thread.waits_for in in_work
    ]
    # A program that is itself installed has no other lines than a library's.
    return own or [thread for thread in standstill.threads if thread.name == "main"]


def _is_a_stall(standstill: Standstill, gpu_may_be_busy: bool) -> bool:
    threads = telling_threads(standstill)
    if any(_is_stuck_after_a_fork(own) or own.waits_for == "collective" for own in threads):
        return True
    if not threads or standstill.other_programs or standstill.has_remote_workers:
        return False
    if gpu_may_be_busy and any(thread.waits_for == "tensorflow" for thread in threads):
        return False
    is_blocked = any(own.name == "main" and own.waits_for in _NO_POLL_ENDS for own in threads)
    return not any(
        thread.waits_for in _BY_DESIGN
        and not (is_blocked and thread.is_polling and thread.name != "main")
        for thread in threads
    )


def _thread_lines(threads: Sequence[StillThread]) -> list[str]:
    groups: dict[tuple[str, str], list[StillThread]] = {}
    for thread in threads:
        groups.setdefault((thread.name, doing(thread)), []).append(thread)
    lines = [f"{_who(alike)} {what}." for (_, what), alike in groups.items()]
    if more := len(lines[_MOST_LINES:]):
        return [*lines[:_MOST_LINES], f"The trace has {count(more, 'more line')}."]
    return lines


def doing(thread: StillThread) -> str:
    file = f" {thread.file}" if thread.file else ""
    place = f" at {thread.location}" if thread.location else ""
    call = f", in {thread.call}" if thread.call and thread.waits_for != "sleep" else ""
    return f"{_DOING[thread.waits_for]}{file}{place}{call}"


def _who(alike: Sequence[StillThread]) -> str:
    first = alike[0]
    ranks = [
        f"{own.process}" + ("" if own.rank is None else f" (rank {own.rank})") for own in alike
    ]
    shown = listing(ranks, most=4)
    processes = f"each of the processes {shown}" if alike[1:] else f"process {shown}"
    if first.name == "main":
        return processes.capitalize()
    return (
        f"Thread {first.name} of {processes}"
        if first.name
        else f"A library's thread in {processes}"
    )


def _is_stuck_after_a_fork(thread: StillThread) -> bool:
    return thread.unsafe_fork is not None and thread.waits_for in ("tensorflow", "unseen")


class _Cause(NamedTuple):
    title: str
    culprit: str
    fix: Remedy
    thread: StillThread
    reasons: Sequence[str] = ()


def _cause(threads: Sequence[StillThread]) -> _Cause:
    if forked := next(filter(_is_stuck_after_a_fork, threads), None):
        reason = (
            f"It forked at {forked.unsafe_fork}. A forked child has none of TensorFlow's threads, "
            "so its ops never run."
        )
        title = "The job hangs, since it forked after TensorFlow had started"
        return _Cause(title, "fork", _AFTER_A_FORK, forked, [reason])
    by_wait = {thread.waits_for: thread for thread in reversed(threads)}
    if waiting := by_wait.get("collective"):
        title = "The job hangs in a collective, which another rank has not joined"
        return _Cause(title, "collective", IN_A_COLLECTIVE, waiting)
    if waiting := by_wait.get("write"):
        return _Cause("The job hangs in a blocked write", "write", _IN_A_WRITE, waiting)
    if waiting := by_wait.get("read"):
        return _Cause("The job hangs in a blocked read", "read", _IN_A_READ, waiting)
    return _Cause("The job hangs", "stall", _OTHERWISE, threads[0])
