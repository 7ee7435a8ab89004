"""A result, a policy or a matrix with any damage is read or refused."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.documents import POLICY, SITE
from tests.support.in_process import invoke
from tests.support.judging import compared, gated, policy_of, report_on
from tests.support.machines import BUSY, GPU_NODE, LAPTOP, SLURM_JOB, with_gpu
from tests.support.snapshots import FIXTURES, HEALTHY, edit
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.saved_files import load_run
from tfdoctor.knowledge.matrix.load import load_matrix
from tfdoctor.report.bench import comparison_screen
from tfdoctor.report.check import check_screen
from tfdoctor.report.destination import to_json
from tfdoctor.report.pages import comparison_page


@given(st.integers(0, len(POLICY)), st.integers(0, 12), st.text('[]{}="\n.#a1 -', max_size=6))
def test_an_edited_policy_is_read_or_refused(start, length, insert):
    try:
        policy = policy_of(POLICY[:start] + insert + POLICY[start + length :])
    except BadInput as error:
        refusal = str(error)
    else:
        refusal = None
        # HEALTHY has no GPU, so it fails for that exactly where the policy still asks for one.
        findings = gated(HEALTHY, policy=policy)
        unmet = {culprit for finding in findings for culprit in finding.culprits}
        assert ("gpu" in unmet) is bool(policy.require.gpus)
    assert refusal is None or "tfdoctor.toml" in refusal


BENCH = FIXTURES / "bench-tf2.15.json"


def leaves(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value[:2])
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from leaves(child, (*path, key))


DAMAGE = st.sampled_from(
    [None, True, 0, -1, 10**400, 1e308, float("nan"), "", "\x1b[2J", [], {}, {"unknown": "x"}]
)


@given(st.sampled_from(list(leaves(json.loads(BENCH.read_text())))), DAMAGE)
def test_a_damaged_field_is_refused_or_shown_safely(tmp_path_factory, path, damage):
    fields = parent = json.loads(BENCH.read_text())
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = damage
    file = tmp_path_factory.getbasetemp() / "damaged.json"
    file.write_text(json.dumps(fields))
    try:
        result = load_run(file)
    except BadInput as error:
        shown = ascii(str(error))
    else:
        comparison = compared(load_run(BENCH), result, names=("a", file.name), most_percent=10)
        shown = comparison_screen(comparison).plain_text() + comparison_page(comparison)
        shown += check_screen(report_on(result.snapshot)).plain_text()
    assert "damaged.json" in shown
    assert "\x1b" not in shown


@given(st.integers(0, len(SITE)), st.integers(0, 8), st.text(":-[]{}\"'&*!#\n\t 0a\0é", max_size=4))
def test_any_slip_of_the_hand_loads_or_is_refused(tmp_path_factory, start, length, typed):
    path = tmp_path_factory.getbasetemp() / "slip.yaml"
    path.write_text(SITE[:start] + typed + SITE[start + length :])
    try:
        outcome = load_matrix(path).date
    except BadInput as error:
        outcome = str(error)
    assert "slip.yaml" in outcome


# Asking the index for each of some seventy numbers takes minutes.
@pytest.mark.parametrize("plan", ["plan --offline", pytest.param("plan", marks=pytest.mark.slow)])
@pytest.mark.parametrize("number", [-1, 0, 10**30])
def test_an_impossible_number_in_a_snapshot_is_refused_or_judged(number, plan):
    machine = edit(GPU_NODE, machine__cpu=LAPTOP.machine.cpu, allocation=SLURM_JOB.allocation)
    text = to_json(with_gpu(machine, load=BUSY, mig_devices=1))
    for path in leaves(json.loads(text)):
        fields = parent = json.loads(text)
        for key in path[:-1]:
            parent = parent[key]
        if type(parent[path[-1]]) not in (int, float) or path == ("schema_version",):
            continue
        parent[path[-1]] = number
        Path("a.json").write_text(json.dumps(fields))
        for command in ("check", plan, "policy"):
            outcome = invoke(*command.split(), "--snapshot", "a.json")
            assert outcome.code in (0, 1) or "a.json is damaged" in outcome.stderr, path
        if number == -1 and path[0] in ("machine", "allocation") and path[-1] != "swap_used_mib":
            assert "a.json is damaged" in outcome.stderr, path
