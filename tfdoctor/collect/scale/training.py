"""Starts the ranks of each training run, and collects their timings."""

import json
import shutil
import statistics
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.base.wording import count
from tfdoctor.collect.cluster.mpirun import Mpirun
from tfdoctor.collect.cluster.slurm import refusal_in
from tfdoctor.collect.cluster.slurm_ranks import SlurmRanks
from tfdoctor.collect.cluster.slurm_state import reason_for_waiting
from tfdoctor.collect.progress import Advance, Tell, at_share
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.bundle import worker_program
from tfdoctor.collect.target.child import Child
from tfdoctor.model.scaling import (
    STRATEGIES,
    FailedRun,
    Place,
    ScaleResult,
    ScaleRun,
    Series,
    with_efficiency,
)
from tfdoctor.model.speed import median_with_interval

_POLL_SECONDS = 0.2
_GRACE_POLLS = 25  # A shared file system may show a file a moment after its writer has ended.
_SAME_WEIGHTS = 1e-4
_QUEUE_POLL_SECONDS = 30  # Each poll is a call to Slurm's controller.
# As arguments, since a container may not pass on the launcher's variables.
_UNDER_SRUN = 'exec "$@" "rank=$SLURM_PROCID" "node=$SLURMD_NODENAME" "cpus=$SLURM_CPUS_PER_TASK"'
_UNDER_MPIRUN = 'exec "$@" "rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-$SLURM_PROCID}}"'


class _Rank(msgspec.Struct):
    error: str | None = None
    shared_seconds: tuple[float, ...] = ()
    alone_seconds: tuple[float, ...] = ()
    checksum: float = 0
    place: Place | None = None


class _RunFailed(Exception):
    pass


class _NotStarted(_RunFailed):
    pass


@dataclass
class Training:
    launcher: SlurmRanks | Mpirun | None
    python: Sequence[str]  # With the --via prefix in front.
    model: str
    batch: int
    threads: int | None  # For each worker. None: its share of its node.
    limit: float
    queue_seconds: float = 0
    _device: str = ""

    def measure(
        self,
        counts: Sequence[int],
        strategies: Sequence[str],
        advance: Advance,
    ) -> tuple[ScaleResult, list[Series]]:
        """Where other strategies are named too, NCCL is left out unless they found a GPU."""
        all_series: list[Series] = []
        for number, strategy in enumerate(strategies):
            if strategy == "nccl" and all_series and self._device != "GPU":
                continue
            runs, failures = [], []
            for done, workers in enumerate(counts):
                share = (number + done / len(counts)) / len(strategies)
                tell = at_share(advance, share)
                tell(f"Training with {STRATEGIES[strategy]} on {count(workers, 'worker')}")
                try:
                    runs.append(self._run(strategy, workers, tell))
                except _RunFailed as error:
                    failures.append(
                        FailedRun(workers, str(error), not isinstance(error, _NotStarted))
                    )
            all_series.append(Series(with_efficiency(runs), strategy, failures))
        if all_series[1:]:
            all_series = [own._replace(label=STRATEGIES[own.strategy]) for own in all_series]
        where = f", on the {self._device}" if self._device else ""
        result = ScaleResult(
            title=f"{self.model} network, batches of {self.batch} for each worker{where}",
            unit="images/s",
            runs=tuple(run for series in all_series for run in series.runs),
            findings=(),
            unknown=(),
        )
        return result, all_series

    def _run(self, strategy: str, workers: int, tell: Tell) -> ScaleRun:
        ranks = self._ranks(strategy, workers, tell)
        checksums = [rank.checksum for rank in ranks]
        if not max(checksums) - min(checksums) <= _SAME_WEIGHTS * max(checksums):
            raise _RunFailed(
                "The workers ended with different weights, so their gradients were not shared."
            )
        places = tuple(rank.place for rank in ranks if rank.place)
        self._device = "CPU" if places[0].gpu is None else "GPU"
        # The slowest rank sets the pace, with communication and without it.
        shared = list(map(max, zip(*(rank.shared_seconds for rank in ranks), strict=True)))
        alone = list(map(max, zip(*(rank.alone_seconds for rank in ranks), strict=True)))
        speed = median_with_interval([workers * self.batch / seconds for seconds in shared])
        talk = statistics.median(
            1 - part / whole for part, whole in zip(alone, shared, strict=True)
        )
        return ScaleRun(
            workers,
            *speed,
            STRATEGIES[strategy],
            max(0.0, talk) if workers > 1 else 0.0,
            places=places,
        )

    def _ranks(self, strategy: str, workers: int, tell: Tell) -> list[_Rank]:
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
            if isinstance(self.launcher, SlurmRanks):
                self._wait_in_the_queue(children[0], folder, tell)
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
            script_line = _UNDER_MPIRUN if isinstance(self.launcher, Mpirun) else _UNDER_SRUN
            shell = ["/bin/sh", "-c", script_line, "sh"]  # Under --export=NONE there is no PATH.
            return [[*self.launcher.ranks(workers), *shell, *self.python, *rank]]
        if strategy == "horovod":
            launch = ["-m", "horovod.runner.launch", "-np", str(workers), self.python[-1]]
            return [[*self.python, *launch, *rank]]
        return [[*self.python, *rank, f"rank={number}"] for number in range(workers)]

    def _wait_in_the_queue(self, srun: Child, folder: Path, tell: Tell) -> None:
        """Until the job has its nodes, so that the wait does not count against the run's limit."""
        start, next_poll, reason = time.monotonic(), 0.0, None
        while srun.exit_status() is None and not any(folder.glob("address-*")):
            said, waited = srun.output.text(), time.monotonic() - start
            is_queued = "queued and waiting" in said and "has been allocated" not in said
            if not is_queued and waited > self.limit:
                return
            if is_queued and waited >= next_poll:
                # A new job has no reason until the scheduler has looked at it.
                next_poll = waited + min(_QUEUE_POLL_SECONDS, 1 + waited)
                earlier, reason = reason, reason_for_waiting(said)
                if reason and reason.startswith("Partition"):
                    raise _NotStarted(f"Slurm would never start it: {reason}.")
                if reason != earlier:
                    tell(f"Waiting in Slurm's queue ({reason})")
            if is_queued and waited > self.queue_seconds:
                raise _NotStarted(f"It was still in Slurm's queue after {waited:.0f} s ({reason}).")
            time.sleep(_POLL_SECONDS)
        if refusal := refusal_in(srun.output.text()):
            raise _NotStarted(f"Slurm says: {refusal}.")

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
                raise _RunFailed(_last_words(ended[0], files[0].parent))
            time.sleep(_POLL_SECONDS)
        raise _RunFailed(f"It did not finish within {self.limit:g} s.")


def _last_words(child: Child, folder: Path) -> str:
    output = child.output.text()
    if f"can't open file '{folder}" in output:
        return (
            "The ranks cannot see the current folder, in which they meet. Run it in a folder that "
            "all nodes share, and bind that into the container."
        )
    # A traceback's frames and srun's list of tasks would push the message itself out.
    lines = [line for line in output.splitlines() if line.strip("- ") and line[:2] != "  "]
    own = [line for line in lines if not line.startswith(("srun: ", "Traceback "))] or lines
    said = " ".join(list(dict.fromkeys(own))[-3:])
    return f"It ended with status {child.exit_status()}. {said}"
