"""The target that a command is asked about, and the worker that leads to it."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.probes.users_code import with_users_code
from tfdoctor.collect.saved_files import load_snapshot_or_run
from tfdoctor.collect.target.locate import find_target
from tfdoctor.collect.target.worker import Limits, Worker
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.progress import ProgressDisplay

DEFAULT_LIMITS = Limits()
_LONGEST_TIMEOUT_SECONDS = 86_400


@dataclass(frozen=True)
class TargetOptions:
    python: str | None
    via: str | None
    timeout: float | None
    saved: Path | None = None  # A snapshot or a bench result that stands in for the target.
    module: str | None = None  # The environment module that `via` loads.

    def __post_init__(self) -> None:
        seconds, longest = self.timeout, _LONGEST_TIMEOUT_SECONDS
        is_sound = isinstance(seconds, int | float) and 0 < seconds <= longest  # NaN is not.
        if seconds is not None and not is_sound:
            raise BadInput(f"The timeout must be more than 0 seconds, and at most {longest:,}.")

    @property
    def is_named(self) -> bool:
        return self.python is not None or self.via is not None

    @property
    def limits(self) -> Limits:
        return DEFAULT_LIMITS if self.timeout is None else Limits(self.timeout, self.timeout)

    @contextlib.contextmanager
    def open(self) -> Iterator[tuple[Worker, ProgressDisplay]]:
        target = find_target(self.python, self.via)
        with ProgressDisplay() as progress, Worker(target, self.limits, progress.waiting) as worker:
            yield worker, progress

    def snapshot(self, matrix: Matrix, *, quick: bool) -> Snapshot:
        return snapshot_of(self.snapshot_or_run(matrix, quick=quick))

    def snapshot_with_users_code(
        self,
        matrix: Matrix,
        *,
        quick: bool,
        modules: Sequence[str] = (),
        run: ProgramRun | None = None,
    ) -> Snapshot:
        """Also imports `modules` and, unless `quick`, the packages that build on TensorFlow."""
        with self.open() as (worker, _):
            snapshot = take_snapshot(LiveTensorFlow(worker), matrix, quick=quick)
            return with_users_code(snapshot, worker, matrix, modules, run)

    def snapshot_or_run(self, matrix: Matrix, *, quick: bool) -> Snapshot | BenchResult:
        if self.saved is None:
            with self.open() as (worker, _):
                return take_snapshot(LiveTensorFlow(worker), matrix, quick=quick)
        return load_snapshot_or_run(self.saved)
