"""A trace that fires each rule of `watch`. A new rule needs one entry in CASES."""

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
