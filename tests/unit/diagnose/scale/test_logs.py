"""`scale` from training logs."""

import gzip
from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.judging import scaling_in
from tests.support.logs import TRAINING_LOG, galaxy, keras_log
from tfdoctor.base.errors import BadInput


def with_prefixes(text, *prefixes):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines() for prefix in prefixes)


def test_the_published_log(shared):
    log = shared / "logs" / "train_log.txt"
    (run,) = invoke("scale", "--log", log, "--format", "json").json["runs"]
    assert (run["workers"], run["throughput"]) == (4, 92.35)
    for line_end in (" ", ""):
        (run,) = scaling_in(log.read_text().replace("\n", line_end)).runs
        assert (run.workers, run.throughput) == (4, 92.35)


@pytest.mark.parametrize(
    "log",
    [
        TRAINING_LOG,
        TRAINING_LOG.replace("\n", "\r\n\r\n"),
        TRAINING_LOG.encode("utf-16"),
        TRAINING_LOG.encode("utf-8-sig"),
        TRAINING_LOG.upper(),
        TRAINING_LOG.replace("\n", " "),
        TRAINING_LOG.replace("\n", ""),
        gzip.compress(TRAINING_LOG.encode()),
        b"junk\xff\x00\x80\n" + TRAINING_LOG.encode(),
        TRAINING_LOG.replace("Throughput:", "\x1b[1;32mThroughput:\x1b[0m"),
        with_prefixes(TRAINING_LOG, "[1,0]<stdout>:", "[1,1]<stdout>:"),
        with_prefixes(TRAINING_LOG, " 3: ", "12: "),
        with_prefixes(TRAINING_LOG, "2026-01-05 10:00:01 "),
        TRAINING_LOG
        + "[Performance] Epoch 4 takes 9.00 seconds. Throughput: 99.00 images/sec (per worker), 3",
    ],
    ids=range(14),
)
def test_logs_read_like_clean_ones(log):
    (run,) = scaling_in(log).runs
    assert (run.workers, run.throughput, run.per_worker) == (4, 80, 20)


def test_several_runs_in_one_file_or_in_several():
    logs = [galaxy(4, 15), galaxy(1, 20), galaxy(2, 19), galaxy(8, 8)]
    for runs in (scaling_in(*logs).runs, scaling_in("".join(logs)).runs):
        assert [(run.workers, run.efficiency) for run in runs] == [
            (1, 1),
            (2, 0.95),
            (4, 0.75),
            (8, 0.4),
        ]
    outcome = invoke("scale", "--log", "0.log", "--html", "scale.html")
    assert "More workers stop paying after 4" in outcome.stdout
    assert Path("scale.html").read_text().count("<polyline") == 2


def test_warm_up_epochs():
    assert scaling_in(TRAINING_LOG, skipped=0).runs[0].throughput == 46
    with pytest.raises(BadInput, match="--skip-epochs"):
        scaling_in(TRAINING_LOG, skipped=4)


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
    (run,) = scaling_in(keras_log(line), workers=[2], batch=32).runs
    assert run.throughput == 2 * 32 * 50


def test_logs_that_do_not_say_enough():
    log = keras_log("500/500 - 10s - loss: 0.3")
    with pytest.raises(BadInput, match="--workers 1,2,4"):
        scaling_in(log, log)
    with pytest.raises(BadInput, match="no finished epoch"):
        scaling_in("nothing here")


PLAIN = keras_log("100/100 - 20s - 200ms/step - loss: 0.1")


