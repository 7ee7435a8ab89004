"""Builds the zoo for real, and scores tfdoctor beside `pip check`: python -m tests.zoo"""

import argparse
import fnmatch
import itertools
import json
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support.snapshots import FIXTURES
from tests.zoo.cases import CASES
from tests.zoo.keeper import build_base, build_den
from tests.zoo.scoring import score


def save_snapshot(snapshot, name, folder):
    """As a fast fixture, with no path of this machine in it."""
    text = json.dumps(snapshot).replace(str(folder), "/opt/zoo")
    for home in (Path.home() / ".pyenv" / "versions", Path(sys.prefix), Path.home()):
        text = text.replace(str(home), "/opt/python")
    (FIXTURES / "zoo").mkdir(exist_ok=True)
    (FIXTURES / "zoo" / f"{name}.json").write_text(text + "\n")


def run_case(case, base, scratch, options):
    folder = scratch / case.name
    try:
        result = score(case, build_den(case, base, folder), repair=not options.no_repair)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    if options.save_snapshots:
        save_snapshot(result.snapshot, case.name, folder)
    pip = "right" if result.pip_check_is_right else "wrong"
    verdict = "; ".join(result.faults) or "ok"
    print(
        f"{case.name:<28}{pip:<11}{result.first_finding:<35}{result.repair:<14}{verdict}",
        flush=True,
    )
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="case names, with wildcards")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--no-repair", action="store_true")
    parser.add_argument("--save-snapshots", action="store_true", help="rewrite the fast fixtures")
    options = parser.parse_args()
    names = [
        name
        for name in CASES
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)
    ]
    cases = sorted((CASES[name] for name in names), key=lambda case: case.base.name)

    print(f"{'case':<28}{'pip check':<11}{'first finding':<35}{'repair':<14}tfdoctor")
    results = []
    for base, group in itertools.groupby(cases, key=lambda case: case.base):
        with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(options.jobs) as pool:
            scratch = Path(name).resolve()
            built = build_base(base, scratch / "base")
            running = [pool.submit(run_case, case, built, scratch, options) for case in group]
            results += [future.result() for future in running]

    for label, is_broken in (("broken", True), ("healthy", False)):
        group = [result for result in results if bool(result.case.culprits) is is_broken]
        ours = sum(not result.faults for result in group)
        pips = sum(result.pip_check_is_right for result in group)
        print(f"{len(group)} {label}: tfdoctor right on {ours}, pip check on {pips}")
    return int(not results or any(result.faults for result in results))


if __name__ == "__main__":
    sys.exit(main())
