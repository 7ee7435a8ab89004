"""Scores `explain` on labelled reports, and lists the misses.

    python -m benchmarks.explain_accuracy ../shared/reports/reports.json

The exit code is 1 if under 95% are right, or a harmless log gives an error or a warning.
"""

import argparse
import json
import sys
from pathlib import Path

from tests.support.judging import explained
from tests.support.report_families import WITHOUT_ITS_CAUSE, is_right

TARGET = 0.95


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    reports = json.loads(parser.parse_args().reports.read_text(encoding="utf-8"))
    results: dict[bool, list[bool]] = {False: [], True: []}
    for report in reports:
        if report["id"] != WITHOUT_ITS_CAUSE:
            findings = explained(report["log"]).findings
            results[report["harmless"]].append(is_right(report, findings))
            if not is_right(report, findings):
                found = [f"{finding.severity.value} {finding.rule}" for finding in findings]
                print(f"missed {report['id']} ({report['family']}): {found}")
    faulty, harmless = results[False], results[True]
    print(
        f"{sum(faulty)} of {len(faulty)} with a cause; {sum(harmless)} of {len(harmless)} harmless"
    )
    return int(sum(faulty) < TARGET * len(faulty) or not all(harmless))


if __name__ == "__main__":
    sys.exit(main())
