"""A thread that looks at the program up to thirty times a second, and keeps the totals in a file.

Each sample looks twice, a moment apart. That tells a long op from the dispatch of short ones, and
Python that runs from Python that waits.
"""

from __future__ import annotations

import _thread
import atexit
import marshal
import os
import sys
import time

from . import clocks, tensors
from .stacks import Stack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

_PAUSE_SECONDS = 0.03
_SECOND_LOOK_SECONDS = 0.0003
_SAVE_SECONDS = 0.25
_MOST_COST = 0.006  # Of one core. It pauses longer where samples cost more.
_SLOWER, _SLOWEST = 5, 12
# After start-up. The first cost what they must, so that a short script gets enough of them.
_FREE_SAMPLES, _ENOUGH_SAMPLES = 45, 90
# Python's own 5 ms would let this thread in only where the program gives way: inside TensorFlow.
_SWITCH_SECONDS = 0.0002
_RUNNING_FROM = 0.3
_WOKE_FROM_SECONDS = 0.0002
_LONG_FIRST_CALL = 10  # Samples.
_MOST_SPOTS = 300
_MARSHAL_VERSION = 2  # Every Python reads it.
_GOLDEN_RATIO = 0.6180339887


class _Sample:
    def __init__(self) -> None:
        self.activity = "start-up"
        self.location: str | None = None
        self.method: str | None = None
        self.sums: dict[str, float] = {}
        self.largest: dict[str, float | None] = {}
        self.float64_share = 0.0
        self.is_xla = False
        self.frame: int | None = None  # Is this call still under way at the second look?
        self.clocks: dict[int, float] = {}  # Have these threads run by then?