def stamped(form, step=1):
    lines = enumerate(PLAIN.splitlines(keepends=True))
    return "".join(form.format(number // step) + line for number, line in lines)


@pytest.mark.parametrize(
    "log",
    [
        PLAIN,
        "classes:\n0: cat\n1: dog\n2: bird\n" + PLAIN,
        with_prefixes(PLAIN, "Dec 25 10:00:00 n1 python[4242]: ") + "n1 systemd[1]: Done",
        "Namespace(batch_size=32, num_workers=8)\n" + PLAIN,
        PLAIN.replace("Epoch 3", "validating with batch_size=256\nEpoch 3"),
        stamped("[170000000{}] "),
        stamped("[{}] "),
        stamped("[{}] ", step=4),
        stamped("{}: "),
        PLAIN.replace("\n", " "),
        PLAIN.replace("\n", ""),
    ],
    ids=range(11),
)
def test_what_only_looks_like_a_rank_or_a_new_run(log):
    result = scaling_in(log, batch=32)
    assert [(run.workers, run.throughput) for run in result.runs] == [(1, 160)]
    assert "1 was assumed" in result.unknown[0].why


@pytest.mark.parametrize(
    "log",
    [
        with_prefixes(PLAIN, "0: ", "1: "),
        with_prefixes(PLAIN, "[0] ") + "[1] Ready",
        "[1,1]<stderr>:Ready\n" + with_prefixes(PLAIN, "[1,0]<stdout>:"),
        "batch_size = 32, global_batch_size = 64, num_workers = 2\n" + PLAIN,
    ],
    ids=range(4),
)
def test_a_log_that_shows_its_workers(log):
    result = scaling_in(log, batch=32)
    assert ([(run.workers, run.throughput) for run in result.runs], result.unknown) == (
        [(2, 320)],
        (),
    )


def test_each_guess_is_said():
    two_sizes = "batch_size=32\n" + PLAIN.replace("Epoch 3", "batch_size=256\nEpoch 3")
    result = scaling_in(two_sizes, workers=[1])
    assert result.runs[0].throughput == 160
    assert "also names 256" in result.unknown[0].why
    logs = [f"num_workers={number}\n{PLAIN}" for number in (1, 2)]
    assert "data loader" in scaling_in(*logs).unknown[0].why
    with pytest.raises(BadInput, match="--workers 1,2,4"):
        scaling_in(logs[1], logs[1])


def test_a_long_log_without_line_ends():
    log = "".join(f"Epoch {n}/9000 100/100 - {n}s - loss: 0.1 " for n in range(1, 9001))
    (run,) = scaling_in(log, batch=100).runs
    assert run.throughput == round(sum(10_000 / n for n in range(3, 9001)) / 8998, 2)


@pytest.mark.parametrize(
    "name", ["classes", "journal", "later-setting", "loader-workers", "time-stamps"]
)
def test_the_logs_that_were_misread(shared, name):
    (run,) = scaling_in((shared / "faults" / "logs" / f"{name}.log").read_bytes(), batch=32).runs
    assert (run.workers, run.throughput) == (1, 160)


def of_horovod(gpus, *speeds):
    lines = [f"Iter #{number}: {speed} img/sec per GPU" for number, speed in enumerate(speeds)]
    return "\n".join(["Batch size: 32", f"Number of GPUs: {gpus}", "Running warmup...", *lines, ""])


def of_tf_cnn_benchmarks(gpus, total):
    """As under Horovod, where every rank prints everything."""
    header = f"Devices:     {[f'horovod/gpu:{number}' for number in range(gpus)]}\n"
    step = "10\timages/sec: 11.1 +/- 0.2 (jitter = 0.3)\t8.504\n"
    return header * gpus + step * gpus + f"total images/sec: {total}\n" * gpus


def throughputs(result):
    return [(run.workers, run.throughput) for run in result.runs]


def test_horovods_benchmark_counts_all_its_iterations():
    log = of_horovod(1, 11.0, 13.0) + of_horovod(4, 10.0, 11.0)
    assert throughputs(scaling_in(log)) == [(1, 12), (4, 42)]
    labelled = "".join(f"[1,0]<stdout>:{line}\n" for line in log.splitlines())
    assert throughputs(scaling_in(labelled)) == [(1, 12), (4, 42)]


def test_tf_cnn_benchmarks_total_counts_once():
    log = of_tf_cnn_benchmarks(1, 124.77) + of_tf_cnn_benchmarks(4, 450.5)
    assert throughputs(scaling_in(log)) == [(1, 124.77), (4, 450.5)]


def test_a_benchmarks_line_alone_is_read_and_the_workers_are_a_guess():
    assert throughputs(scaling_in("Iter #3: 11.8 img/sec per GPU", workers=[2])) == [(2, 23.6)]
    result = scaling_in("total images/sec: 124.77")
    assert throughputs(result) == [(1, 124.77)]
    assert [entry.what for entry in result.unknown] == ["the number of workers"]


@pytest.mark.parametrize(("plain", "saved"), [("\n", "\r"), (" ", "\xa0")])
def test_a_benchmarks_log_as_an_editor_or_a_web_page_leaves_it(plain, saved):
    log = of_horovod(4, 11.0, 12.0).replace(plain, saved)
    assert throughputs(scaling_in(log)) == [(4, 46.0)]
