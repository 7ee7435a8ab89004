"""`cluster`, `scale` and the manual's recipes under a real Slurm that shares its nodes."""

import contextlib
import json
import os
import re
import shutil

import pytest

from tests.support.host import CPUS
from tests.support.program import REPOSITORY, eventually
from tests.support.rigs import new_rig

pytestmark = [pytest.mark.site, pytest.mark.cluster, pytest.mark.slow]

JSON = ("--format", "json")
WAYS_TO_ASK_FOR_GPUS = [
    "--gres=gpu:4",
    "--gpus=8",
    "--gpus-per-node=4",
    "--gpus-per-task=1 --ntasks=8 --cpus-per-task=2",
    "--gpus=8 --ntasks-per-gpu=1",
    "--gres=gpu:4 --cpus-per-gpu=2 --mem-per-gpu=2G",
    "--exclusive",
]


@pytest.fixture(scope="module")
def site():
    if not os.path.exists("/usr/sbin/slurmd"):
        pytest.skip("needs Debian's slurmctld, slurmd and slurm-client")
    with new_rig() as rig, rig.site():
        yield rig


@pytest.fixture
def rig(site):
    eventually(lambda: not site.ask("squeue", "--noheader"))  # sinfo may lag behind.
    site.tasks()
    return site


def cluster(rig, *options, under=()):
    return rig.doctor("cluster", "--quick", "--wait", 2, *options, *JSON, under=under)


def nodes_of(outcome):
    return {node["name"]: (node["status"], node["why"]) for node in outcome.json["nodes"]}


def in_a_job(request):
    return ["salloc", "--quiet", "--partition=gpu", "--nodes=2", *request.split()]


def only_placed(rig, *options, under=()):
    """`scale` with ranks that end at once, since sixteen TensorFlows would take minutes."""
    program = rig.folder / "ends"
    program.write_text('#!/bin/sh\ncase "$*" in *rank=*) exit 1 ;; esac\nexec "$@"\n')
    program.chmod(0o755)
    target = ("--via", program, "--python", rig.folder / "env")
    return rig.doctor("scale", *options, *target, *JSON, under=under)


@contextlib.contextmanager
def taken(rig, node):
    with rig.running("srun", "--partition=cpu", f"--nodelist={node}", "--exclusive", "sleep", "99"):
        eventually(lambda: rig.state(node) == "allocated")
        yield


def test_a_healthy_node_passes_by_what_it_has_in_a_partition_of_ten_minutes(rig):
    gate = ("--require", f"cpus>={len(CPUS)},memory>=5", "--fail-on", "warning")
    outcome = rig.doctor("cluster", "--nodes", "c1", *gate, *JSON)
    assert (outcome.code, nodes_of(outcome)) == (0, {"c1": ("checked", None)}), outcome.stdout


def test_a_timing_gets_the_whole_node(rig):
    outcome = rig.doctor("cluster", "--nodes", "c1", "--bench", *JSON)
    assert nodes_of(outcome)["c1"][0] == "checked"
    assert set(rig.tasks()) == {"c1 cpus=16 gpus="}


def test_drained_and_sleeping_nodes_are_named_and_left_alone(rig):
    assert nodes_of(cluster(rig, "--partition", "other")) == {
        "d1": ("down", "Slurm lists it as drained: bad DIMM | B2"),
        "s1": ("busy", "it is powered down, and --wake was not given"),
    }
    assert not (rig.work / "woken").exists()


def test_a_sleeping_node_is_woken_when_asked_for(rig):
    boots = "until [ -e woken ]; do sleep 1; done; sleep 4; exec /usr/sbin/slurmd -D -b -N s1"
    with rig.running("sh", "-c", boots):  # That takes longer than --wait.
        outcome = cluster(rig, "--nodes", "s1", "--wake")
        rig.power_down("s1")
    (rig.work / "woken").unlink()
    assert nodes_of(outcome) == {"s1": ("checked", None)}


