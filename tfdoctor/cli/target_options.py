"""The options that name a target, and the worker that they lead to."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import click

from tfdoctor.base.errors import BadInput
from tfdoctor.cli.output_options import PATH
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.saved_files import load_snapshot_or_run
from tfdoctor.collect.target.locate import find_target
from tfdoctor.collect.target.worker import Limits, Worker
from tfdoctor.knowledge.matrix.load import load_matrix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.measurements import BenchResult, snapshot_of
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.progress import ProgressDisplay

_LONGEST_TIMEOUT_SECONDS = 86_400


quick_option = click.option(
    "--quick", is_flag=True, help="Go by files alone; do not import TensorFlow."
)
snapshot_option = click.option(
    "--snapshot",
    "saved",
    type=PATH,
    metavar="FILE",
    help="Use a saved snapshot, not this machine.",
)
matrix_option = click.option(
    "--matrix",
    type=PATH,
    metavar="FILE",
    callback=lambda _, __, file: load_matrix(file),
    help="Add a site's own builds and limits to the compatibility matrix.",
)


@dataclass(frozen=True)
class TargetOptions:
    python: str | None
    via: str | None
    timeout: float | None

    def __post_init__(self) -> None:
        seconds, longest = self.timeout, _LONGEST_TIMEOUT_SECONDS
        is_sound = isinstance(seconds, int | float) and 0 < seconds <= longest  # NaN is not.
        if seconds is not None and not is_sound:
            raise BadInput(f"The timeout must be more than 0 seconds, and at most {longest:,}.")

    @property
    def limits(self) -> Limits:
        return Limits() if self.timeout is None else Limits(self.timeout, self.timeout)

    @contextlib.contextmanager
    def open(self) -> Iterator[tuple[Worker, ProgressDisplay]]:
        target = find_target(self.python, self.via)
        with ProgressDisplay() as progress, Worker(target, self.limits, progress.waiting) as worker:
            yield worker, progress

    def snapshot(self, matrix: Matrix, *, quick: bool, saved: Path | None = None) -> Snapshot:
        return snapshot_of(self.snapshot_or_run(matrix, quick=quick, saved=saved))

    def snapshot_or_run(
        self, matrix: Matrix, *, quick: bool, saved: Path | None
    ) -> Snapshot | BenchResult:
        if saved is None:
            with self.open() as (worker, _):
                return take_snapshot(LiveTensorFlow(worker), matrix, quick=quick)
        if self.python is not None or self.via is not None:
            raise click.UsageError("--snapshot is the target: leave out --python and --via.")
        return load_snapshot_or_run(saved)


def target_options(command: Callable[..., object]) -> Callable[..., object]:
    """The command receives them together, as `target`."""

    @functools.wraps(command)
    def with_target(
        python: str | None, via: str | None, timeout: float | None, **others: object
    ) -> object:
        return command(target=TargetOptions(python, via, timeout), **others)

    python = click.option(
        "--python",
        metavar="PATH",
        help="The interpreter or environment folder to examine. Default: tfdoctor's own if it "
        "has TensorFlow, then VIRTUAL_ENV, CONDA_PREFIX and PATH.",
    )
    via = click.option(
        "--via",
        metavar="PREFIX",
        help='Start that interpreter through a command, such as "apptainer exec tf.sif".',
    )
    timeout = click.option(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"The time limit of each step. Default: {Limits.tensorflow:g} for the import and "
        f"for ops, {Limits.probe:g} for other probes.",
    )
    return python(via(timeout(with_target)))
