"""A site's own rules, signatures and fixes."""

import random
from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.judging import explained, gated, merged, policy_of
from tests.support.machines import GPU_NODE
from tests.support.runs import save
from tests.support.snapshots import HEALTHY, edit, with_failed_import, with_variables
from tfdoctor.base.errors import BadInput
from tfdoctor.diagnose.policy.site import SiteSearch
from tfdoctor.model.facts import Unknown
from tfdoctor.model.live import Failure

SIGNATURE = """
[[signatures]]
id = "site.scratch"
phrases = ["Stale file handle"]
title = "Scratch was purged"
fix = "Copy your data again."
link = "https://hpc.example/scratch"
"""


def rule(when):
    return f'[[rules]]\nid = "site.ours"\ntitle = "Ours"\nwhen = {when}\n'


def ours(snapshot, when):
    findings = gated(snapshot, policy=policy_of(rule(when)))
    return [own for own in findings if own.rule in ("site.ours", "policy.bad-site-rule")]


@pytest.mark.parametrize(
    ("fact", "holds", "fails"),
    [
        ("machine.driver.version", 'version = "<600"', 'version = "<535"'),
        ("machine.gpus.name", 'matches = "*a100*"', 'matches = "*H100*"'),
        ("machine.gpus.memory_mib", "at_least = 40000, below = 41000", "below = 40000"),
        ("packages.TensorFlow", 'version = "2.22"', "is_set = false"),
        ("packages.no-such", "is_set = false", 'differs_from = "1"'),
        ("environment.variables.OMP_NUM_THREADS", "equals = 1", "equals = 2"),
        ("environment.python.layout", 'differs_from = "conda"', 'equals = "conda"'),
        ("machine.cpu.flags", 'differs_from = "sve"', 'differs_from = "AVX2"'),
        ("allocation.job", "is_set = false", "is_set = true"),
    ],
)
def test_conditions(fact, holds, fails):
    node = with_variables(GPU_NODE, OMP_NUM_THREADS="1")
    (finding,) = ours(node, f'{{ fact = "{fact}", {holds} }}')
    assert (finding.rule, finding.title) == ("site.ours", "Ours")
    assert finding.evidence[0].startswith(fact)
    assert ours(node, f'[{{ fact = "{fact}", {holds} }}, {{ fact = "{fact}", {fails} }}]') == []


@pytest.mark.parametrize(
    ("when", "reason"),
    [
        ("[]", "no condition"),
        ("{ equals = 1 }", "names no `fact`"),
        ('{ fact = "machine.drivr.version", equals = 1 }', "nearest valid one is `driver`"),
        ('{ fact = "__class__.__init__", is_set = true }', "no `__class__`"),
        ('{ fact = "machine.cpu", equals = 1 }', "group of facts"),
        ('{ fact = "machine.driver.version", below = 535 }', "not a number"),
        ('{ fact = "machine.cpu.model", matches = ".*EPYC.*" }', "no regular expression"),
        ('{ fact = "machine.cpu.model" }', "no test"),
        ('{ fact = "environment.variables.HOME", is_set = true }', "does not record"),
    ],
)
def test_a_rule_that_cannot_be_judged_fails_the_gate_and_costs_no_other_result(when, reason):
    findings = gated(HEALTHY, "gpu", policy=policy_of(rule(when)))
    assert {own.rule for own in findings} == {"policy.bad-site-rule", "policy.unmet"}
    assert reason in findings[0].evidence[0]
    assert findings[0].severity == "error"


def test_an_unknown_fact_is_not_checked():
    save("node.json", edit(HEALTHY, machine__cpu__model=Unknown("no cpuinfo")))
    Path("site.toml").write_text(rule('{ fact = "machine.cpu.model", is_set = false }'))
    outcome = invoke(
        "check", "--snapshot", "node.json", "--policy", "site.toml", "--format", "json"
    )
    assert outcome.findings == []
    assert {"what": "site.ours", "why": "no cpuinfo"} in outcome.json["unknown"]


def test_a_sites_rule_is_found_by_a_variable_and_is_muted_and_merged_as_any_other():
    always = rule('{ fact = "machine.cpu.logical", at_least = 1 }')
    Path("site.toml").write_text(always)
    save("node.json", HEALTHY)
    check = ("check", "--snapshot", "node.json", "--fail-on", "warning")
    assert invoke(*check, TFDOCTOR_POLICY="site.toml").code == 1
    assert invoke(*check, "--ignore", "site", TFDOCTOR_POLICY="site.toml").code == 0
    assert merged([HEALTHY] * 2, policy=policy_of(always)).findings[0].title == "n[0-1]: Ours"


def test_an_id_must_be_the_sites():
    with pytest.raises(BadInput, match=r"line 2: write the id `gpu\.unused` as site\.NAME"):
        policy_of(rule("[]").replace("site.ours", "gpu.unused"))


def test_a_signature_explains_a_log_and_a_failed_import():
    policy = policy_of(SIGNATURE)
    message = "OSError: [Errno 116] stale file handle: 'x'"
    log = f'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n{message}\n'
    (finding,) = explained(log, policy=policy).findings
    assert (finding.rule, finding.log_place) == ("site.scratch", "Line 3")
    assert finding.fix.summary == "Copy your data again. See https://hpc.example/scratch"
    broken = with_failed_import(HEALTHY, Failure("raised", message))
    assert "site.scratch" in [own.rule for own in gated(broken, policy=policy)]


def test_a_phrase_is_found_on_its_line_however_the_log_is_cut():
    chance, (signature,) = random.Random(0), policy_of(SIGNATURE).signatures
    log = b"a line of output\n" * 300 + b"Stale file handle\nmore\n"
    for _ in range(200):
        cuts = sorted(chance.sample(range(len(log)), 300))
        pieces = [log[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        search = SiteSearch([signature])
        assert b"".join(search.through(pieces)) == log
        assert search.found[signature].line == 301


def test_a_sites_words_replace_the_fix_of_that_rule_and_culprit_only():
    policy = policy_of(
        '[[fixes]]\nrule = "policy.unmet"\nculprit = "horovod"\n'
        'fix = "Load our module."\ncommands = "module load Horovod"'
    )
    for_gpu, for_horovod = (own.fix for own in gated(HEALTHY, "gpu", "horovod", policy=policy))
    assert (for_horovod.summary, for_horovod.commands) == (
        "Load our module.",
        ("module load Horovod",),
    )
    assert for_gpu.commands == ()


@pytest.mark.parametrize("release", ["4.18.0-553.el8_10.x86_64", "5.15.0-91-generic", "5.4.0+"])
def test_a_kernels_release_counts_as_its_version(release):
    node = edit(HEALTHY, machine__kernel__release=release)
    assert ours(node, '{ fact = "machine.kernel.release", version = "<6" }')
    assert not ours(node, '{ fact = "machine.kernel.release", version = "<4.18" }')
