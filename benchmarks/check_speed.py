"""Times `tfdoctor check` against TensorFlow's own start-up, and measures the doctor's memory.

    python benchmarks/check_speed.py --python ENV/bin/python

The environment needs TensorFlow and no companion packages. Its bytecode and the doctor's are
compiled first. The exit code is 1 if a target is missed.
"""

import argparse
import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import tfdoctor

QUICK_TARGET = 0.15
FULL_TARGET = 1.0
MEMORY_TARGET_MB = 80

ONE_STEP = """
import numpy as np
import tensorflow as tf
model = tf.keras.Sequential([tf.keras.Input((4,)), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.fit(np.ones((8, 4), "float32"), np.ones((8, 1), "float32"), verbose=0)
"""
COMPILE_SITE_PACKAGES = (
    "import compileall, sysconfig; compileall.compile_dir(sysconfig.get_path('purelib'), quiet=2)"
)
# A parent's rusage would count the workers too, so the doctor reports its own peak.
REPORT_OWN_PEAK = """
import atexit, resource, sys
from tfdoctor.__main__ import main
atexit.register(lambda: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, file=sys.stderr))
main()
"""


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, check=True)


def seconds(command: list[str]) -> float:
    start = time.perf_counter()
    run(command)
    return time.perf_counter() - start


def megabytes(done: subprocess.CompletedProcess[str]) -> float:
    """The peak of a doctor that was started by REPORT_OWN_PEAK."""
    peak = int(done.stderr.split()[-1])
    return peak / 1e6 if sys.platform == "darwin" else peak * 1024 / 1e6


def report(label: str, value: float, target: float, detail: str = "") -> bool:
    met = value <= target
    print(f"{label:<34}{value:7.3f}  target {target:<5g}{'met' if met else 'MISSED':<7}{detail}")
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    parser.add_argument("--rounds", default=9, type=int)
    options = parser.parse_args()

    compileall.compile_dir(Path(tfdoctor.__file__).parent, quiet=2)
    for python in {options.python, sys.executable}:
        run([python, "-c", COMPILE_SITE_PACKAGES])

    check = ["check", "--python", options.python]
    commands = {
        "import": [options.python, "-c", "import tensorflow"],
        "quick": [sys.executable, "-m", "tfdoctor", *check, "--quick"],
        "import and fit": [options.python, "-c", ONE_STEP],
        "full": [sys.executable, "-m", "tfdoctor", *check],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as empty_folder:
        os.chdir(empty_folder)
        for command in commands.values():
            run(command)  # Fills the file cache.
        for _ in range(options.rounds):
            for name, command in commands.items():
                times[name].append(seconds(command))
        memory = megabytes(run([sys.executable, "-c", REPORT_OWN_PEAK, *check]))

    def ratio(label: str, ours: str, theirs: str, target: float) -> bool:
        ratios = [a / b for a, b in zip(times[ours], times[theirs], strict=True)]
        medians = " / ".join(f"{statistics.median(times[name]):.2f} s" for name in (ours, theirs))
        detail = f"{medians}; rounds from {min(ratios):.3f} to {max(ratios):.3f}"
        return report(label, statistics.median(ratios), target, detail)

    results = [
        ratio("check --quick / import tensorflow", "quick", "import", QUICK_TARGET),
        ratio("check / import and fit one step", "full", "import and fit", FULL_TARGET),
        report("the doctor's peak memory, MB", memory, MEMORY_TARGET_MB),
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
