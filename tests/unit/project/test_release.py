"""The two promises of a release: its names stay, and its files still open."""

import json

import pytest

from tests.support.in_process import invoke_check
from tests.support.snapshots import FIXTURES
from tfdoctor.collect.saved_files import load_run, load_trace, to_json


def holds_all_of(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds_all_of(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds_all_of, whole, part))
    return whole == part


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.name)
def test_stored_files_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_run(path))), json.loads(path.read_text()))


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("traces/*")), ids=lambda path: path.name)
def test_stored_traces_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_trace(path))), json.loads(path.read_text()))


def test_a_check_a_policy_and_a_matrix_of_format_1_still_serve():
    """These files are never rewritten."""
    folder = FIXTURES / "format-1"
    stored = json.loads((folder / "check.json").read_text())
    files = ("--policy", folder / "policy.toml", "--matrix", folder / "site-matrix.yaml")
    report = invoke_check("--snapshot", folder / "check.json", *files).json
    assert holds_all_of(report["snapshot"], stored["snapshot"])
    assert "site-matrix.yaml of 2027-01-10" in report["matrix_date"]
    before, now = (
        {(finding["rule"], *finding["culprits"]) for finding in each["findings"]}
        for each in (stored, report)
    )
    assert before <= now
