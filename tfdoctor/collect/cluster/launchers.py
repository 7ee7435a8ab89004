"""Which nodes there are, and the commands that run something on them."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tfdoctor.base.command_log import log_command
from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.base.text import decode, read_text
from tfdoctor.base.wording import quote

_ASKING_SECONDS = 60
_NAME = re.compile(r"\w[\w.-]*")
_DOWN = re.compile(r"down|drain|fail|inval|unk|error|\*$")
_NOT_FREE = re.compile(r"alloc|maint|reserved|reboot|future")
BUSY = re.compile(
    r"nodes are busy|Immediate execution impossible|temporarily disabled"
    r"|Unable to allocate.*(?:busy|not available|timed out)"
)


@dataclass(frozen=True)
class Slurm:
    partition: str | None
    options: Sequence[str]  # For the jobs that it asks for.

    @property
    def is_in_a_job(self) -> bool:
        return "SLURM_JOB_ID" in os.environ

    @property
    def _where(self) -> list[str]:
        return [f"--partition={self.partition}"] if self.partition else []

    def nodes(self, named: str | None) -> dict[str, str]:
        """Each with Slurm's word for its state; "" in our own job."""
        if self.is_in_a_job:
            ours = os.environ.get("SLURM_JOB_NODELIST", "")
            states = dict.fromkeys(_ask(["scontrol", "show", "hostnames", ours]).split(), "")
        else:
            listed = _ask(["sinfo", "--Node", "--noheader", "--format=%N %T %P", *self._where])
            rows = [row for row in map(str.split, listed.splitlines()) if len(row) == 3]
            states = {}
            for name, state, partition in rows:
                states.setdefault(name, f"{state} {partition.rstrip('*')}")
        if named is None:
            return states
        wanted = _checked(_ask(["scontrol", "show", "hostnames", "--", named]).split())
        if strangers := [name for name in wanted if name not in states]:
            whole = "job" if self.is_in_a_job else "cluster or partition"
            raise BadInput(f"{strangers[0]} is not a node of this {whole}.")
        return {name: states[name] for name in wanted}

    def on_node(self, name: str, state: str, wait_seconds: int) -> list[str]:
        srun = ["srun", "--nodes=1", "--ntasks=1", f"--nodelist={name}", "--cpu-bind=none"]
        if self.is_in_a_job:
            # As variables, which a Slurm too old to know these options ignores.
            return ["env", "SLURM_OVERLAP=1", "SLURM_WHOLE=1", *srun]
        job = ["--job-name=tfdoctor", f"--immediate={wait_seconds}"]
        return [*srun, *job, f"--partition={state.split()[1]}", *self.options]

    def ranks(self, count: int) -> list[str]:
        if self.is_in_a_job:
            nodes = min(count, int(os.environ.get("SLURM_JOB_NUM_NODES") or 1))
            return ["srun", f"--ntasks={count}", f"--nodes={nodes}", *self.options]
        return ["srun", f"--ntasks={count}", "--job-name=tfdoctor", *self._where, *self.options]


@dataclass(frozen=True)
class Mpirun:
    hostfile: Path | None
    options: Sequence[str]

    def nodes(self, named: str | None) -> dict[str, str]:
        file = self.hostfile or os.environ.get("PBS_NODEFILE")
        if named is not None:
            names = named.replace(",", " ").split()
        elif file:
            names = _hosts_in(Path(file))
        else:
            names = os.environ.get("LSB_MCPU_HOSTS", "").split()[::2]
        if not names:
            raise BadInput("mpirun cannot list nodes. Name them with --nodes or --hostfile.")
        return dict.fromkeys(_checked(names), "")

    def on_node(self, name: str, state: str, wait_seconds: int) -> list[str]:
        return ["mpirun", "-np", "1", "--host", name, "--bind-to", "none", *self.options]

    def ranks(self, count: int) -> list[str]:
        hosts = ["--hostfile", str(self.hostfile)] if self.hostfile else []
        return ["mpirun", "-np", str(count), *hosts, "--bind-to", "none", *self.options]


Launcher = Slurm | Mpirun


def is_down(state: str) -> bool:
    return bool(_DOWN.search(state.partition(" ")[0]))


def is_taken(state: str) -> bool:
    return bool(_NOT_FREE.search(state.partition(" ")[0]))


def require_program(name: str) -> None:
    if shutil.which(name) is None:
        raise BadInput(
            f"There is no `{name}` on PATH. Load its module, or choose another --launcher."
        )


def _hosts_in(file: Path) -> list[str]:
    """As Open MPI, MPICH, PBS and SGE write them, with one host on a line."""
    names = []
    for number, line in enumerate(read_text(file, 16).splitlines(), start=1):
        host, *rest = re.sub(r"\s*=\s*", "=", line.partition("#")[0]).split() or [""]
        is_from_sge = bool(rest) and rest[0].isdigit()  # Its slots, its queue and its binding.
        if "," in host or not (is_from_sge or all("=" in word for word in rest)):
            raise BadInput(
                f"{file}, line {number}: {quote(line)!r} names more than one host, or has a word "
                "that is no setting such as slots=2. Write one host on a line."
            )
        names.append(host.partition(":")[0])
    return list(filter(None, names))


def _checked(names: list[str]) -> list[str]:
    """A name that starts with a dash would be taken for an option."""
    for name in names:
        if not _NAME.fullmatch(name):
            raise BadInput(f"{name!r:.60} is not a node's name.")
    return names


def _ask(command: list[str]) -> str:
    require_program(command[0])
    log_command(command)
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ASKING_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise CannotExamine(f"`{command[0]}` gave no answer within {_ASKING_SECONDS} s.") from None
    if done.returncode or (done.stderr and not done.stdout):
        raise CannotExamine(f"`{command[0]}` failed: {quote(decode(done.stderr, 'utf-8'))}")
    return decode(done.stdout, "utf-8")
