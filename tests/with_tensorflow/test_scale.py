"""`scale` on real workers, and on what the real Keras prints."""

import subprocess
import sys

import pytest

from tests.support.judging import scaling_in
from tests.support.program import doctor


@pytest.mark.parametrize("verbose", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_the_real_keras_output(verbose):
    script = f"""
import keras, numpy, time
model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
model.compile("sgd", "mse")
pause = keras.callbacks.LambdaCallback(on_train_batch_end=lambda *_, **__: time.sleep(0.02))
model.fit(numpy.ones((80, 2)), numpy.ones(80), 8, epochs=3, verbose={verbose}, callbacks=[pause])
"""
    log = subprocess.run([sys.executable, "-c", script], capture_output=True).stdout
    (run,) = scaling_in(log, batch=8).runs
    assert 0 < run.throughput <= 8 / 0.018  # The pause allows no more.


def test_it_trains_on_one_and_two_real_workers():
    outcome = doctor("scale", "--workers", 2, "--format", "json")
    alone, pair = outcome.json["runs"]
    assert (outcome.code, alone["workers"], pair["workers"], alone["efficiency"]) == (0, 1, 2, 1)
    assert pair["efficiency"] == pytest.approx(pair["throughput"] / alone["throughput"] / 2)
    assert 0 <= pair["communication"] < 1
    assert outcome.rules == ["scale.limit"]