def test_outside_a_job_it_asks_for_all_gpus(rig):
    assert cluster(rig, "--partition", "gpu").code == 0
    assert rig.tasks() == ["g1 cpus=1 gpus=4", "g2 cpus=1 gpus=4"]


@pytest.mark.parametrize("asked", WAYS_TO_ASK_FOR_GPUS)
def test_inside_a_job_it_sees_all_of_a_nodes_gpus(rig, asked):
    outcome = cluster(rig, under=in_a_job(asked))
    assert outcome.code == 0, outcome.stdout
    assert [task.split()[::2] for task in rig.tasks()] == [["g1", "gpus=4"], ["g2", "gpus=4"]]


@pytest.mark.parametrize("job", [[], in_a_job("--gres=gpu:4")], ids=["outside", "inside"])
def test_variables_that_srun_reads_as_options_do_not_cut_off_the_probe(rig, job):
    variables = ["SLURM_UNBUFFEREDIO=1", "SLURM_STDOUTMODE=log", "SLURM_STDINMODE=none"]
    if job:
        variables += ["SLURM_EXCLUSIVE=", "SLURM_EXPORT_ENV=NONE"]
    outcome = cluster(rig, "--nodes", "g1", under=[*job, "env", *variables])
    assert nodes_of(outcome) == {"g1": ("checked", None)}


def test_a_job_with_other_gpus_on_each_node(rig):
    assert cluster(rig, under=in_a_job("--gpus=5")).code == 0
    assert rig.tasks() == ["g1 cpus=1 gpus=4", "g2 cpus=1 gpus=1"]
    only_placed(rig, "--workers", "5,5", under=in_a_job("--gpus-per-task=1 --ntasks=5"))
    assert rig.tasks() == ["g1 cpus=4 gpus=4"] * 4 + ["g2 cpus=1 gpus=1"]


def test_options_inside_a_job_are_used_or_refused(rig):
    job = in_a_job("--gres=gpu:4")
    assert cluster(rig, "--gres", "gpu:2", "--partition", "gpu", under=job).code == 0
    assert rig.tasks() == ["g1 cpus=1 gpus=2", "g2 cpus=1 gpus=2"]
    refused = cluster(rig, "--partition", "cpu", under=job)
    assert (refused.code, "cannot be used inside Slurm job" in refused.stderr) == (2, True)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        (("--gres", "gpu:1"), "Slurm says: Requested node configuration is not available"),
        (("--launcher-args=--time=3-0",), "Slurm held it back: PartitionTimeLimit"),
    ],
)
def test_a_refusal_has_slurms_reason_and_fails_the_gate(rig, options, why):
    outcome = cluster(rig, "--nodes", "c1", *options)
    assert (outcome.code, outcome.rules) == (1, ["cluster.job-refused"])
    assert nodes_of(outcome) == {"c1": ("failed", why)}


def test_a_refusal_on_some_nodes_costs_the_others_nothing(rig):
    outcome = cluster(rig, "--nodes", "c1,g1", "--gres", "gpu:4")
    assert [status for status, _ in nodes_of(outcome).values()] == ["failed", "checked"]


def test_a_share_of_the_nodes_can_be_required(rig):
    with taken(rig, "c2"):
        codes = [
            cluster(rig, "--partition", "cpu", "--require", f"nodes>={n}%").code for n in (50, 51)
        ]
    assert codes == [0, 1]


def test_nodes_in_maintenance_are_checked_with_their_reservation(rig):
    user = rig.ask("id", "--user", "--name").strip()
    terms = f"nodes=c2 users={user} starttime=now duration=60 flags=maint,ignore_jobs"
    rig.ask("scontrol", "create", "reservation", "reservationname=maint", *terms.split())
    try:
        eventually(lambda: rig.state("c2") == "maint")
        assert nodes_of(cluster(rig, "--partition", "cpu"))["c2"][0] == "busy"
        outcome = cluster(rig, "--launcher-args=--reservation=maint")
    finally:
        rig.ask("scontrol", "delete", "reservationname=maint")
    assert nodes_of(outcome) == {"c2": ("checked", None)}


