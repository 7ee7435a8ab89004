"""What Slurm says, and the commands that are made for it."""

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.cluster.nodes import ListedNode
from tfdoctor.collect.cluster.slurm import Slurm, refusal_in
from tfdoctor.collect.cluster.slurm_ranks import SlurmRanks
from tfdoctor.collect.cluster.slurm_state import gpus_in, minutes_in
from tfdoctor.collect.cluster.srun_options import value_of
from tfdoctor.collect.target.crashes import describe_crash

GPU_NODES = [ListedNode(f"g{number}", 32, 4, 128000, "idle", "", "gpu") for number in range(4)]


@pytest.fixture(autouse=True)
def outside_a_job(monkeypatch):
    for name in ("SLURM_JOB_ID", "SLURM_RESERVATION"):
        monkeypatch.delenv(name, raising=False)


def status_of(state, options=(), may_wake=False):
    result = Slurm(None, options).left_alone(ListedNode("n", state=state), may_wake)
    return result and result.status


@pytest.mark.parametrize(
    ("states", "status"),
    [
        (["idle", "mixed", "completing", "idle#", "planned"], None),
        (["allocated+", "reserved", "maint", "idle$", "idle~", "idle%", "powered_down"], "busy"),
        (["down*", "idle*", "drained", "draining", "down~", "drained~", "inval"], "down"),
    ],
)
def test_slurms_states(states, status):
    assert {status_of(state) for state in states} == {status}


def test_reserved_and_sleeping_nodes_are_tried_when_asked_for():
    assert status_of("maint", ["--reservation", "work"]) is None
    assert status_of("idle~", may_wake=True) is None
    assert status_of("drained~", may_wake=True) == "down"


@pytest.mark.parametrize(
    ("gres", "gpus"),
    [
        ("(null)", 0),
        ("gpu", 1),
        ("gpu:a100:4(S:0-1),shard:8", 4),
        ("gpu:v100:2(IDX:0,2),gpu:t4:1(IDX:3)", 3),
        ("gpumem:40G", 0),
    ],
)
def test_gpus(gres, gpus):
    assert gpus_in(gres) == gpus


def test_time_limits():
    limits = ("10:00", "1:30:00", "2-00:00:00", "infinite")
    assert list(map(minutes_in, limits)) == [10, 90, 2880, None]


@pytest.mark.parametrize("words", ["-p a", "-pa", "--partition=a", "-p b --partition a"])
def test_an_option_in_each_spelling(words):
    assert value_of(words.split(), "--partition", "-p") == "a"


def test_a_refusal_keeps_the_words_of_a_sites_filter():
    said = (
        "srun: error: Name a project.\nsrun: error: Unable to allocate resources: Access denied\n"
    )
    assert refusal_in(said) == "Name a project; Access denied"


def placed(ranks, options="", nodes=GPU_NODES, most=16):
    return " ".join(SlurmRanks(Slurm("gpu", options.split()), nodes, most, 11).ranks(ranks))


@pytest.mark.parametrize(
    "options", ["", "--gres=gpu:4", "--gpus-per-node 4", "--gpus=16", "--gpus-per-task=1"]
)
def test_each_rank_gets_a_gpu_and_the_same_cpus_in_every_run(options):
    assert placed(16, options) == (
        "srun --job-name=tfdoctor --partition=gpu --time=11 "
        "--ntasks=16 --nodes=4 --ntasks-per-node=4 --gres=gpu:4 --cpus-per-task=8"
    )
    assert "--nodes=1 --ntasks-per-node=1 --gres=gpu:1 --cpus-per-task=8" in placed(1, options)
    assert "--nodes=2 --ntasks-per-node=3 --gres=gpu:3" in placed(6, options)


def test_the_users_own_choices_stand():
    command = placed(4, "--gres=gpu:a100:2,tmp:10G -c 3 --qos=low", most=4)
    assert "--nodes=2 --ntasks-per-node=2 --gres=gpu:a100:2,tmp:10G -c 3 --qos=low" in command


def test_more_workers_than_gpus_are_refused():
    with pytest.raises(BadInput, match="17 workers need a GPU each, and this partition has 16"):
        placed(1, most=17)


def test_a_slurmd_that_does_not_answer_is_no_signal():
    said = "srun: error: Application launch failed: Socket timed out on send/recv operation\n"
    assert describe_crash(140, said).signal is None
    node = Slurm(None, ()).not_started("n2", said)
    assert (node.status, node.was_refused) == ("failed", False)
    assert node.why.startswith("its slurmd did not start the task: Socket timed out")
