"""The parsers of cgroups and of schedulers' variables."""

import pytest

from tests.support.probes import SERVER, V2, cgroup
from tests.support.snapshots import edit
from tfdoctor.collect.probes.allocation import read_allocation
from tfdoctor.collect.probes.cgroups import read_cgroup
from tfdoctor.model.facts import Unknown

V1 = "".join(
    f"c /sys/fs/cgroup/{controller} cgroup rw,{controller} 0 0\n"
    for controller in ("cpu,cpuacct", "memory")
)


def test_version_2_takes_the_tightest_ancestor():
    limits = {
        "a/cpu.max": "150000 100000\n",
        "a/b/cpu.max": "max 100000\n",
        "a/memory.max": "max\n",
        "a/b/memory.max": "4294967296\n",
        "a/b/memory.high": "2147483648\n",
        "a/pids.max": "512\n",
        "other/cpu.max": "1000 100000\n",
    }
    assert cgroup("0::/a/b\n", V2, **limits)[:3] == (1.5, 2048, 512)


def test_version_1_in_a_container_that_sees_only_its_own_group():
    limits = {
        "cpu,cpuacct/cpu.cfs_quota_us": "200000\n",
        "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
        "memory/memory.limit_in_bytes": "9223372036854771712\n",
    }
    membership = "3:cpu,cpuacct:/docker/abc\n2:memory:/docker/abc\n"
    assert cgroup(membership, V1, **limits)[:2] == (2.0, None)
    limits["cpu,cpuacct/cpu.cfs_quota_us"] = "-1\n"
    assert cgroup(membership, V1, **limits).cpu_quota is None


def test_an_unreadable_cgroup_is_unknown_and_not_unlimited():
    assert isinstance(cgroup("0::/job\n", V2).cpu_quota, Unknown)
    assert isinstance(cgroup("0::/\n", V2, **{"memory.max": "4G"}).memory_mib, Unknown)
    assert isinstance(read_cgroup({}, lambda _: {}).cpu_quota, Unknown)


SLURM = {"SLURM_JOB_ID": "7", "SLURM_CPUS_ON_NODE": "32", "SLURM_CPUS_PER_TASK": "8"}


@pytest.mark.parametrize(
    ("variables", "affinity", "cpus", "per_rank"),
    [
        ({}, 64, 64, 64),
        (SLURM, 32, 32, 32),
        ({**SLURM, "SLURM_STEP_TASKS_PER_NODE": "2(x2),4", "SLURM_NODEID": "2"}, 64, 8, 8),
        (
            {**SLURM, "SLURM_STEP_TASKS_PER_NODE": "1", "OMPI_COMM_WORLD_LOCAL_SIZE": "2"},
            32,
            32,
            16,
        ),
        ({"SLURM_JOB_ID": "7", "SLURM_JOB_NODELIST": "n1", "SLURM_CPUS_PER_TASK": "2"}, 64, 64, 64),
        ({"PBS_JOBID": "7.s", "NCPUS": "4"}, 64, 4, 4),
        ({"LSB_JOBID": "7", "LSB_MCPU_HOSTS": "other 16 here.site 6 "}, 64, 6, 6),
        ({"MPI_LOCALNRANKS": "4"}, 64, 64, 16),
        ({"OMPI_COMM_WORLD_LOCAL_SIZE": "4"}, 32, 32, 16),
    ],
    ids=["none", "batch", "srun", "mpirun-in-slurm", "salloc", "pbs", "lsf", "mpich", "by-socket"],
)
def test_the_cpus_that_are_granted(variables, affinity, cpus, per_rank):
    share = read_allocation(SERVER, affinity, variables, {"proc/sys/kernel/hostname": "here\n"})
    assert (share.cpus, share.cpus_per_rank()) == (cpus, per_rank)


def test_a_scheduler_that_counts_cores_grants_their_threads():
    cpu = edit(SERVER, physical=32)
    assert read_allocation(cpu, 16, {"SLURM_JOB_ID": "7", "SLURM_CPUS_ON_NODE": "8"}).cpus == 16
