"""The folder through which the samplers get into the job, and their totals come back."""

import contextlib
import marshal
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from tfdoctor.base.privacy import scrub
from tfdoctor.model.trace import Activity, Spot

_SAMPLER = Path(__file__).parents[2] / "in_target" / "sampler"
_SUMS = ("seconds", "calls", "traces", "returns", "float64_seconds", "grown_mib")
_MOST_SPOTS = 1000


class Totals(msgspec.Struct):
    """Of one process, or of several that have ended."""

    spots: list[Spot] = []
    error: str | None = None
    tensorflow: str | None = None
    lists_gpu: bool = False
    uses_gpu: bool = False

    @property
    def standing(self) -> int:
        """A process that uses TensorFlow is served by those that do not; an idle one says least."""
        activities = {spot.activity for spot in self.spots} - {"start-up", "waiting"}
        return 2 if activities - {"python"} else len(activities)

    def by_activity(self) -> Counter[Activity]:
        seconds: Counter[Activity] = Counter()
        for spot in self.spots:
            seconds[spot.activity] += round(spot.seconds * 1000)
        return seconds


class SamplerFolder:
    def __init__(self) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="tfdoctor-watch-"))
        self._running: dict[str, Totals] = {}
        self._ended: dict[int, Totals] = defaultdict(Totals)  # By their standing.
        (self._folder / "totals").mkdir()
        shutil.copytree(_SAMPLER, self._folder / "_tfdoctor_sampler")
        shutil.copy(_SAMPLER / "sitecustomize.py", self._folder)

    def variables(self) -> dict[str, str]:
        entries = filter(None, [str(self._folder), os.environ.get("PYTHONPATH")])
        return {**os.environ, "PYTHONPATH": os.pathsep.join(entries)}

    def close(self) -> None:
        """The samplers stop once it has gone."""
        shutil.rmtree(self._folder / "totals", ignore_errors=True)
        shutil.rmtree(self._folder, ignore_errors=True)

    def read(self) -> dict[Activity, float]:
        """The shares of the time since the last call."""
        fresh: dict[int, Counter[Activity]] = defaultdict(Counter)
        for file in self._folder.glob("totals/*"):
            has_ended = not psutil.pid_exists(int(file.name.partition("-")[0]))
            with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
                if not file.suffix:
                    totals = msgspec.convert(marshal.loads(file.read_bytes()), Totals)
                    before = self._running.get(file.name, Totals())
                    fresh[totals.standing] += totals.by_activity() - before.by_activity()
                    self._running[file.name] = totals
                if has_ended:
                    file.unlink()
            if has_ended and (last := self._running.pop(file.name, None)):
                self._ended[last.standing] = _merged([self._ended[last.standing], last])
        lead = fresh[max((standing for standing in fresh if fresh[standing]), default=0)]
        return {activity: round(part / lead.total(), 3) for activity, part in lead.items()}

    def totals(self) -> Totals:
        """The sum over all processes. Only those of the highest standing give their spots."""
        everyone = [*self._ended.values(), *self._running.values()]
        highest = max((part.standing for part in everyone), default=0)
        spots = _merged(part for part in everyone if part.standing == highest).spots
        spots = [replace(spot, location=spot.location and scrub(spot.location)) for spot in spots]
        return replace(_merged(everyone), spots=spots)


def _merged(parts: Iterable[Totals]) -> Totals:
    spots: dict[object, Spot] = {}
    merged = Totals()
    for part in parts:
        merged.error = part.error or merged.error
        merged.tensorflow = part.tensorflow or merged.tensorflow
        merged.lists_gpu |= part.lists_gpu
        merged.uses_gpu |= part.uses_gpu
        for spot in part.spots:
            key = spot.activity, spot.location, spot.method, spot.is_xla
            spots[key] = _added(spots[key], spot) if key in spots else spot
    merged.spots = sorted(spots.values(), key=lambda spot: -spot.seconds)[:_MOST_SPOTS]
    return merged


def _added(spot: Spot, other: Spot) -> Spot:
    return replace(
        spot,
        **{name: getattr(spot, name) + getattr(other, name) for name in _SUMS},
        rows=max(spot.rows or 0, other.rows or 0) or None,
        largest_op=max(spot.largest_op or 0, other.largest_op or 0) or None,
    )
