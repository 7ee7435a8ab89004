"""What `bench` could not time, and what makes its figures less trustworthy."""

import re
import statistics
from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import quote, times
from tfdoctor.model.bench_figures import advice
from tfdoctor.model.findings import Finding, Fix, Severity, reaches
from tfdoctor.model.measurements import BenchResult, FailedCase
from tfdoctor.model.snapshot import Snapshot

BUSY_FROM = 0.15
_NOISY_FROM = 1.6  # The typical ratio of an interval's two ends.
_OUT_OF_MEMORY = re.compile(r"ResourceExhausted|MemoryError|bad_alloc|SIGKILL|Dst tensor is not")


def why_it_failed(case: FailedCase) -> str:
    message = quote(case.failure.message)
    if _OUT_OF_MEMORY.search(case.failure.story):
        return f"it ran out of memory: {message}"
    is_refused = case.mode == "xla" and case.failure.how == "raised" and not case.wrong_result
    return f"XLA cannot compile or run it: {message}" if is_refused else message


def login_node_warning(snapshot: Snapshot) -> Finding | None:
    allocation = snapshot.allocation
    is_outside = allocation.job is None or allocation.job.cpus is None
    if allocation.submit_command is None or not is_outside:
        return None
    return advice(
        "bench.login-node",
        "This looks like a cluster's login node, and timing loads all its CPUs",
        [f"`{allocation.submit_command}` is here, and no job has granted CPUs on this machine."],
        Fix("Run it in a job, where the figures are also those that your jobs will get."),
        ["login-node"],
        Severity.WARNING,
    )


def of_run(result: BenchResult) -> Iterator[Finding]:
    wrong = list(_wrong_results(result.failures))
    yield from wrong
    if result.was_interrupted:
        yield advice(
            "bench.interrupted",
            "The run was interrupted",
            ["A figure with fewer than six samples has no 95% interval, and decides nothing."],
            Fix("Let it finish, or time less with --quick or --only."),
            severity=Severity.WARNING,
        )
    elif not result.measurements and not reaches([*result.findings, *wrong], Severity.ERROR):
        yield advice(
            "bench.nothing-measured",
            "No workload could be timed",
            ["Each is listed as not measured, with its reason."],
            Fix("Remove one of those reasons, and run the benchmark again."),
            severity=Severity.ERROR,
        )
    if result.measurements and (warning := login_node_warning(result.snapshot)):
        yield warning
    if why := why_too_busy(result):
        fix = Fix("Run it again when nothing else is running.")
        title = "The machine was too busy for these figures to be trusted"
        yield advice("bench.busy-machine", title, [why], fix, severity=Severity.WARNING)


def why_too_busy(result: BenchResult) -> str | None:
    if (result.load_of_others or 0) >= BUSY_FROM:
        return f"Other processes took {result.load_of_others:.0%} of its CPUs during the timings."
    spread = statistics.median([one.high / one.low for one in result.measurements] or [1])
    return (
        f"A typical interval's ends are {times(spread)} apart." if spread >= _NOISY_FROM else None
    )


def _wrong_results(failures: Sequence[FailedCase]) -> Iterator[Finding]:
    wrong = [case for case in failures if case.wrong_result]
    for device in dict.fromkeys(case.device for case in wrong):
        yield advice(
            "bench.wrong-result",
            f"TensorFlow computes wrong results on {device}",
            (f"{case}: {case.failure.message}." for case in wrong if case.device == device),
            Fix("Do not trust this device in these modes. They were not timed."),
            [device],
            Severity.ERROR,
        )
