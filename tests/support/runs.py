"""Bench results with made-up figures, on real snapshots."""

import sys
from pathlib import Path

from tests.environments.building import run
from tests.support.judging import advice_for
from tests.support.snapshots import HEALTHY
from tfdoctor.knowledge.workloads import WORKLOADS
from tfdoctor.model.measurements import BenchResult, Measurement
from tfdoctor.report.destination import to_json

ONE_CORE = {"intra_op": 1, "inter_op": 1}
# What a user's script would have.
PREAMBLE = """
import tensorflow as tf
step, inputs, task, seeds = tf.square, [[3.0]], abs, [-1, -2]
"""
EACH_IN_A_FORK = """
import multiprocessing, runpy, sys, tensorflow
for script in sys.argv[1:]:
    child = multiprocessing.get_context("fork").Process(target=runpy.run_path, args=[script])
    child.start()
    child.join()
    assert child.exitcode == 0, script
"""
WITH_TENSORS = "state, dataset = tf.zeros(2), tf.data.Dataset.range(9)"


def measured(
    value, device="CPU:0", mode="eager", size=1000, spread=0.02, workload="hmc", **details
):
    low, high, unit = value * (1 - spread), value * (1 + spread), WORKLOADS[workload].unit
    dtype, threads = details.pop("dtype", "float32"), details.get("intra_op") or 2
    return Measurement(
        workload, size, device, mode, dtype, threads, unit, value, low, high, **details
    )


def result_of(*measurements, snapshot=HEALTHY, **details):
    fields = {"findings": (), "unknown": (), "failures": (), **details}
    return BenchResult(measurements=measurements, snapshot=snapshot, **fields)


def advice_on(*measurements, rule=None, **details):
    findings = advice_for(result_of(*measurements, **details))
    return [finding for finding in findings if rule in (None, finding.rule)]


def save(name, document):
    Path(name).write_text(to_json(document))
    return name


def run_snippets(snippets):
    """Each is lines of a script. They share one import, and no other state."""
    for name, lines in snippets.items():
        tensors = [WITH_TENSORS] * any("state" in line or "dataset" in line for line in lines)
        Path(f"{name}.py").write_text("\n".join([PREAMBLE, *tensors, *lines]))
    run(sys.executable, "-c", EACH_IN_A_FORK, *(f"{name}.py" for name in snippets))


def product(value, **details):
    return measured(value, mode="graph", size=1024, workload="matmul", **details)
