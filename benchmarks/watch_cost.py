"""What `watch` costs, in paired runs, and whether its memory grows with the length of a run.

    python benchmarks/watch_cost.py --python ENV/bin/python tests/slow_scripts/eager_mcmc.py ...

It needs Linux. The exit code is 1 on a miss.
"""

import argparse
import functools
import os
import statistics
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from check_speed import REPORT_OWN_PEAK, megabytes, report, run, seconds

MOST_COST, MOST_GROWTH = 0.03, 1.05
WATCH = [sys.executable, "-m", "tfdoctor", "watch", "--"]
TIMED = ["bash", "-c", 'TIMEFORMAT="%U %S"; { time "$@" >/dev/null 2>&1; } 2>&1', "bash"]
# It starts a short-lived Python every second, and prints its own peak, which the sampler is in.
LONG_RUN = """
import resource, subprocess, sys, time
for _ in range(int(sys.argv[1])):
    end = time.time() + 1
    subprocess.run([sys.executable, "-c", "sum(range(9**7))"])
    while time.time() < end:
        pass
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def cpu_seconds(prefix: list[str], command: list[str]) -> tuple[float, float]:
    """Of the command, and of all the processes together."""
    process = subprocess.Popen(
        [*prefix, *TIMED, *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    printed = process.stdout.read() if process.stdout else b""
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"{' '.join(command)} exited with {process.returncode}.")
    return sum(map(float, printed.split())), usage.ru_utime + usage.ru_stime


def pair(command: list[str], cpu: int) -> tuple[float, float, float]:
    """The two take turns on one CPU: the speed of a shared machine drifts by far more than 3%."""
    pinned = ["taskset", "-c", str(cpu)]
    with ThreadPoolExecutor(2) as pool:
        (watched, whole), (plain, _) = pool.map(
            cpu_seconds, (pinned + WATCH, pinned), [command] * 2
        )
    print(f"  {plain:.2f} s; watched {watched:.2f} s; with the doctor {whole:.2f} s", flush=True)
    return plain, watched, whole


def cost(command: list[str], count: int) -> bool:
    """The job's own slowing, and the wait before it starts and for the report."""
    wait = statistics.median(seconds([*WATCH, "sleep", "1"]) - 1 for _ in range(5))
    cpus = sorted(os.sched_getaffinity(0))
    pairs: list[tuple[float, float, float]] = []
    with ThreadPoolExecutor(len(cpus)) as pool:
        while len(pairs) < count:
            pairs += pool.map(functools.partial(pair, command), cpus[: count - len(pairs)])
    added = statistics.median((watched + wait) / plain - 1 for plain, watched, _ in pairs)
    worst = statistics.median(whole / plain - 1 for plain, _, whole in pairs)
    detail = f"with {wait:.2f} s of waiting; {worst:.3f} if the doctor has no CPU to itself"
    return report(f"{os.path.basename(command[-1])}: cost", added, MOST_COST, detail)


def growth(short_seconds: int) -> list[bool]:
    peaks = []
    for length in (short_seconds, 10 * short_seconds):
        job = [sys.executable, "-c", LONG_RUN, str(length)]
        done = run([sys.executable, "-c", REPORT_OWN_PEAK, "watch", "--", *job])
        peaks.append((megabytes(done), int(done.stdout) / 1024))
    return [
        report(f"{name}'s memory, long / short", long / short, MOST_GROWTH, f"{long:.0f} MB")
        for name, short, long in zip(("the doctor", "the job"), *peaks, strict=True)
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scripts", nargs="*")
    parser.add_argument("--python", default=sys.executable, type=os.path.abspath)
    parser.add_argument("--pairs", default=6, type=int)
    parser.add_argument("--seconds", default=20, type=int, help="of the short run; 0 skips it")
    options = parser.parse_args()
    met = [cost([options.python, script], options.pairs) for script in options.scripts]
    met += growth(options.seconds) if options.seconds else []
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
