"""Merging nodes' reports."""

import random
from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.judging import compared, gated, merged, policy_of
from tests.support.machines import GPU_NODE, with_cpus
from tests.support.runs import save
from tests.support.sites import IN_A_WHOLE_NODE, with_ports
from tests.support.snapshots import HEALTHY, edit, saved, with_package
from tests.unit.diagnose.cluster.cases import timings
from tfdoctor.model.allocation import Job
from tfdoctor.model.gpus import Driver


def test_identical_nodes_are_one_group_whatever_the_job_and_the_free_memory():
    busier = edit(with_cpus(GPU_NODE, 128, 64, 32), machine__memory__available_mib=9000)
    report = merged([GPU_NODE, busier, GPU_NODE])
    assert [group.nodes for group in report.groups] == [("n0", "n1", "n2")]
    assert "cluster.odd-node" not in [finding.rule for finding in report.findings]


@pytest.mark.parametrize(
    ("odd", "what"),
    [
        (edit(GPU_NODE, machine__driver=Driver("560.1", "12.6", "560.1")), "NVIDIA's driver"),
        (edit(GPU_NODE, machine__cpu__microcode="0xbad"), "microcode"),
        (edit(GPU_NODE, machine__memory__total_mib=16000), "memory"),
        (edit(GPU_NODE, machine__gpus=GPU_NODE.machine.gpus * 2), "GPUs"),
        (with_package(GPU_NODE, "six", "1.15.0"), "package six"),
    ],
)
def test_the_odd_node_is_the_rare_one_even_if_it_answers_first(odd, what):
    report = merged([odd, GPU_NODE, GPU_NODE])
    (finding,) = [finding for finding in report.findings if finding.rule == "cluster.odd-node"]
    assert finding.nodes == ("n0",)
    assert list(report.groups[1].differences) == [what]


def test_of_many_differences_tensorflows_comes_first_and_the_rest_are_counted():
    report = merged([HEALTHY, HEALTHY, saved("tf2.15-healthy")])
    (finding,) = [finding for finding in report.findings if finding.rule == "cluster.odd-node"]
    packages = [line for line in finding.evidence if line.startswith("package")]
    assert packages[0].startswith("package tensorflow: 2.15")
    assert finding.evidence[-1].startswith(f"And {len(report.groups[1].differences) - 5} more")


def test_a_damaged_file_is_named_as_it_is_and_from_takes_no_choice_of_nodes():
    Path("nodes").mkdir()
    Path("nodes/n1.json").write_text("junk")
    assert "nodes/n1.json is damaged" in invoke("cluster", "--from", "nodes").words
    assert invoke("cluster", "--from", "nodes", "--nodes", "n1").code == 2


def test_memory_that_differs_by_what_the_firmware_keeps_is_the_same():
    sizes = (257_530, 257_541, 257_533, 257_600)
    report = merged([edit(HEALTHY, machine__memory__total_mib=size) for size in sizes])
    assert (len(report.groups), report.findings) == (1, ())


def test_another_kind_of_node_is_neither_odd_nor_slow():
    older = edit(HEALTHY, machine__cpu__model="Xeon E5-2680", machine__memory__total_mib=64000)
    report = merged([HEALTHY] * 4 + [older], timings([100, 101, 99, 100, 30]))
    assert (len(report.groups), report.findings) == (2, ())


def test_stragglers_do_not_hide_each_other_and_noise_is_none():
    noise = random.Random(0)
    speeds = [noise.gauss(100, 4) for _ in range(30)]
    assert merged([HEALTHY] * 30, timings(speeds)).findings == ()
    (finding,) = merged([HEALTHY] * 30, timings([5, 50, 60, 60, 65, *speeds[5:]])).findings
    assert (finding.rule, finding.nodes) == ("cluster.straggler", ("n0", "n1", "n2", "n3", "n4"))


def test_a_damaged_report_fails_the_gate_and_costs_no_other():
    save("good.json", HEALTHY)
    Path("<bad> & co.json").write_text('{"kind": ')
    outcome = invoke("cluster", "--from", ".", "--format", "json")
    assert outcome.code == 1
    assert {node["name"]: node["status"] for node in outcome.json["nodes"]} == {
        "<bad> & co": "failed",
        "good": "checked",
    }


def nodes_by_rule(report):
    return {finding.rule: finding.nodes for finding in report.findings}


