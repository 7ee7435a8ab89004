"""Times `tfdoctor scale --log` on made-up logs, and measures its memory.

    python -m benchmarks.scale_log_speed [--megabytes 250]

Each kind of log is read at a tenth of the size and at the whole, and must give the right figure.
The exit code is 1 if the time grows faster than the size, or the memory passes 100 MB. It needs
Linux.
"""

import argparse
import itertools
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.explain_speed import MOST_GROWTH, REPORT_OWN_PEAK

MOST_MEGABYTES = 100
IMAGES_PER_SECOND = 160


def short_epoch(number: int) -> str:
    return f"Epoch {number}/99999999\n100/100 - 20s - 200ms/step - loss: 0.1\n"


def epoch_with_a_bar(number: int) -> str:
    bars = (f"{step}/100 [====>....] - ETA: 9s - loss: 0.{step}\r" for step in range(1, 100))
    return f"Epoch {number}/99999999\n{''.join(bars)}100/100 [====] - 20s 200ms/step - loss: 0.1\n"


def measure(log: Path, megabytes: int, epoch: Callable[[int], str]) -> tuple[float, float]:
    """The seconds, and the peak memory in MB."""
    with log.open("w", newline="") as file:
        written = 0
        for number in itertools.count(1):
            written += file.write(epoch(number))
            if written >= megabytes * 1e6:
                break
    options = ["scale", "--log", str(log), "--batch-size", "32", "--format", "json"]
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", REPORT_OWN_PEAK, *options], capture_output=True, check=True
    )
    seconds = time.perf_counter() - start
    (run,) = json.loads(done.stdout)["runs"]
    if run["throughput"] != IMAGES_PER_SECOND:
        sys.exit(f"It read {run['throughput']} images/s.")
    return seconds, int(done.stderr.split()[-2]) * 1024 / 1e6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=250)
    size, is_met = parser.parse_args().megabytes, True
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "made-up.log")
        for kind, epoch in {"short epochs": short_epoch, "progress bars": epoch_with_a_bar}.items():
            small_seconds, small_peak = measure(log, size // 10, epoch)
            seconds, peak = measure(log, size, epoch)
            growth = seconds / (10 * small_seconds)
            print(
                f"{kind}, at {size // 10} MB and {size} MB: {small_seconds:.1f} s and "
                f"{seconds:.1f} s ({growth:.2f} of linear), {small_peak:.0f} MB and {peak:.0f} MB."
            )
            is_met &= growth <= MOST_GROWTH and peak < MOST_MEGABYTES
    return int(not is_met)


if __name__ == "__main__":
    sys.exit(main())