def test_slurms_grant_of_memory_counts_without_a_cgroup(rig):
    options = ("--quick", "--via", "srun --mem=1G", "--require", "memory>=16", *JSON)
    findings = rig.doctor("check", *options).findings
    assert [own["evidence"] for own in findings if own["requirement"]] == [
        ["The process may use 1.0 GiB."]
    ]


def test_the_manuals_job_script_runs_its_training_only_past_the_gate(rig):
    manual = (REPOSITORY / "docs" / "clusters.md").read_text()
    (script,) = re.findall(r"(?s)```\n(#!/bin/bash\n#SBATCH.*?)```", manual)
    (rig.work / "train.py").write_text("open('trained', 'w')")
    activate = f"export PATH={rig.folder}/env/bin:$PATH\ntfdoctor "
    # The rig's GPUs are no real ones, so the script as it stands must stop.
    for requirement, trains in (("gpus>=4", False), ("works", True)):
        text = script.replace("\ntfdoctor ", f"\n{activate}").replace("gpus>=4", requirement)
        (rig.work / "job.sh").write_text(text)
        rig.ask("sbatch", "--wait", "--output=job.out", "job.sh")
        assert "2 of 2 nodes checked" in (rig.work / "job.out").read_text()
        assert (rig.work / "trained").exists() is trains


@pytest.mark.parametrize(
    "options", [(), ("--gres", "gpu:4"), ("--launcher-args=--gpus-per-task=1",)]
)
def test_scale_asks_for_a_gpu_and_a_share_of_cpus_for_each_rank(rig, options):
    only_placed(rig, "--workers", "8,8", "--partition", "gpu", *options)
    assert rig.tasks() == ["g1 cpus=32 gpus=4"] * 4 + ["g2 cpus=32 gpus=4"] * 4


@pytest.mark.parametrize("asked", WAYS_TO_ASK_FOR_GPUS)
def test_scale_inside_a_job_has_as_many_gpus_as_ranks_on_each_node(rig, asked):
    only_placed(rig, "--workers", "8,8", under=in_a_job(asked))
    given = [task.split()[::2] for task in rig.tasks()]
    assert given == [["g1", "gpus=4"]] * 4 + [["g2", "gpus=4"]] * 4


def test_scale_trains_behind_a_prefix_that_drops_the_variables_and_shows_the_placement(rig):
    target = ("--via", f"{shutil.which('env')} -i", "--python", rig.folder / "env")
    outcome = rig.doctor(
        "scale", "--workers", "2,2", "--partition", "cpu", *target, "--output", "s.json"
    )
    assert "2 workers ran on c[1-2], up to 1 on each" in outcome.words
    (run,) = json.loads((rig.work / "s.json").read_text())["runs"]
    assert run["throughput"] > 0


def test_scale_says_that_it_waits_and_that_is_no_failure_of_training(rig):
    with taken(rig, "c2"):
        outcome = only_placed(
            rig, "--workers", "2,2", "--partition", "debug", "--wait", 3, "--timeout", 2
        )
    assert "Waiting in Slurm's queue (Resources)" in outcome.stderr, outcome.stdout
    assert outcome.rules == ["scale.not-started"]
    jobs = rig.ask("squeue", "--states=CANCELLED", "--name=tfdoctor", "--format=%l", "--sort=i")
    assert jobs.split()[-1] == "2:00"


ENDS_A_STALLED_SRUN = """
import os, signal, time
from tfdoctor.collect.target.child import Child
srun = Child(["srun", "--partition=cpu", "sh", "-c", "echo started; sleep 300"])
while "started" not in srun.output.text():
    time.sleep(0.1)
os.kill(srun.pid, signal.SIGSTOP)
srun.end(idle=False)
print("ended")
"""


def test_an_srun_that_must_be_killed_leaves_no_job_behind(rig):
    assert rig.ask(rig.folder / "env/bin/python", "-c", ENDS_A_STALLED_SRUN) == "ended\n"
    eventually(lambda: not rig.ask("squeue", "--noheader"))