def test_a_node_is_judged_by_what_it_has_and_a_job_by_its_grant():
    probed = edit(
        with_cpus(HEALTHY, 16, 16, 1),
        machine__memory__total_mib=128_000,
        allocation__affinity=16,
        allocation__job=Job("Slurm", 1, 1, memory_mib=1024),
    )
    policy = policy_of("[require]\ncpus = 16\nmemory_gib = 16")
    assert merged([probed], policy=policy).findings == ()
    unmet = [own.evidence for own in gated(probed, policy=policy) if own.rule == "policy.unmet"]
    assert unmet == [("The process may use 1 CPU.",), ("The process may use 1.0 GiB.",)]


@pytest.mark.parametrize(
    ("speeds", "slow"),
    [
        ([100, 60, 101, 61, 99, 59, 102, 60], "n1 n3 n5 n7"),
        ([100, 60], "n1"),
        ([100, 98, 60, 61, 59, 60], "n2 n3 n4 n5"),
        ([100, 90], ""),
        ([100, 101, 99, 100, 140], ""),
    ],
)
def test_two_speeds_among_like_nodes(speeds, slow):
    report = merged([HEALTHY] * len(speeds), timings(speeds))
    assert nodes_by_rule(report).get("cluster.straggler", ()) == tuple(slow.split())


@pytest.mark.parametrize(("speeds", "why"), [([100], "no like node"), ([100, 90], "only two")])
def test_too_few_peers_is_said(speeds, why):
    (gap,) = merged([HEALTHY] * len(speeds), timings(speeds)).unknown
    assert why in gap.why


def test_a_whole_rack_that_slowed_is_seen_against_its_own_past():
    before = merged([HEALTHY] * 3, timings([100, 101, 99]))
    report = merged([HEALTHY] * 4, timings([70, 71, 69, 70]), baseline=before)
    assert nodes_by_rule(report) == {"cluster.slower-than-before": ("n0", "n1", "n2")}
    assert [gap.what for gap in report.unknown] == ["the change in speed of n3"]
    assert merged([HEALTHY] * 3, timings([95, 96, 105]), baseline=before).findings == ()


def test_a_baseline_without_speeds_is_refused():
    Path("nodes").mkdir()
    save("nodes/n1.json", HEALTHY)
    assert invoke("cluster", "--from", "nodes", "--output", "old.json").code == 0
    outcome = invoke("cluster", "--from", "nodes", "--baseline", "old.json")
    assert (outcome.code, "has no speeds" in outcome.stderr) == (2, True)


def test_load_is_a_finding_only_on_a_node_that_was_ours_alone():
    busy = [edit(timings([60])[0], load_of_others=0.5)]
    assert nodes_by_rule(merged([IN_A_WHOLE_NODE], busy)) == {"cluster.stray-load": ("n0",)}
    assert merged([edit(IN_A_WHOLE_NODE, allocation__job=Job("Slurm", 1, 1))], busy).findings == ()


def test_a_port_is_held_against_its_peers_and_one_that_nobody_cabled_is_no_finding():
    usual = with_ports(200, 200, 0)
    report = merged([usual, usual, with_ports(200, 0, 0), with_ports(100, 200, 0), with_ports(200)])
    assert sorted(finding.title for finding in report.findings) == [
        "n2: InfiniBand port mlx5_1:1 is down",
        "n3: InfiniBand port mlx5_0:1 is at 100 Gb/s",
        "n4: InfiniBand port mlx5_1:1 is missing",
    ]


def test_a_policy_can_require_a_share_of_the_nodes():
    def rules(percent):
        policy = policy_of(f"[require]\nnodes_percent = {percent}")
        return list(nodes_by_rule(merged([HEALTHY] * 3, unreached=["busy"], policy=policy)))

    assert (rules(75), rules(76)) == ([], ["policy.unmet"])


def test_a_node_without_tensorflow_is_not_said_to_lack_libraries():
    bare = edit(
        GPU_NODE,
        environment__packages=(),
        environment__tensorflow__location=None,
        environment__cuda_libraries=(),
    )
    differences = merged([GPU_NODE, GPU_NODE, bare]).groups[1].differences
    assert {what.split()[0] for what in differences} == {"package"}
    assert not [own for own in compared(GPU_NODE, bare).differences if "library" in own.what]
