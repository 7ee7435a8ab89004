"""What the rules about a script's own code share."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfdoctor.diagnose.watch import Problem, Severity, WatchedRun
from tfdoctor.model.trace import Spot, Trace
from tfdoctor.model.trace_figures import (
    LEAST_SECONDS,
    during,
    has_unread_gpu,
    keeps_gpu_busy,
    lasting_seconds,
    main_location,
    seconds_of,
)

LEAST_SHARE = 0.3  # Of the time after start-up and the first tracing.


def loss(
    run: WatchedRun, spots: Sequence[Spot], problem: Problem, *, loads_the_gpu: bool = False
) -> Iterator[Problem]:
    """The problem with its share of the time and its line, if those spots cost enough to matter.

    Nothing is lost while the GPU is busy, unless the problem is what `loads_the_gpu`.
    """
    trace = run.trace
    if seconds_of(spots) < max(LEAST_SECONDS, LEAST_SHARE * lasting_seconds(trace)):
        return
    if keeps_gpu_busy(trace, spots) and not loads_the_gpu:
        return
    if has_unread_gpu(trace) and not loads_the_gpu:
        doubt = "The GPU's load could not be read. If it was busy meanwhile, nothing was lost."
        problem = replace(problem, evidence=[*problem.evidence, doubt], severity=Severity.INFO)
    yield located(problem, trace, spots)


def located(problem: Problem, trace: Trace, spots: Sequence[Spot]) -> Problem:
    """With the share and the line of those spots, for which it then accounts."""
    share = seconds_of(spots) / trace.seconds
    return replace(problem, share=share, location=main_location(spots), accounts_for=spots)


def doing(spots: Sequence[Spot], *activities: str) -> list[Spot]:
    return [spot for spot in spots if spot.activity in activities]


def cores_meanwhile(trace: Trace, spots: Sequence[Spot]) -> list[str]:
    cores = during(trace, spots, "cores")
    return [] if cores is None else [f"Meanwhile it used {cores:.1f} of {trace.cpus:g} CPUs."]