class Sampler:
    def __init__(self, folder: str) -> None:
        self._file = os.path.join(folder, "totals", f"{os.getpid()}-{os.urandom(4).hex()}")
        self._main = _thread.get_ident()
        self._main_clock = {time.pthread_getcpuclockid(self._main)} if clocks.HAS_CLOCKS else set()
        self._main_seconds = clocks.read(self._main_clock)
        self._spots: dict[tuple[object, ...], dict[str, Any]] = {}
        self._last_activity = "start-up"
        self._first_call_samples = 0
        self._resident_pages = _resident_pages()
        self.is_stopped = False

    def run(self) -> None:
        last = saved = time.perf_counter()
        phase = debt = 0.0
        samples = 0
        try:
            while not self.is_stopped:
                _ask_for_quick_turns(len(sys._current_frames()) <= 2)
                phase = (phase + _GOLDEN_RATIO) % 1  # So that it keeps step with no loop.
                pause = self._pause(samples, debt) * (0.5 + phase)
                started = time.thread_time()
                time.sleep(pause)
                now = time.perf_counter()
                self._take_sample(now - last)
                last = now
                samples += self._last_activity != "start-up"
                if now - saved >= _SAVE_SECONDS:
                    self._save()
                    saved = now
                if samples > _FREE_SAMPLES:
                    debt += (time.thread_time() - started) / _MOST_COST - pause
        except BaseException:  # Also how it ends when `watch` has taken its folder away.
            self.is_stopped = True
            _ask_for_quick_turns(False)

    def _pause(self, samples: int, debt: float) -> float:
        """Longer during start-up, and while the samples so far have cost more than they may."""
        if debt <= 0 and self._last_activity != "start-up":
            return _PAUSE_SECONDS
        return _PAUSE_SECONDS * (_SLOWEST if samples > _ENOUGH_SAMPLES else _SLOWER)

    def finish(self) -> None:
        if not self.is_stopped:
            self.is_stopped = True
            try:
                self._save(getattr(sys, "last_value", None))
            except Exception:
                return

    def _take_sample(self, seconds: float) -> None:
        sample = _Sample()
        try:
            self._look(sample)
        except Exception:  # A TensorFlow whose insides differ costs only the details.
            sample.largest.clear()
        if sample.frame is not None or sample.clocks:
            self._look_again(sample)
        self._count(sample, seconds)

    def _stack(self) -> tuple[Stack, bool]:
        """The main thread's, unless that only waits for another. Also whether it is the main's."""
        frames = _frames_of_others()
        stack = Stack(frames.pop(self._main))
        others = map(Stack, frames.values() if stack.is_blocked else ())
        busy = next(
            (other for other in others if not other.is_blocked and other.location("python")), None
        )
        return busy or stack, busy is None

    def _look(self, sample: _Sample) -> None:
        stack, is_main = self._stack()
        sample.activity = activity = stack.activity
        sample.location = stack.location(activity)
        if activity == "python" and clocks.HAS_CLOCKS:
            others = set() if is_main else clocks.of_python_threads() - {_own_clock()}
            sample.clocks = clocks.read(self._main_clock | others)
        if activity in ("python", "start-up") or stack.entry is None:
            return
        marked = stack.marked
        if "loop" in marked:
            sample.method = marked["loop"].f_code.co_name
        sample.sums["calls"] = _stamp(stack.entry)
        if activity == "tracing":
            sample.sums["traces"] = _stamp(marked.get("function") or marked["trace"])
        elif "function" in marked and not marked["function"].f_trace_lines:
            sample.activity = "first call"
        elif activity in ("eager", "input"):
            _stamp(stack.innermost)
            sample.frame = id(stack.innermost)
            sample.float64_share = tensors.is_on_float64(stack.innermost)
        sample.largest["rows"] = tensors.rows(stack.entry, marked.get("loop"))
        is_first = sample.activity == "first call"
        self._first_call_samples = self._first_call_samples + 1 if is_first else 0
        if activity == "compiled" and not 0 < self._first_call_samples < _LONG_FIRST_CALL:
            self._look_at_graph(sample, marked["graph"], marked["execute"])

    def _look_at_graph(self, sample: _Sample, call: FrameType, execute: FrameType) -> None:
        facts, sample.is_xla = tensors.graph_facts(call)
        widest = tensors.widest_input(execute) or sample.largest["rows"]
        sample.largest["largest_op"] = facts.largest_op(int(widest) if widest else None)
        sample.float64_share = facts.float64_share
        if facts.reads_input and clocks.HAS_CLOCKS:
            # Other threads that run Python are making the input, and not using it.
            computing = clocks.of_all_threads() - clocks.of_python_threads()
            sample.clocks = clocks.read(computing | self._main_clock)

    def _look_again(self, sample: _Sample) -> None:
        start = time.perf_counter()
        time.sleep(_SECOND_LOOK_SECONDS)
        if sample.clocks:
            window = min(time.perf_counter() - start, 2 * _SECOND_LOOK_SECONDS)
            has_run = clocks.seconds_since(sample.clocks) >= _RUNNING_FROM * window
            if not has_run and not clocks.main_thread_wants_a_cpu():
                sample.activity = "waiting" if sample.activity == "python" else "stalled"
            return
        frames = _frames_of_others().values()
        is_long = any(id(frame) == sample.frame and not frame.f_trace_lines for frame in frames)
        if sample.activity == "input":
            sample.activity = "input" if is_long else "overhead"
        elif is_long:
            sample.activity = "ops"

    def _count(self, sample: _Sample, seconds: float) -> None:
        is_again = sample.activity == "python" and self._last_activity not in ("python", "waiting")
        has_woken = clocks.seconds_since(self._main_seconds) > _WOKE_FROM_SECONDS
        self._main_seconds = clocks.read(self._main_clock)
        self._last_activity = sample.activity
        before, self._resident_pages = self._resident_pages, _resident_pages()
        sums = {
            **sample.sums,
            "seconds": seconds,
            "float64_seconds": seconds * sample.float64_share,
            "returns": is_again or (sample.activity == "waiting" and has_woken),
            "grown_mib": (self._resident_pages - before) * _PAGE_MIB,
        }
        key = (sample.activity, sample.location, sample.method, sample.is_xla)
        if key not in self._spots and len(self._spots) >= _MOST_SPOTS:
            key = (sample.activity, None, None, False)
        spot = self._spots.setdefault(key, {})
        for name, value in sums.items():
            spot[name] = spot.get(name, 0) + value
        for name, size in sample.largest.items():
            if size is not None:
                spot[name] = max(size, spot.get(name, 0))

    def _save(self, error: BaseException | None = None) -> None:
        names = ("activity", "location", "method", "is_xla")
        totals = {
            "spots": [
                dict(spot, **dict(zip(names, key))) for key, spot in list(self._spots.items())
            ],
            "error": None if error is None else f"{type(error).__name__}: {error}"[:4000],
            **_about_tensorflow(),
        }
        partial = f"{self._file}.{_thread.get_ident()}"
        with open(partial, "wb") as file:
            marshal.dump(totals, file, _MARSHAL_VERSION)
        try:
            os.replace(partial, self._file)
        except PermissionError:  # On Windows, while `watch` is reading it.
            return


