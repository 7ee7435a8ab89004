"""Two real packages, installed as of a date, diagnosed and repaired by their scripts."""

import shutil

import pytest

from tests.packages.ordeal import Ordeal, read_cases


@pytest.mark.parametrize(
    ("name", "outcome", "changed"),
    [("scikeras", "improved", ["tf-keras"]), ("keras-tcn", "repaired", ["protobuf"])],
)
def test_its_script_runs_after_the_smallest_change(name, outcome, changed, tmp_path):
    try:
        score = Ordeal(read_cases()[name], tmp_path / "case").score()
    finally:
        shutil.rmtree(tmp_path / "case", ignore_errors=True)
    assert score.is_right, score.log
    assert score.runs
    assert (score.outcome, [change.split()[0] for change in score.changes]) == (outcome, changed)
