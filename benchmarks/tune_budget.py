"""Has `tune` find a switch in twelve runs, and tune a long `fit` in half of its time.

    python benchmarks/tune_budget.py --python ENV/bin/python

The exit code is 1 on a miss, or if no job had anything to gain.
"""

import argparse
import json
import os
import statistics
import sys
import time
from pathlib import Path

from check_speed import report, run

TESTS = Path(__file__).parents[1] / "tests"
RUNS, LEAST_GAIN = 12, 1.2
LONG_FIT_SECONDS, MOST_SECONDS = 600, 300
ONEDNN = "TF_ENABLE_ONEDNN_OPTS", "0", "1"
XLA = "TF_XLA_FLAGS", "", "--tf_xla_auto_jit=2 --tf_xla_cpu_global_jit"
# A script with its arguments, and the switch that should be found, with its slow and fast values.
SCRIPTS = {
    "convolutions": (["op_models.py", "convolutions", "--steps", "80"], ONEDNN),
    "volumes": (["op_models.py", "volumes", "--steps", "20"], ONEDNN),
    "embedding": (["op_models.py", "embedding", "--steps", "100"], XLA),
    "sampler": (["op_sampler.py"], XLA),
}


def timed(command: list[str]) -> tuple[str, float]:
    start = time.perf_counter()
    return run(command).stdout, time.perf_counter() - start


def tune(variables: list[str], command: list[str], *options: str) -> tuple[dict, float]:
    doctor = [sys.executable, "-m", "tfdoctor", "tune", "--yes", "--format", "json", *options]
    printed, seconds = timed(["env", *variables, *doctor, "--", *command])
    return json.loads(printed), seconds


def finds(name: str, result: dict, switch: str) -> bool:
    variables = result["winner"]["variables"] if result["winner"] else {}
    gain = result["gain"] if switch in variables else 1
    for trial in result["trials"]:
        print(f"  {trial['variables']}: {trial['values']}, then {trial['confirming_values']}")
    return report(f"{name}: of its time before", 1 / gain, 1 / LEAST_GAIN, str(variables))


def in_twelve_runs(name: str, python: str) -> bool | None:
    """None if there is nothing to find."""
    (script, *arguments), (switch, slow, fast) = SCRIPTS[name]
    command = [python, str(TESTS / script), *arguments]
    pairs = [
        [timed(["env", f"{switch}={value}", *command])[1] for value in (slow, fast)]
        for _ in range(3)
    ]
    gain = statistics.median(before / after for before, after in pairs)
    print(f"{name}: set by hand, {switch} gains {gain:.2f} times")
    if gain < LEAST_GAIN:
        print("  That is too little on this machine, so it is not tuned.")
        return None
    budget = round(RUNS * statistics.median(before for before, _ in pairs))
    variables = [f"{switch}={slow}"] if slow else []
    result, _ = tune(variables, command, "--whole-runs", "--budget", str(budget))
    return finds(f"{name} in {budget} s", result, switch)


def long_fit(python: str) -> bool:
    switch, slow, _ = ONEDNN
    command = [python, str(TESTS / "op_models.py"), "convolutions"]
    command += ["--seconds", str(LONG_FIT_SECONDS)]
    result, seconds = tune([f"{switch}={slow}"], command, "--budget", str(MOST_SECONDS - 10))
    return all([finds("a long fit", result, switch), report("its seconds", seconds, MOST_SECONDS)])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    jobs = [*SCRIPTS, "long-fit"]
    parser.add_argument("jobs", nargs="*", default=jobs, help=f"of {', '.join(jobs)}")
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    options = parser.parse_args()
    met = [
        long_fit(options.python) if job == "long-fit" else in_twelve_runs(job, options.python)
        for job in options.jobs
    ]
    return 0 if True in met and False not in met else 1


if __name__ == "__main__":
    sys.exit(main())
