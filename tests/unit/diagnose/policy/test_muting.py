"""What can switch a gate off, and what cannot."""

from pathlib import Path

import pytest

from tests.support.in_process import invoke, invoke_check
from tests.support.machines import CPU_BUILD, GPU_NODE, LOGIN_NODE
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, edit, quick, trained, with_card
from tfdoctor.base.node_patterns import is_named
from tfdoctor.diagnose import check, engine
from tfdoctor.diagnose.rules import Rule
from tfdoctor.model.findings import Severity
from tfdoctor.model.live import Failure

BROKEN = FIXTURES / "tf2.10-numpy2.json"
WAIVE_UNMET = '[[waivers]]\nrule = "policy.unmet"\nreason = "Ticket 7"\n'
EVERY_MUTING = ['fail_on = "never"', '[severities]\n"policy.unmet" = "info"', WAIVE_UNMET]


def checked(snapshot, policy="", *options):
    if policy:
        Path("tfdoctor.toml").write_text(policy)
    file = snapshot if isinstance(snapshot, Path) else save("node7.json", snapshot)
    return invoke_check("--snapshot", file, *options)


def errors(outcome):
    return [finding for finding in outcome.findings if finding["severity"] == "error"]


@pytest.mark.parametrize(
    ("policy", "options"),
    [
        ("", ["--ignore", "packages.numpy-abi"]),
        ('[[waivers]]\nrule = "packages.numpy-abi"\nreason = "Ticket 7"', []),
        ('[severities]\n"packages.numpy-abi" = "warning"', []),
    ],
)
def test_muting_a_cause_does_not_mute_the_failed_import(policy, options):
    outcome = checked(BROKEN, policy, *options)
    (error,) = errors(outcome)
    assert (outcome.code, error["rule"]) == (1, "import.failed")
    assert "It follows from packages.numpy-abi" in error["evidence"][-1]
    assert "numpy<2" in error["fix"]["commands"][0]


def test_muting_an_effect_does_not_mute_its_cause():
    outcome = checked(BROKEN, "", "--ignore", "import")
    assert (outcome.code, outcome.rules, outcome.finding["effects"]) == (
        1,
        ["packages.numpy-abi"],
        [],
    )


def test_a_policy_sees_a_finding_that_is_folded():
    cpu_only = edit(with_card(HEALTHY), environment__tensorflow=CPU_BUILD)
    assert checked(cpu_only).code == 0
    outcome = checked(cpu_only, '[severities]\n"gpu.unused" = "error"')
    assert outcome.code == 1
    assert [effect["rule"] for effect in outcome.finding["effects"]] == ["gpu.unused"]


@pytest.mark.parametrize(
    "naming", ['culprit = "gpu"', 'requirement = "gpu-memory"', 'requirement = "GPU_memory_gib"']
)
def test_a_waiver_for_gpu_memory_does_not_waive_the_gpus(naming):
    policy = f"[require]\ngpus = 1\ngpu_memory_gib = 80\n{WAIVE_UNMET}{naming}"
    assert checked(GPU_NODE, policy).code == 0
    outcome = checked(HEALTHY, policy)
    assert [error["requirement"] for error in errors(outcome)] == ["gpus"]


@pytest.mark.parametrize(("nodes", "code"), [('"node[1-8]"', 0), ('["g*", "node8"]', 1)])
def test_a_waiver_for_some_nodes(nodes, code):
    outcome = checked(HEALTHY, f"[require]\ngpus = 1\n{WAIVE_UNMET}nodes = {nodes}")
    assert outcome.code == code
    assert ("policy.unused-waiver" in outcome.rules) == bool(code)


def test_a_waiver_for_one_of_the_nodes_of_hardware():
    nodes = [word for name in "ab" for word in ("--hardware", save(f"{name}.json", GPU_NODE))]
    outcome = checked(LOGIN_NODE, f'[require]\ngpus = 2\n{WAIVE_UNMET}nodes = "a"', *nodes)
    assert [error["nodes"] for error in errors(outcome)] == [["b"]]


