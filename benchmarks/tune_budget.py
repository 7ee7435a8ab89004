"""Has `tune` find a switch in twelve runs, and tune a long `fit` in half of its time.

    python benchmarks/tune_budget.py --python ENV/bin/python

The exit code is 1 on a miss.
"""

import argparse
import json
import os
import statistics
import sys
import time
from pathlib import Path

from check_speed import report, run

MODELS = Path(__file__).parents[1] / "tests" / "op_models.py"
RUNS, LEAST_GAIN = 12, 1.2
LONG_FIT_SECONDS, MOST_SECONDS = 600, 300
# A model, its steps, the variables under which it runs, and the switch that should be found.
SCRIPTS = (
    ("convolutions", 80, ["TF_ENABLE_ONEDNN_OPTS=0"], "TF_ENABLE_ONEDNN_OPTS"),
    ("embedding", 100, [], "TF_XLA_FLAGS"),
)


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


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    parser.add_argument("--no-long-fit", action="store_true")
    options = parser.parse_args()
    python, met = options.python, []
    for name, steps, variables, switch in SCRIPTS:
        command = [python, str(MODELS), name, "--steps", str(steps)]
        usual = statistics.median(timed(["env", *variables, *command])[1] for _ in range(3))
        budget = round(RUNS * usual)
        result, _ = tune(variables, command, "--whole-runs", "--budget", str(budget))
        met.append(finds(f"{name} in {budget} s", result, switch))
    if options.no_long_fit:
        return 0 if all(met) else 1
    name, _, variables, switch = SCRIPTS[0]
    command = [python, str(MODELS), name, "--seconds", str(LONG_FIT_SECONDS)]
    result, seconds = tune(variables, command, "--budget", str(MOST_SECONDS - 10))
    met += [finds("a long fit", result, switch), report("its seconds", seconds, MOST_SECONDS)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
