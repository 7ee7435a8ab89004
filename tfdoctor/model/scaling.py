"""How training scales over workers."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from tfdoctor.model.document import Document
from tfdoctor.model.facts import Record
from tfdoctor.model.findings import Finding, Unchecked

MODELS = ("small", *(f"efficientnet-b{number}" for number in range(8)))
STRATEGIES = {
    "mirrored": "MultiWorkerMirroredStrategy",
    "nccl": "MultiWorkerMirroredStrategy with NCCL",
    "horovod": "Horovod",
}


class Place(Record, frozen=True):
    """Where one rank ran."""

    node: str
    threads: int
    gpu: int | None  # Its number among those that the rank could see.


class ScaleRun(Record, frozen=True):
    workers: int
    throughput: float  # Of all the workers together.
    low: float
    high: float
    source: str  # The strategy, or the log file.
    communication: float | None = None  # Its share of a step's time.
    per_worker: float = 0
    speed_up: float = 1  # Against the run of that strategy with the fewest workers.
    efficiency: float = 1
    places: tuple[Place, ...] = ()  # By rank, if it was measured.


class ScaleResult(Document, frozen=True, kw_only=True, tag="scale"):
    title: str
    unit: str
    runs: tuple[ScaleRun, ...]
    findings: tuple[Finding, ...]
    unknown: tuple[Unchecked, ...]


class FailedRun(NamedTuple):
    workers: int
    why: str
    has_started: bool = True  # False if the scheduler never ran it.


class Series(NamedTuple):
    """One way of training, on ever more workers."""

    runs: Sequence[ScaleRun]
    strategy: str = ""
    failures: Sequence[FailedRun] = ()
    label: str = ""  # What sets it apart, where there are several.


def with_efficiency(runs: Sequence[ScaleRun]) -> list[ScaleRun]:
    ordered = sorted(runs, key=lambda run: run.workers)
    return [
        replace(
            run,
            per_worker=run.throughput / run.workers,
            speed_up=run.throughput / ordered[0].throughput,
            efficiency=run.throughput / run.workers / (ordered[0].throughput / ordered[0].workers),
        )
        for run in ordered
    ]
