"""Holds `bench --model` to a plain script, and to a grid of all that it chooses among.

    python benchmarks/model_advice.py --python ENV/bin/python [--no-grid] [MODEL]...

The environment needs TensorFlow and TensorFlow Probability. With the grid it takes about twelve
minutes for each model. The exit code is 1 on a miss.
"""

import argparse
import contextlib
import functools
import itertools
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
from check_speed import report, run

from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.timing.model_axes import ModelAxes, devices_for_a_model
from tfdoctor.collect.timing.model_cases import ModelCases
from tfdoctor.collect.timing.runner import Runner
from tfdoctor.collect.timing.worker_pool import WorkerPool, slots_of
from tfdoctor.commands.target import TargetOptions
from tfdoctor.model.bench_figures import select
from tfdoctor.model.measurements import BenchResult, Case, Measurement, Outcome
from tfdoctor.model.model_figures import advised, confirmed_gain
from tfdoctor.model.speed import median_with_interval

MODELS = ("mlp", "convolutional", "transformer", "lstm", "graph_network", "regression")
FILE = Path(__file__).parents[1] / "tests" / "bench_models.py"
MOST_ERROR, MOST_ERROR_OF_A_GAIN, MOST_LOSS, MOST_OF_THE_GRID = 0.10, 0.15, 0.05, 0.2
QUICK_SECONDS = 40
PLAIN_ROUNDS, FINAL_ROUNDS, FINALISTS, DUEL_ROUNDS = 13, 20, 4, 80
GRID_ROUNDS = 14  # As many as the search gives a close race.
WHOLE_ROUNDS, HOPELESS = 4, 1.6  # After those, a case that is so far behind is not timed again.


def bench(python: str, name: str, *options: str) -> tuple[BenchResult, float]:
    start = time.perf_counter()
    command = [sys.executable, "-m", "tfdoctor", "bench", "--python", python, "--format", "json"]
    printed = run([*command, "--model", f"{FILE}:{name}", *options]).stdout
    return msgspec.json.decode(printed, type=BenchResult), time.perf_counter() - start


@contextlib.contextmanager
def plain_script(python: str, *arguments: str) -> Iterator[Callable[[], float]]:
    command = [python, str(Path(__file__).with_name("plain_model.py")), *arguments]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as process:

        def rate() -> float:
            process.stdin.write("\n")
            return float(process.stdout.readline() or sys.exit(f"{command} failed."))

        yield rate


def against_a_plain_script(
    python: str, name: str, result: BenchResult, outcome: Outcome, runner: Runner
) -> list[bool]:
    task, gain = outcome.usual.task, confirmed_gain(outcome)
    findings = (own for own in result.findings if own.rule == "bench.model")
    finding = next(own for own in findings if task.lower() in own.title.partition(":")[0].lower())
    step_size = re.search(r"step size of ([\d.e-]+)", " ".join(result.model.facts.notes))
    arguments = (python, name, task, step_size[1] if step_size else "0")
    for mode in (outcome.usual.mode, outcome.best.mode):  # As in `bench`, where both precede.
        runner.warmed_up(msgspec.structs.replace(outcome.usual, mode=mode))
    with plain_script(*arguments) as usual, plain_script(*arguments, *finding.fix.code) as pasted:
        for script in (usual, pasted):  # Waits until both have warmed up.
            script()
        rounds = [
            (statistics.median(runner.sample(outcome.usual) for _ in range(5)), usual(), pasted())
            for _ in range(PLAIN_ROUNDS)
        ]
    error, low, high = (
        own - 1 for own in median_with_interval([row[0] / row[1] for row in rounds])
    )
    stated = gain.value if gain else 1
    real = statistics.median(after / before for _, before, after in rounds)
    return [
        report(
            f"{name}, {task}: figure off by",
            abs(error),
            MOST_ERROR,
            f"{error:+.1%} ({low:+.0%} to {high:+.0%})",
        ),
        report(
            f"{name}, {task}: gain off by",
            abs(real / stated - 1),
            MOST_ERROR_OF_A_GAIN,
            f"{real / stated - 1:+.0%}, {real:.2f}x; {finding.title}",
        ),
    ]


