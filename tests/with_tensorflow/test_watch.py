"""`watch` on real scripts with the real TensorFlow."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.host import needs_two_cpus
from tests.support.watching import (
    CAUSE_OF_SLOW_SCRIPT,
    OWN_SCRIPTS,
    SLOW_SCRIPTS,
    SPIN,
    assert_judged_rightly,
    cause_in_docstring,
    job_file,
    watched,
)

PYTHON = sys.executable


def test_a_function_that_was_pickled_for_a_worker_keeps_its_file():
    sends = "import cloudpickle; open('task', 'wb').write(cloudpickle.dumps(spin))"
    subprocess.run([PYTHON, Path(job_file(SPIN + sends)).absolute()], check=True)
    _, trace = watched(PYTHON, "-c", "import pickle; pickle.load(open('task', 'rb'))(1.5)")
    longest = max(trace["spots"], key=lambda spot: spot["seconds"])
    assert longest["location"].rpartition(":")[0] == str(Path("job.py").absolute())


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
@pytest.mark.parametrize("name", CAUSE_OF_SLOW_SCRIPT)
@needs_two_cpus
def test_the_slow_scripts(name):
    assert_judged_rightly(SLOW_SCRIPTS / name, CAUSE_OF_SLOW_SCRIPT[name])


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


def test_a_fit_that_leaves_its_generator_running_still_exits():
    Path("job.py").write_text(ENDLESS_INPUT)
    outcome, _ = watched("timeout", 120, sys.executable, "job.py")
    assert outcome.code == 0
