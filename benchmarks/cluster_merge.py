"""Merges 1,000 and 10,000 saved node reports, and holds time, memory and the screen to targets.

    python benchmarks/cluster_merge.py

The reports are one real snapshot, with one node in fifty made odd. The first release, taken from
git, merges the larger set too. The exit code is 1 on a miss.
"""

import json
import random
import sys
import tempfile
import time
from pathlib import Path

from check_speed import REPORT_OWN_PEAK, megabytes, report, run

SNAPSHOT = Path(__file__).parents[1] / "tests" / "fixtures" / "tf2.22-healthy.json"
SIZES = (1_000, 10_000)
MOST_GROWTH, MOST_MB, MOST_LINES = 1.25, 500, 24
FIRST_RELEASE, MOST_OF_ITS_TIME = "d1aa4e5", 0.25


def write_nodes(folder: Path, count: int) -> None:
    chance, snapshot = random.Random(0), json.loads(SNAPSHOT.read_text())
    for number in range(count):
        is_odd = chance.random() < 0.02
        snapshot["machine"]["cpu"]["microcode"] = hex(chance.randrange(1000) * is_odd)
        snapshot["machine"]["memory"]["total_mib"] = 257_500 + chance.randrange(100)
        (folder / f"n{number:05}.json").write_text(json.dumps(snapshot))


def seconds_of_the_first_release(nodes: str) -> float:
    with tempfile.TemporaryDirectory() as source:
        archive = f"{source}/release.tar"
        run(["git", "-C", str(Path(__file__).parents[1]), "archive", "-o", archive, FIRST_RELEASE])
        run(["tar", "-xf", archive, "-C", source])
        start = time.perf_counter()
        run(["env", "-C", source, sys.executable, "-m", "tfdoctor", "cluster", "--from", nodes])
        return time.perf_counter() - start


def main() -> int:
    met, seconds = [], []
    for count in SIZES:
        with tempfile.TemporaryDirectory() as folder:
            write_nodes(Path(folder), count)
            start = time.perf_counter()
            done = run([sys.executable, "-c", REPORT_OWN_PEAK, "cluster", "--from", folder])
            seconds.append(time.perf_counter() - start)
            if count == SIZES[-1]:
                before = seconds_of_the_first_release(folder)
                share = seconds[-1] / before
                met.append(
                    report(
                        "of the first release's time", share, MOST_OF_ITS_TIME, f"{before:.0f} s"
                    )
                )
        met.append(report(f"{count:,} nodes: peak memory, MB", megabytes(done), MOST_MB))
        met.append(report(f"{count:,} nodes: lines", len(done.stdout.splitlines()), MOST_LINES))
    growth = seconds[1] / SIZES[1] / (seconds[0] / SIZES[0])
    detail = " and ".join(f"{took:.1f} s" for took in seconds)
    met.append(report("time for a node, large / small", growth, MOST_GROWTH, detail))
    print(done.stdout)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
