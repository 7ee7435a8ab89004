"""A trace that fires each rule of `watch`. A new rule needs one entry in CASES."""

from tests.support.judging import verdict_on
from tests.support.traces import trace_of
from tfdoctor.model.trace import Spot

LARGE_OPS = Spot("compiled", "train.py:9", 60, largest_op=1e9)
SIMULATOR = Spot("python", "train.py:4", 60, returns=500)
CAUSES = {
    "run.eager": Spot("eager", "train.py:9", 60),
    "run.retracing": Spot("tracing", "train.py:9", 60, traces=90),
    "run.python-bound": SIMULATOR,
    "run.input-bound": Spot("input", "train.py:8", 60),
    "run.small-ops": Spot("compiled", "train.py:9", 60, largest_op=900),
    "run.small-batches": Spot("overhead", "train.py:9", 60, "predict", calls=900, rows=1),
    "run.float64": Spot("compiled", "train.py:9", 60, largest_op=1e9, float64_seconds=60),
}


CASES = {
    **{rule: trace_of(spot) for rule, spot in CAUSES.items()},
    "run.oversubscribed": trace_of(LARGE_OPS, cpus=128, cores=126, processes=17, runnable=900),
    "run.memory-pressure": trace_of(LARGE_OPS, swap_mib=9000, major_faults=800),
    "run.gpu-idle": trace_of(LARGE_OPS, gpu=(True, True), gpu_percent=4),
}


def findings_of(trace):
    return verdict_on(trace).findings