def grid_of(result: BenchResult, outcome: Outcome) -> list[Case]:
    """Without the sizes that `bench` left out, and the modes that failed."""
    axes = ModelAxes(result.model.facts, result.snapshot, "usual", has_processes=True)
    timed = select(result.measurements, task=outcome.usual.task)
    cases = [outcome.usual]
    for neighbours in [*axes.on(devices_for_a_model(result.snapshot)[0]).values()] * 2:
        cases = list(dict.fromkeys(own for case in cases for own in neighbours(case)))
    sizes, modes = {(row.size, row.chains) for row in timed}, {row.mode for row in timed}
    return [case for case in cases if (case.size, case.chains) in sizes and case.mode in modes]


def ranking(runner: Runner, task: str) -> list[Measurement]:
    return sorted(select(runner.measurements(), task=task), key=lambda row: -row.value)


def run_the_grid(cases: list[Case], runner: Runner) -> float:
    """The seconds that all its rounds would take, going by the quickest of the whole ones."""
    times = [time.perf_counter()]
    runner.pool.start(slot for case in cases for slot in slots_of(case))
    for _ in range(WHOLE_ROUNDS):
        for case in cases:
            runner.sample(case)
        times.append(time.perf_counter())
    timed, later_rounds = ranking(runner, cases[0].task), GRID_ROUNDS - WHOLE_ROUNDS
    for row in [row for row in timed if row.value * HOPELESS > timed[0].value] * later_rounds:
        runner.sample(row.case)
    quickest = min(end - start for start, end in itertools.pairwise(times))
    return times[-1] - times[0] + later_rounds * quickest


def against_the_grid(
    name: str, result: BenchResult, outcome: Outcome, runner: Runner
) -> tuple[bool, float]:
    cases, ours = grid_of(result, outcome), advised(outcome)
    # The usual cases come first, since the others' results are held against theirs.
    cases.sort(key=lambda case: (not case.is_default, case.mode != outcome.usual.mode))
    seconds = run_the_grid(cases, runner)
    timed = ranking(runner, ours.task)
    # The best of so many has had luck, also with its process, so the leaders meet the advice anew.
    finalists = dict.fromkeys([ours, *(row.case for row in timed[:FINALISTS])])
    runner.pool.dismiss_all()
    runner.pool.start(slot for case in finalists for slot in slots_of(case))
    rounds = [{case: runner.sample(case) for case in finalists} for _ in range(FINAL_ROUNDS)]
    best = max(finalists, key=lambda case: statistics.geometric_mean(own[case] for own in rounds))
    # So has the best finalist, so its lead is taken from rounds that played no part in choosing it.
    duel = (1 - runner.sample(ours) / runner.sample(best) for _ in range(DUEL_ROUNDS))
    loss, low, high = (0, 0, 0) if best == ours else median_with_interval(list(duel))
    detail = f"({low:+.0%} to {high:+.0%}) of {len(cases)}; advised {ours}; best {best}"
    return report(f"{name}: behind the grid by", loss, MOST_LOSS, detail), seconds


def judge(python: str, has_grid: bool, name: str) -> list[bool]:
    result, seconds = bench(python, name)
    print(f"{name}: bench took {seconds:.0f} s", flush=True)
    met, grid_seconds = [], 0.0
    with TargetOptions(python, None, None).open() as (worker, _):
        runner = Runner(WorkerPool(LiveTensorFlow(worker), room=12), 0.1, False)
        runner.warm_up_model = ModelCases(result.model.spec, runner.pool, "CPU:0").warm_up
        for outcome in result.model.outcomes:
            met += against_a_plain_script(python, name, result, outcome, runner)
            if has_grid:
                is_near, took = against_the_grid(name, result, outcome, runner)
                met.append(is_near)
                grid_seconds += took
    if has_grid:
        share = seconds / grid_seconds
        met.append(
            report(f"{name}: of the grid's time", share, MOST_OF_THE_GRID, f"{grid_seconds:.0f} s")
        )
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", default=MODELS, help="of tests/bench_models.py")
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    parser.add_argument("--no-grid", action="store_true")
    options = parser.parse_args()
    met = []
    if "mlp" in options.models:
        _, seconds = bench(options.python, "mlp", "--quick")
        met.append(report("mlp: seconds of bench --quick", seconds, QUICK_SECONDS))
    for own in map(functools.partial(judge, options.python, not options.no_grid), options.models):
        met += own
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
