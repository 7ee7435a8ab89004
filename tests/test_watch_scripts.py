"""`watch` on real scripts with the real TensorFlow."""

import sys
from pathlib import Path

import pytest

from tests.support.host import needs_two_cpus
from tests.support.program import REPOSITORY, doctor
from tests.support.snapshots import FIXTURES
from tests.support.watching import (
    OWN_SCRIPTS,
    SHARED_SCRIPTS,
    assert_judged_rightly,
    cause_in_docstring,
    watched,
)

# Their verdicts hold on a busy machine too.
ALWAYS_RUN = ("eager_training", "fit_convnet", "fit_single_examples")
ENDLESS_INPUT = """
import time, tensorflow as tf
def records():
    while True:
        time.sleep(0.04)
        yield [[1.0]], [[1.0]]
model = tf.keras.Sequential([tf.keras.Input((1,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
dataset = tf.data.Dataset.from_generator(records, output_signature=(tf.TensorSpec((1, 1)),) * 2)
model.fit(dataset, steps_per_epoch=8, epochs=3, verbose=0)
"""


@pytest.mark.slow
@pytest.mark.parametrize("name", SHARED_SCRIPTS)
@needs_two_cpus
def test_the_shared_scripts(shared, name):
    assert_judged_rightly(shared / "slow-scripts" / name, SHARED_SCRIPTS[name])


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(
            script, id=script.stem, marks=() if script.stem in ALWAYS_RUN else pytest.mark.slow
        )
        for script in OWN_SCRIPTS
    ],
)
@needs_two_cpus
def test_our_own_scripts(script):
    assert_judged_rightly(script, cause_in_docstring(script))


@pytest.mark.parametrize("script", OWN_SCRIPTS, ids=lambda script: script.stem)
def test_their_saved_traces(script):
    trace = FIXTURES / "traces" / f"{script.stem}.json"
    findings = doctor("watch", "--trace", trace, "--format", "json").json["findings"]
    first = next((finding["rule"] for finding in findings if finding["severity"] != "info"), None)
    assert first == cause_in_docstring(script)


def test_the_manual_shows_real_output():
    shown = doctor("watch", "--trace", FIXTURES / "traces" / "fit_single_examples.json").stdout
    assert shown in (REPOSITORY / "docs" / "watch.md").read_text()


def test_a_fit_that_leaves_its_generator_running_still_exits():
    Path("job.py").write_text(ENDLESS_INPUT)
    outcome, _ = watched("timeout", 120, sys.executable, "job.py")
    assert outcome.code == 0