def test_a_waiver_for_one_of_the_failed_nodes_of_a_cluster():
    Path("nodes").mkdir()
    save("nodes/n1.json", HEALTHY)
    for name in ("n2", "n3"):
        Path(f"nodes/{name}.json").write_text("")
    waiver = '[[waivers]]\nrule = "cluster.node-failed"\nreason = "In repair"\nnodes = "{}"\n'
    Path("tfdoctor.toml").write_text(waiver.format("n2") + waiver.format("n9"))
    outcome = invoke("cluster", "--from", "nodes", "--format", "json")
    assert [error["nodes"] for error in errors(outcome)] == [["n3"]]
    assert outcome.findings[-1]["title"] == "A waiver matches nothing: cluster.node-failed, n9"
    assert checked(HEALTHY).rules == []  # `check` does not run that rule.


@pytest.mark.parametrize(
    ("pattern", "named", "others"),
    [
        ("g[01-16,20]", ["g01", "G16", "g20"], ["g1", "g17", "g011", "xg01"]),
        ("n1[1-3],login*", ["n12", "login2"], ["n2", "n14"]),
        ("r[1-2]n[1-10]", ["r2n10"], ["r3n1", "r1n01"]),
    ],
)
def test_node_patterns(pattern, named, others):
    assert [name for name in named + others if is_named(name, pattern)] == named


@pytest.mark.parametrize("policy", EVERY_MUTING)
def test_only_a_policy_that_was_named_mutes_a_typed_requirement(policy):
    assert checked(HEALTHY, policy, "--require", "gpu").code == 1
    junit = invoke("check", "--snapshot", "node7.json", "--require", "gpu", "--format", "junit")
    assert 'failures="1"' in junit.stdout
    assert checked(HEALTHY, policy, "--require", "gpu", "--policy", "tfdoctor.toml").code == 0
    assert checked(HEALTHY, f"{policy}\n[require]\ngpus = 1").code == 0


def test_what_is_ignored_is_listed():
    options = ("--require", "gpu", "--ignore", "policy")
    outcome = checked(HEALTHY, "", *options)
    assert [entry["rule"] for entry in outcome.json["ignored"]] == ["policy.unmet"]
    shown = invoke("check", "--snapshot", "node7.json", *options).words
    assert "Ignored: Required, but not met: 1 GPU (policy.unmet)." in shown


@pytest.mark.parametrize(
    ("snapshot", "rules"),
    [
        (trained(HEALTHY), []),
        (HEALTHY, ["policy.unverified"]),
        (quick(HEALTHY), ["policy.unverified"]),
        (trained(HEALTHY, Failure("crashed", "it died of SIGSEGV")), ["policy.unmet"]),
        (BROKEN, ["policy.unmet"]),
    ],
)
@pytest.mark.parametrize("policy", EVERY_MUTING)
def test_nothing_but_a_training_step_meets_works(snapshot, rules, policy):
    options = ("--require", "works", "--policy", "tfdoctor.toml", "--select", "threads")
    outcome = checked(snapshot, policy, *options, "--ignore", "policy")
    assert (outcome.code, [error["rule"] for error in errors(outcome)]) == (len(rules), rules)
    assert checked(snapshot, policy, *options, "--fail-on", "never").code == 0


def test_works_is_judged_where_tensorflow_ran():
    options = ("--require", "works,gpu", "--hardware", save("gpu.json", GPU_NODE))
    assert checked(trained(LOGIN_NODE), "", *options).code == 0


@pytest.mark.rule_crashes
def test_a_rule_that_crashes_fails_the_gate_and_costs_no_other_finding(monkeypatch):
    crashing = Rule("cpu.emulated", Severity.INFO, "", "check", lambda *_: 1 / 0, checks="the CPU")
    others = [rule for rule in check.RULES.all() if rule.id != crashing.id]
    monkeypatch.setattr(check.RULES, "all", lambda: [crashing, *others])
    assert checked(BROKEN).rules == [engine.RULE_CRASHED.id, "packages.numpy-abi"]
    outcome = checked(HEALTHY)
    assert outcome.code == 1
    assert "ZeroDivisionError" in outcome.finding["evidence"][0]
    assert [entry["what"] for entry in outcome.json["unknown"]] == ["the CPU"]
    assert checked(HEALTHY, "", "--ignore", "cpu.emulated").code == 0
