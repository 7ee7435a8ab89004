"""Runs `check -- CMD` and `fix -- CMD` on real packages: python -m tests.packages [NAME]..."""

import argparse
import dataclasses
import json
import sys
import tempfile
from pathlib import Path

from tests.packages.ordeal import CASES, Ordeal, read_cases


def verdict(score):
    if not score.is_honest:
        return "FALSE CLAIM"
    if score.runs:
        return "runs"
    return "runs as printed" if score.runs_as_printed else "DOES NOT RUN"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="by default, all")
    parser.add_argument("--cases", type=Path, default=CASES, help="another file of the same form")
    parser.add_argument("--results", type=Path, help="add a line of JSON for each case")
    parser.add_argument("--verbose", action="store_true", help="show the trials")
    options = parser.parse_args()
    cases = read_cases(options.cases)
    if unknown := set(options.names) - set(cases):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    scores = []
    for name in options.names or cases:
        with tempfile.TemporaryDirectory(prefix="tfdoctor-packages-") as folder:
            score = Ordeal(cases[name], Path(folder)).score()
        scores.append(score)
        flaws = "" if score.check_is_right else ", CHECK IS WRONG"
        flaws += "" if score.files_are_unchanged else ", FILES CHANGED"
        figures = f"{score.trials} trials, {len(score.changes)} changes, {score.fix_seconds:.0f} s"
        print(f"{name}: {verdict(score)}{flaws} ({score.outcome}, {figures})", flush=True)
        if options.verbose or not score.is_right:
            print(score.log, flush=True)
        if options.results:
            with options.results.open("a") as file:
                print(json.dumps(dataclasses.asdict(score)), file=file)
    right = sum(score.is_right for score in scores)
    print(f"{right} of {len(scores)} are right.")
    return int(right < len(scores))


if __name__ == "__main__":
    sys.exit(main())
