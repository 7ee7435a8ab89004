"""Asks Slurm about its nodes, jobs and reservations."""

import os
import re
import shutil
import subprocess
from typing import NamedTuple

from tfdoctor.base.command_log import log_command
from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.base.text import decode
from tfdoctor.base.wording import quote
from tfdoctor.collect.cluster.nodes import ListedNode, checked_names
from tfdoctor.collect.probes.text import number, parse_cpu_list

_ASKING_SECONDS = 60
_COLUMNS = "%N|%c|%G|%m|%T|%P|%l|%a|%E"  # The reason is last, since it may hold anything.
# Any other reason for a wait, such as a limit, will not pass when other jobs end.
_WAITING_FOR_ITS_TURN = re.compile(r"None|Resources|Priority|ReqNodeNotAvail|Reservation|Nodes req")


class JobShare(NamedTuple):
    nodes: list[ListedNode]
    has_gpus_by_node: bool  # It asked for the same on each, as --gres does.


def listed_nodes(partition: str | None) -> list[ListedNode]:
    """Each once, in the first of its partitions that is up."""
    where = [f"--partition={partition}"] if partition else []
    lines = _ask(["sinfo", "--Node", "--noheader", f"--format={_COLUMNS}", *where]).splitlines()
    rows = [row for row in (line.split("|", 8) for line in lines) if len(row) == 9]
    nodes: dict[str, ListedNode] = {}
    for row in sorted(rows, key=lambda row: row[7] != "up"):
        name, cpus, gres, memory, state, its_partition, limit, _, reason = row
        node = ListedNode(
            name,
            number(cpus) or 0,
            gpus_in(gres),
            number(memory) or 0,
            state,
            "" if reason == "none" else reason,
            its_partition.rstrip("*"),
            minutes_in(limit),
        )
        nodes.setdefault(name, node)
    return list(nodes.values())


def default_partition() -> str | None:
    names = _ask(["sinfo", "--noheader", "--format=%P"]).split()
    marked = next((name.rstrip("*") for name in names if name.endswith("*")), None)
    return os.environ.get("SLURM_PARTITION") or marked


def share_of(job: str) -> JobShare:
    record = _ask(["scontrol", "--details", "show", "job", job])
    # For an array's first id, Slurm prints all its tasks.
    own = next((own for own in record.split("\n\n") if own.startswith(f"JobId={job} ")), record)
    nodes = [
        ListedNode(name, len(parse_cpu_list(cpus)), gpus_in(gres))
        for names, cpus, gres in re.findall(r" Nodes=(\S+) CPU_IDs=(\S*).*?GRES\w*=(\S*)", own)
        for name in host_names(names)
    ]
    # A step does not inherit the GPUs that --exclusive brought along unasked.
    ways = set(re.findall(r"TresPer(\w+)=\S*gpu", own))
    return JobShare(nodes, ways == {"Node"})


def cpus_for_jobs(node: ListedNode) -> int:
    """Without those that are kept for the system."""
    found = re.search(r"CPUEfctv=(\d+)", _ask(["scontrol", "show", "node", node.name]))
    return int(found[1]) if found else node.cpus


def reserved_nodes(reservations: str) -> set[str]:
    records = (_ask(["scontrol", "show", "reservation", name]) for name in reservations.split(","))
    lists = (names for record in records for names in re.findall(r"\sNodes=(\w\S*)", record))
    return {name for names in lists for name in host_names(names)}


def seconds_to_wake() -> int:
    found = re.search(r"ResumeTimeout\s*= (\d+)", _ask(["scontrol", "show", "config"]))
    return int(found[1]) if found else 0


def reason_for_waiting(said: str) -> str | None:
    """`said` is srun's output, which names a job that had to queue."""
    if not (job := re.search(r"job (\d+) queued and waiting", said)):
        return None
    try:
        reason = _ask(["squeue", "--states=all", "--noheader", "--format=%r", f"--jobs={job[1]}"])
    except (CannotExamine, BadInput):
        return None
    return reason.strip() or None


def is_waiting_its_turn(reason: str | None) -> bool:
    return reason is None or bool(_WAITING_FOR_ITS_TURN.match(reason))


def host_names(pattern: str) -> list[str]:
    return checked_names(_ask(["scontrol", "show", "hostnames", "--", pattern]).split())


def gpus_in(gres: str) -> int:
    """Of a list such as "gpu:a100:4(S:0-1),shard:8"."""
    entries = (entry.split(":") for entry in re.sub(r"\(.*?\)", "", gres).split(","))
    counts = (number(parts[-1]) for parts in entries if parts[0] == "gpu")
    return sum(1 if count is None else count for count in counts)


def minutes_in(limit: str) -> int | None:
    """Of "10:00" or "2-00:00:00". None for "infinite"."""
    found = re.fullmatch(r"(?:(\d+)-)?(?:(\d+):)?(\d+):\d+", limit)
    if found is None:
        return None
    days, hours, minutes = (int(part or 0) for part in found.groups())
    return (days * 24 + hours) * 60 + minutes


def require_program(name: str) -> None:
    if shutil.which(name) is None:
        raise BadInput(
            f"There is no `{name}` on PATH. Load its module, or choose another --launcher."
        )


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
        complaint = decode(done.stderr or done.stdout, "utf-8")
        raise CannotExamine(f"`{command[0]}` failed: {quote(complaint)}")
    return decode(done.stdout, "utf-8")