_PAGE_MIB = os.sysconf("SC_PAGE_SIZE") / (1 << 20) if clocks.HAS_CLOCKS else 0
_USUAL_SWITCH_SECONDS = sys.getswitchinterval()


def _resident_pages() -> int:
    try:
        with open("/proc/self/statm", "rb", buffering=0) as file:
            return int(file.read(100).split()[1])
    except OSError:
        return 0


def _frames_of_others() -> dict[int, FrameType]:
    """With this thread's own there would be a cycle, and the program's objects would linger."""
    frames = sys._current_frames()
    del frames[_thread.get_ident()]
    return frames


def _own_clock() -> int:
    return time.pthread_getcpuclockid(_thread.get_ident())


def _stamp(frame: FrameType) -> bool:
    """Marks a call of TensorFlow's as seen, without holding on to it. True the first time."""
    is_new, frame.f_trace_lines = frame.f_trace_lines, False
    return is_new


def _ask_for_quick_turns(is_wanted: bool) -> None:
    """Not where they would slow the program's own threads, or it has set a length itself."""
    now = sys.getswitchinterval()
    if abs(now - _USUAL_SWITCH_SECONDS) < 1e-5 or abs(now - _SWITCH_SECONDS) < 1e-5:
        sys.setswitchinterval(_SWITCH_SECONDS if is_wanted else _USUAL_SWITCH_SECONDS)


def _about_tensorflow() -> dict[str, object]:
    """From what is there already: asking TensorFlow would start it."""

    def attribute(module: str, name: str) -> Any:
        return getattr(sys.modules.get(module), "__dict__", {}).get(name)

    context = attribute("tensorflow.python.eager.context", "_context")
    listed, used = (
        any(device.device_type == "GPU" for device in getattr(context, name, None) or ())
        for name in ("_physical_devices", "_logical_devices")
    )
    version = attribute("tensorflow", "__version__")
    return {"tensorflow": version and str(version), "lists_gpu": listed, "uses_gpu": used}


def _before_fork() -> None:
    """Python warns of a fork beside other threads. Ours must not be the reason."""
    if sys.version_info >= (3, 12) and clocks.HAS_CLOCKS and len(clocks.of_all_threads()) == 2:
        import warnings

        warnings.filterwarnings("ignore", "This process .* is multi-threaded", DeprecationWarning)


def start(folder: str) -> None:
    samplers: list[Sampler] = []

    def begin() -> None:
        try:
            for inherited in samplers:
                inherited.is_stopped = True
            samplers[:] = [Sampler(folder)]
            _thread.start_new_thread(samplers[0].run, ())
        except Exception:  # Such as a limit on threads.
            return

    begin()
    atexit.register(lambda: samplers[0].finish())
    if sys.platform != "win32":
        os.register_at_fork(before=_before_fork, after_in_child=begin)
