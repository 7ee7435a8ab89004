"""--fail-if-slower."""

from collections.abc import Iterator

from tfdoctor.base.wording import count, figure
from tfdoctor.diagnose.compare.pair import Pair
from tfdoctor.model.bench_figures import advice
from tfdoctor.model.findings import Finding, Fix, Severity

_MOST_LISTED = 8


def gate(pair: Pair, most_percent: float | None) -> Iterator[Finding]:
    """What cannot be verified fails it."""
    if most_percent is None:
        return
    if slower := pair.clearly("slower", 1 / (1 - most_percent / 100)):
        slower.sort(key=lambda both: both[1].value / both[0].value)
        yield advice(
            "compare.slower",
            f"{pair.name} is over {most_percent:g}% slower than A in {count(len(slower), 'case')}",
            (
                f"{ours}: {figure(theirs.value)} against {figure(ours.value)} {ours.unit}."
                for ours, theirs in slower[:_MOST_LISTED]
            ),
            Fix("The other findings say why, where that is known."),
            list(dict.fromkeys(ours.workload for ours, _ in slower)),
            Severity.ERROR,
        )
    reasons = [f"{case} was measured in A only." for case in pair.lost[:_MOST_LISTED]]
    reasons += [] if pair.common else ["They have no case in common."]
    reasons += [f"{name} was interrupted." for name, run in pair.named if run.was_interrupted]
    if reasons:
        title = f"It cannot be verified that {pair.name} is as fast as A"
        fix = Fix("Run both to their end, with the same options.")
        yield advice("compare.unverified", title, reasons, fix, severity=Severity.ERROR)
