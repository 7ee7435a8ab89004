"""All the findings on a trace, the largest loss first."""

from collections.abc import Iterator

from msgspec.structs import replace

from tfdoctor.diagnose import log
from tfdoctor.diagnose.engine import Claim, conclude, run_rules, urgency
from tfdoctor.diagnose.rules import Trait
from tfdoctor.diagnose.subjects import Symptom
from tfdoctor.diagnose.watch import RULES, Matrix, Severity, WatchedRun
from tfdoctor.diagnose.watch.memory import memory_pressure, was_killed
from tfdoctor.model.findings import Finding, Unchecked
from tfdoctor.model.trace import GPU_LOAD, Trace
from tfdoctor.model.trace_figures import (
    LEAST_SECONDS,
    can_be_judged,
    has_unread_gpu,
    mostly_waits,
    working_spots,
)


def judge_trace(trace: Trace, matrix: Matrix) -> Trace:
    claims: list[Claim] = []
    unknown = list(trace.unknown)
    spots = working_spots(trace)
    for rule in RULES.all():
        own, unchecked = run_rules([rule], WatchedRun(trace, spots), matrix)
        spots = [spot for spot in spots if not any(spot in claim.accounts_for for claim in own)]
        claims += own
        unknown += unchecked
    has_memory_finding = any(claim.finding.rule == memory_pressure.id for claim in claims)
    claims += map(Claim, _from_messages(trace, has_memory_finding))
    # An idle GPU follows from whatever else is wrong, and is shown under the largest loss.
    claims.sort(key=lambda claim: urgency(claim.finding))
    for index, claim in enumerate(claims):
        if claim.finding.severity is not Severity.INFO:
            claims[index] = claim._replace(accounts_for=[Symptom.GPU_IDLE])
    trace = replace(trace, findings=tuple(claim.finding for claim in conclude(claims)))
    unknown += _unknown(trace, has_memory_finding)
    return replace(trace, unknown=tuple(dict.fromkeys(unknown)))


def _from_messages(trace: Trace, has_memory_finding: bool) -> Iterator[Finding]:
    """What was measured outranks a message about the same thing."""
    measured = {rule.id for rule in RULES.all() if trace.spots}
    if has_memory_finding:
        measured |= {rule.id for rule in log.RULES.all() if Trait.ABOUT_MEMORY in rule.traits}
    for finding in trace.messages:
        if finding.rule not in measured:
            yield finding if trace.exit_status else replace(finding, severity=Severity.WARNING)


def _unknown(trace: Trace, has_memory_finding: bool) -> Iterator[Unchecked]:
    if not trace.spots and trace.seconds >= LEAST_SECONDS:
        why = "no Python of 3.7 or later ran here with PYTHONPATH intact and without -I, -E or -S"
        yield Unchecked("where the time goes", why)
    elif mostly_waits(trace) and not trace.findings:
        yield Unchecked("what it waits for", "it mostly sleeps, reads or waits for other programs")
    elif not can_be_judged(trace) and not trace.findings:
        how = "failed too soon" if trace.exit_status else "did too little"
        yield Unchecked("where the time goes", f"it {how} after its start-up")
    if has_unread_gpu(trace) and not any(entry.what == GPU_LOAD for entry in trace.unknown):
        yield Unchecked(GPU_LOAD, "only NVIDIA's driver tells it")
    if trace.timeline and trace.timeline[0].runnable is None:
        yield Unchecked("waiting threads and swap", "only Linux shows them")
    if was_killed(trace) and not has_memory_finding:
        why = "SIGKILL often means too little memory, but none was seen to be short"
        yield Unchecked("why it was killed", why)
