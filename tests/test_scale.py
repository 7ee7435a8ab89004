"""`scale`: from logs, and on real workers."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import doctor
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.scale.logs import read_runs, scale_from_logs


def galaxy(workers, per_worker):
    lines = [f"batch_size = 4, global_batch_size = {4 * workers}, num_workers = {workers}"]
    lines += [
        f"[Performance] Epoch {epoch} takes 9.00 seconds. Throughput: {rate:.2f} images/sec "
        f"(per worker), {rate * workers:.2f} images/sec (total)"
        for epoch, rate in enumerate([1, 5, per_worker - 1, per_worker + 1])
    ]
    return "\n".join(lines) + "\n"


def keras(line):
    return "".join(f"Epoch {epoch}/4\n{line}\n" for epoch in range(1, 5))


def with_prefixes(text, *prefixes):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines() for prefix in prefixes)


def runs_of(*logs, skipped=2, workers=(), batch=None):
    files = [Path(f"{number}.log") for number in range(len(logs))]
    for file, log in zip(files, logs, strict=True):
        file.write_bytes(log if isinstance(log, bytes) else log.encode())
    return scale_from_logs(files, skipped, workers, batch).runs


LOG = galaxy(4, 20)


def test_the_published_log(shared):
    log = shared / "logs" / "train_log.txt"
    (run,) = doctor("scale", "--log", log, "--format", "json").json["runs"]
    assert (run["workers"], run["throughput"]) == (4, 92.35)


@pytest.mark.parametrize(
    "log",
    [
        LOG,
        LOG.replace("\n", "\r\n\r\n"),
        LOG.encode("utf-16"),
        LOG.encode("utf-8-sig"),
        LOG.upper(),
        b"junk\xff\x00\x80\n" + LOG.encode(),
        LOG.replace("Throughput:", "\x1b[1;32mThroughput:\x1b[0m"),
        with_prefixes(LOG, "[1,0]<stdout>:", "[1,1]<stdout>:"),
        with_prefixes(LOG, " 3: ", "12: "),
        with_prefixes(LOG, "2026-01-05 10:00:01 "),
        LOG
        + "[Performance] Epoch 4 takes 9.00 seconds. Throughput: 99.00 images/sec (per worker), 3",
    ],
    ids=range(11),
)
def test_logs_read_like_clean_ones(log):
    (run,) = runs_of(log)
    assert (run.workers, run.throughput, run.per_worker) == (4, 80, 20)


def test_several_runs_in_one_file_or_in_several():
    logs = [galaxy(4, 15), galaxy(1, 20), galaxy(2, 19), galaxy(8, 8)]
    for runs in (runs_of(*logs), runs_of("".join(logs))):
        assert [(run.workers, run.efficiency) for run in runs] == [
            (1, 1),
            (2, 0.95),
            (4, 0.75),
            (8, 0.4),
        ]
    outcome = doctor("scale", "--log", "0.log", "--html", "scale.html")
    assert "More workers stop paying after 4" in outcome.stdout
    assert Path("scale.html").read_text().count("<polyline") == 2


def test_warm_up_epochs():
    assert runs_of(LOG, skipped=0)[0].throughput == 46
    with pytest.raises(BadInput, match="--skip-epochs"):
        runs_of(LOG, skipped=4)


@pytest.mark.parametrize(
    "line",
    [
        "500/500 [==============================] - 10s 20ms/step - loss: 0.3",
        "499/500 [====>.] - ETA: 0s - loss: 1\b\b\r500/500 [======] - 10s 20ms/step - loss: 0.3",
        "500/500 - 10s - loss: 0.3 - 10s/epoch - 20ms/step",
        "500/500 - 10s - loss: 0.3",
        "\x1b[1m500/500\x1b[0m \x1b[32m━━━━\x1b[0m \x1b[1m10s\x1b[0m 20ms/step - loss: 0.3",
        "500/500 - 10s - 20ms/step - loss: 0.3",
    ],
)
def test_keras_progress(line):
    (run,) = runs_of(keras(line), workers=[2], batch=32)
    assert run.throughput == 2 * 32 * 50


@pytest.mark.parametrize(
    ("line", "steps_per_second", "doubts"),
    [
        ("200/200 - 0s - loss: 0.3 - 250ms/epoch - 1ms/step", 800, []),
        ("200/200 [====] - 0s 2ms/step - loss: 0.3", 500, ["by up to 25%"]),
    ],
)
def test_the_most_exact_time_counts_and_a_coarse_one_is_said_to_be(line, steps_per_second, doubts):
    Path("a.log").write_text(keras(line))
    with Path("a.log").open() as log:
        result = doctor("scale", "--log", "-", "--workers", 1, "--format", "json", stdin=log).json
    assert result["runs"][0]["throughput"] == steps_per_second
    assert [entry["why"].partition("here ")[2] for entry in result["unknown"]] == doubts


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
    (run,) = runs_of(log, batch=8)
    assert 0 < run.throughput <= 8 / 0.018  # The pause allows no more.


def test_logs_that_do_not_say_enough():
    log = keras("500/500 - 10s - loss: 0.3")
    with pytest.raises(BadInput, match="--workers 1,2,4"):
        runs_of(log, log)
    with pytest.raises(BadInput, match="no finished epoch"):
        runs_of("nothing here")


@given(
    st.lists(st.sampled_from([*LOG.splitlines(), *keras("5/5 - 0s 0us/step").split(), "\n", " "]))
)
def test_any_mixture_of_lines_gives_only_real_rates(parts):
    assert all(rate > 0 for run in read_runs("".join(parts)) for rate in run.rates.values())


def test_it_trains_on_one_and_two_real_workers():
    outcome = doctor("scale", "--workers", 2, "--format", "json")
    alone, pair = outcome.json["runs"]
    assert (outcome.code, alone["workers"], pair["workers"], alone["efficiency"]) == (0, 1, 2, 1)
    assert pair["efficiency"] == pytest.approx(pair["throughput"] / alone["throughput"] / 2)
    assert 0 <= pair["communication"] < 1
    assert outcome.rules == ["scale.limit"]


def test_a_worker_that_crashes_is_reported(patient):
    patient.add_tensorflow("import os; os.abort()")
    outcome = doctor("scale", "--workers", 1, "--python", patient.python, "--format", "json")
    assert (outcome.code, outcome.rules, outcome.json["runs"]) == (1, ["scale.run-failed"], [])
