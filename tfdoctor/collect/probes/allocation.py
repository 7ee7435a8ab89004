"""Puts the affinity, the cgroup, the scheduler and the process's limits together."""

import math
import re

from tfdoctor.collect.probes import linux_cpu, schedulers
from tfdoctor.collect.probes.cgroups import Cgroup
from tfdoctor.collect.probes.text import Files, first_values, lacking, number, parse_cpu_list
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.facts import Unknown
from tfdoctor.model.machine import Cpu

_STATUS, _LIMITS, _HOST = "proc/self/status", "proc/self/limits", "proc/sys/kernel/hostname"
FILE_PATTERNS = (_STATUS, _LIMITS, _HOST)


def read_allocation(
    cpu: Cpu,
    affinity: int | None,
    variables: schedulers.Variables,
    files: Files | None = None,
    cgroup: Cgroup | None = None,
) -> Allocation:
    """`files` and `cgroup` are Linux's."""
    cgroup = cgroup or Cgroup()
    texts = files or {}
    status = first_values(texts.get(_STATUS, ""))
    online = set(linux_cpu.online_cpus(texts))
    mask = parse_cpu_list(status.get("cpus_allowed_list", ""))
    in_mask, in_cpuset = (len(online.intersection(cpus)) for cpus in (mask, cgroup.cpuset))
    allowed = affinity or _least(cpu.logical, in_mask, in_cpuset)
    quota = math.ceil(cgroup.cpu_quota) if isinstance(cgroup.cpu_quota, float) else None
    job = schedulers.read_job(variables, texts.get(_HOST, "").strip())
    launcher, ranks = schedulers.read_ranks(variables)

    def granted(cpus: int | Unknown | None) -> int | None:
        """A scheduler may count cores. Where their threads make up the affinity, it did."""
        if not isinstance(cpus, int):
            return None
        return cpus * cpu.threads_per_core if cpus * cpu.threads_per_core == allowed else cpus

    def limit(name: str) -> int | Unknown | None:
        soft = re.search(rf"^Max {name} +(\S+)", texts.get(_LIMITS, ""), re.MULTILINE)
        if soft is None and files is not None:
            return lacking(files, _LIMITS, f"has no limit on {name}")
        return number(soft[1]) if soft else None

    is_root = status.get("uid", "").split()[:1] == ["0"]  # Its process limit is not enforced.
    address_space = limit("address space")
    return Allocation(
        cpus=_least(allowed, quota, granted(job.cpus) if job else None),
        affinity=allowed,
        node_cpus=_least(cpu.logical, in_cpuset, quota, granted(job.cpus_on_node) if job else None),
        cpu_quota=cgroup.cpu_quota,
        job=job,
        launcher=launcher,
        ranks_on_node=ranks,
        memory_mib=cgroup.memory_mib,
        address_space_mib=address_space >> 20 if isinstance(address_space, int) else address_space,
        processes=_tightest(cgroup.processes, None if is_root else limit("processes")),
        open_files=limit("open files"),
    )


def _least(bound: int | Unknown, *limits: int | None) -> int | Unknown:
    return _tightest(min(filter(None, limits), default=None), bound) or bound


def _tightest(first: int | None, second: int | Unknown | None) -> int | Unknown | None:
    return min(first, second) if first and isinstance(second, int) else first or second
