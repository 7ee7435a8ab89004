"""Starts the ranks of each training run, and collects their timings."""

import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.base.wording import count
from tfdoctor.collect.cluster.launchers import Launcher
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.bundle import worker_program
from tfdoctor.collect.target.child import Child
from tfdoctor.model.scaling import STRATEGIES, ScaleResult, ScaleRun, Series, with_efficiency
from tfdoctor.model.speed import median_with_interval

_POLL_SECONDS = 0.2
_GRACE_POLLS = 25  # A shared file system may show a file a moment after its writer has ended.
_SAME_WEIGHTS = 1e-4


class _Rank(msgspec.Struct):
    error: str | None = None
    shared_seconds: tuple[float, ...] = ()
    alone_seconds: tuple[float, ...] = ()
    checksum: float = 0
    device: str = ""


class _RunFailed(Exception):
    pass


@dataclass
class Training:
    launcher: Launcher | None
    python: Sequence[str]  # With the --via prefix in front.
    model: str
    batch: int
    threads: int | None  # For each worker. None: its share of its node.
    limit: float
    _device: str = ""

    def measure(
        self,
        counts: Sequence[int],
        strategies: Sequence[str],
        advance: Callable[[str, float], None],
    ) -> tuple[ScaleResult, list[Series]]:
        all_series = []
        for number, strategy in enumerate(strategies):
            runs, failures = [], []
            for done, workers in enumerate(counts):
                doing = f"Training with {STRATEGIES[strategy]} on {count(workers, 'worker')}"
                advance(doing, (number + done / len(counts)) / len(strategies))
                try:
                    runs.append(self._run(strategy, workers))
                except _RunFailed as error:
                    failures.append((workers, str(error)))
            label = STRATEGIES[strategy] if len(strategies) > 1 else ""
            all_series.append(Series(with_efficiency(runs), strategy, failures, label))
        where = f", on the {self._device}" if self._device else ""
        result = ScaleResult(
            title=f"{self.model} network, batches of {self.batch} for each worker{where}",
            unit="images/s",
            runs=tuple(run for series in all_series for run in series.runs),
            findings=(),
            unknown=(),
        )
        return result, all_series

    def _run(self, strategy: str, workers: int) -> ScaleRun:
        ranks = self._ranks(strategy, workers)
        checksums = [rank.checksum for rank in ranks]
        if not max(checksums) - min(checksums) <= _SAME_WEIGHTS * max(checksums):
            raise _RunFailed(
                "The workers ended with different weights, so their gradients were not shared."
            )
        self._device = ranks[0].device
        # The slowest rank sets the pace, with communication and without it.
        shared = list(map(max, zip(*(rank.shared_seconds for rank in ranks), strict=True)))
        alone = list(map(max, zip(*(rank.alone_seconds for rank in ranks), strict=True)))
        speed = median_with_interval([workers * self.batch / seconds for seconds in shared])
        talk = statistics.median(
            1 - part / whole for part, whole in zip(alone, shared, strict=True)
        )
        return ScaleRun(
            workers, *speed, STRATEGIES[strategy], max(0.0, talk) if workers > 1 else 0.0
        )

    def _ranks(self, strategy: str, workers: int) -> list[_Rank]:
        # Other nodes and containers see the current folder, and seldom this machine's /tmp.
        is_remote = self.launcher is not None or len(self.python) > 1
        try:
            parent = Path.cwd() if is_remote else None
            folder = Path(tempfile.mkdtemp(prefix=".tfdoctor-", dir=parent))
        except OSError as error:
            raise BadInput(
                f"The ranks need a current folder that they share and may write: {error.strerror}."
            ) from None
        children: list[Child] = []
        try:
            (folder / "train.py").write_bytes(worker_program(jobs.training.main))
            for command in self._commands(strategy, workers, folder / "train.py"):
                children.append(Child(command))
                children[-1].close_input()
            return self._collect(children, [folder / f"result-{rank}" for rank in range(workers)])
        except OSError as error:
            raise _RunFailed(f"It did not start: {error}.") from None
        finally:
            for child in children:
                child.end(idle=False)
            shutil.rmtree(folder, ignore_errors=True)

    def _commands(self, strategy: str, workers: int, script: Path) -> list[list[str]]:
        settings = {
            "workers": workers,
            "strategy": strategy,
            "model": self.model,
            "batch": self.batch,
            "threads": self.threads,
        }
        rank = [str(script), json.dumps(settings)]
        if self.launcher is not None:
            return [[*self.launcher.ranks(workers), *self.python, *rank]]
        if strategy == "horovod":
            launch = ["-m", "horovod.runner.launch", "-np", str(workers), self.python[-1]]
            return [[*self.python, *launch, *rank]]
        return [[*self.python, *rank, str(number)] for number in range(workers)]

    def _collect(self, children: list[Child], files: list[Path]) -> list[_Rank]:
        deadline = time.monotonic() + self.limit
        grace = _GRACE_POLLS
        while time.monotonic() < deadline:
            present = set(files[0].parent.iterdir())
            written = [file.read_bytes() for file in files if file in present]
            try:
                ranks = [msgspec.json.decode(data, type=_Rank) for data in written]
            except ValueError:
                raise _RunFailed("A worker's timings or weights are not numbers.") from None
            if error := next((rank.error for rank in ranks if rank.error), None):
                raise _RunFailed(scrub(error))
            if len(ranks) == len(files):
                return ranks
            ended = [child for child in children if child.exit_status() is not None]
            if ended and (grace := grace - 1) < 0:
                lines = ended[0].output.text().splitlines()[-6:]
                said = " ".join(line for line in lines if line.strip("- "))
                raise _RunFailed(f"It ended with status {ended[0].exit_status()}. {said}")
            time.sleep(_POLL_SECONDS)
        raise _RunFailed(f"It did not finish within {self.limit:g} s.")
