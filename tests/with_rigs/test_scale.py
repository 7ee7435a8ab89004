"""`scale` with a log on standard input, and with a worker that dies."""

from pathlib import Path

import pytest

from tests.support.logs import keras_log
from tests.support.program import doctor


@pytest.mark.parametrize(
    ("line", "steps_per_second", "doubts"),
    [
        ("200/200 - 0s - loss: 0.3 - 250ms/epoch - 1ms/step", 800, []),
        ("200/200 [====] - 0s 2ms/step - loss: 0.3", 500, ["by up to 25%"]),
    ],
)
def test_the_most_exact_time_counts_and_a_coarse_one_is_said_to_be(line, steps_per_second, doubts):
    Path("a.log").write_text(keras_log(line))
    with Path("a.log").open() as log:
        result = doctor("scale", "--log", "-", "--workers", 1, "--format", "json", stdin=log).json
    assert result["runs"][0]["throughput"] == steps_per_second
    assert [entry["why"].partition("here ")[2] for entry in result["unknown"]] == doubts


def test_a_worker_that_crashes_is_reported(patient):
    patient.add_tensorflow("import os; os.abort()")
    outcome = doctor("scale", "--workers", 1, "--python", patient.python, "--format", "json")
    assert (outcome.code, outcome.rules, outcome.json["runs"]) == (1, ["scale.run-failed"], [])
