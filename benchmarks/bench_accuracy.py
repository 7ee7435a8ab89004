"""Holds `bench` to its budgets, to a plain timing, and to an exhaustive grid of threads.

    python benchmarks/bench_accuracy.py --python ENV/bin/python

The environment needs TensorFlow and TensorFlow Probability. The exit code is 1 on a miss.
"""

import argparse
import itertools
import json
import os
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from check_speed import report, run
from msgspec.structs import replace

from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.collect.timing.worker_pool import WorkerPool
from tfdoctor.commands.target import TargetOptions
from tfdoctor.model.measurements import Case

QUICK_SECONDS, USUAL_SECONDS = 25, 120
MOST_ERROR, MOST_LOSS = 0.10, 0.05
GRID_ROUNDS = 60


def bench(python: str, *options: str) -> tuple[dict[str, Any], float]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "tfdoctor", "bench", "--python", python, "--format", "json"]
    return json.loads(run([*command, *options]).stdout), time.perf_counter() - start


def against_plain_timing(python: str, rounds: int) -> list[bool]:
    ratios: dict[str, list[float]] = {}
    seconds = []
    for _ in range(rounds):
        result, took = bench(python, "--quick")
        seconds.append(took)
        plain = json.loads(run([python, str(Path(__file__).with_name("plain_timing.py"))]).stdout)
        for measurement in result["measurements"]:
            name = f"{measurement['workload']} {measurement['mode']}"
            if name in plain and measurement["device"] == "CPU:0":
                ratios.setdefault(name, []).append(measurement["value"] / plain[name])
    return [report("bench --quick, slowest, seconds", max(seconds), QUICK_SECONDS)] + [
        report(f"{name}: off by", abs(statistics.median(each) - 1), MOST_ERROR)
        for name, each in ratios.items()
    ]


def against_the_grid(python: str) -> list[bool]:
    result, took = bench(python)
    met = [report("bench, seconds", took, USUAL_SECONDS)]
    cpus = result["snapshot"]["allocation"]["cpus"]
    searched = {
        measurement["workload"]: measurement
        for measurement in result["measurements"]
        if measurement["role"]
    }
    advice = [finding for finding in result["findings"] if finding["rule"] == "bench.threads"]
    with TargetOptions(python, None, None).open() as (worker, _):
        runner = Runner(WorkerPool(LiveTensorFlow(worker), room=cpus * cpus), 0.1, False)
        for (name, measurement), finding in zip(searched.items(), advice, strict=True):
            numbers = [int(line.partition("=")[2]) for line in finding["fix"]["commands"]]
            chosen = tuple(numbers) or (cpus, cpus)
            case = Case(name, measurement["size"], "CPU:0", "graph", "float32")
            grid = itertools.product(range(1, cpus + 1), repeat=2)
            cases = [replace(case, intra_op=intra, inter_op=inter) for intra, inter in grid]
            runner.interleave(cases, GRID_ROUNDS, lambda *_: None)
            speeds = {
                (m.intra_op, m.inter_op): m.value
                for m in runner.measurements()
                if m.workload == name
            }
            best = max(speeds, key=speeds.__getitem__)
            detail = f"advised {chosen}, best {best}"
            met.append(
                report(
                    f"{name}: behind the grid by",
                    1 - speeds[chosen] / speeds[best],
                    MOST_LOSS,
                    detail,
                )
            )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    parser.add_argument("--rounds", default=5, type=int)
    options = parser.parse_args()
    met = [*against_plain_timing(options.python, options.rounds), *against_the_grid(options.python)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
