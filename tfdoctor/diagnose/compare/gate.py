"""--fail-if-slower."""

from collections.abc import Iterator

from tfdoctor.base.wording import count, figure
from tfdoctor.diagnose.compare import Matrix, Problem, Remedy, RunPair, Severity, rule

_MOST_LISTED = 8


@rule("compare.slower", Severity.ERROR)
def too_slow(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """With `--fail-if-slower PERCENT`, some case has clearly lost more of A's speed than that."""
    if (most_percent := pair.most_percent) is None:
        return
    if slower := pair.clearly("slower", 1 / (1 - most_percent / 100)):
        slower.sort(key=lambda both: both[1].value / both[0].value)
        yield Problem(
            f"{pair.name} is over {most_percent:g}% slower than A in {count(len(slower), 'case')}",
            [
                f"{ours}: {figure(theirs.value)} against {figure(ours.value)} {ours.unit}."
                for ours, theirs in slower[:_MOST_LISTED]
            ],
            list(dict.fromkeys(ours.workload for ours, _ in slower)),
            Remedy("The other findings say why, where that is known."),
        )


@rule("compare.unverified", Severity.ERROR)
def unverified(pair: RunPair, matrix: Matrix) -> Iterator[Problem]:
    """With `--fail-if-slower`, it cannot be verified that B is as fast as A.

    A run was interrupted, they share no case, or B lacks a device or a case that it was asked to
    run. Or B's medians are far lower, but the timings are too noisy to be sure.
    """
    if pair.most_percent is None:
        return
    reasons = [f"{case} was measured in A only." for case in pair.lost[:_MOST_LISTED]]
    if not pair.common:
        reasons.append("They have no case in common.")
    reasons += [f"{name} was interrupted." for name, run in pair.named if run.was_interrupted]
    least = 1 / (1 - pair.most_percent / 100)
    if not pair.clearly("slower", least):
        reasons += [
            f"{ours}: {1 - theirs.value / ours.value:.0%} lower, in timings too noisy to be sure."
            for ours, theirs in pair.seem_slower(least)[:_MOST_LISTED]
        ]
    if reasons:
        title = f"It cannot be verified that {pair.name} is as fast as A"
        fix = Remedy("Run both to their end, with the same options, on a quiet machine.")
        yield Problem(title, reasons, fix=fix)
