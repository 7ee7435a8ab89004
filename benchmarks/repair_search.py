"""What the repairs of `python -m tests.packages --results FILE` cost.

The rival is a plain reinstall as of the day after the package came out. It is only resolved, on
the newest Python for which it can be, so nothing says that the script would run in it.
"""

import argparse
import datetime
import json
import statistics
import sys
from pathlib import Path

from packaging.requirements import Requirement

from tests.environments.building import find_python
from tests.packages.ordeal import CASES, read_cases
from tfdoctor.collect.index.settings import pips_settings
from tfdoctor.collect.index.uv import Uv
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import NoSolution, Question

MOST_TRIALS = 6
OLDEST_MINOR = 8


def changes_of_a_reinstall(case, before):
    """The packages that it adds or replaces, or None. Those that it drops are not counted."""
    uv = Uv(pips_settings(None), sys.executable)
    package = normalised(Requirement(case["install"][0]).name)
    pin = f"{package}=={before[package]}"
    date = uv.upload(pin, case["python"]).date + datetime.timedelta(1)
    for minor in range(int(case["python"].split(".")[1]), OLDEST_MINOR - 1, -1):
        uv.builders[f"3.{minor}"] = str(find_python(f"3.{minor}"))
        question = Question(
            [pin, *case["install"]], f"3.{minor}", as_of=date, only_wheels=["tensorflow", "numpy"]
        )
        try:
            versions = uv.resolve(question)
        except NoSolution:
            continue
        return sum(before.get(name) != version for name, version in versions.items())
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--cases", type=Path, default=CASES)
    options = parser.parse_args()
    cases = read_cases(options.cases)
    scores = [json.loads(line) for line in options.results.read_text().splitlines()]
    repairs = [s for s in scores if s["is_broken"] and (s["runs"] or s["runs_as_printed"])]

    print(f"{'':24} trials    fix script  ratio changes reinstall")
    ratios, pairs = [], []
    for score in repairs:
        changes = len(score["changes"])
        rival = changes_of_a_reinstall(cases[score["name"]], score["before"])
        ratios.append(score["fix_seconds"] / score["script_seconds"])
        if rival is not None:
            pairs.append((changes, rival))
        print(
            f"{score['name']:24} {score['trials']:6} {score['fix_seconds']:4.0f} s "
            f"{score['script_seconds']:4.0f} s {ratios[-1]:6.1f} {changes:7} {rival!s:>9}"
        )

    trials = statistics.median(score["trials"] for score in repairs)
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    fewer = sum(changes < rival for changes, rival in pairs)
    print(f"Median trials: {trials:g} (target: at most {MOST_TRIALS})")
    print(f"Median time: {statistics.median(ratios):.1f} times the script's")
    print(f"Median changes: {ours:g}, against {theirs:g}; fewer in {fewer} of {len(pairs)}")
    return int(trials > MOST_TRIALS or ours >= theirs)


if __name__ == "__main__":
    sys.exit(main())
