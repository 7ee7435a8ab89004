"""All the findings on a trace, the largest loss first."""

from collections.abc import Iterator

from msgspec.structs import replace

from tfdoctor.diagnose.watch import machine as machine_losses
from tfdoctor.diagnose.watch.code import LEAST_SECONDS, code_losses
from tfdoctor.diagnose.watch.memory import memory_pressure, was_killed
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.trace import Trace
from tfdoctor.model.trace_figures import (
    keeps_machine_busy,
    seconds_of,
    working_moments,
    working_spots,
)


def judge(trace: Trace) -> Trace:
    xla_option = shipped_matrix().xla_option(trace.tensorflow)
    crowding = list(machine_losses.oversubscribed(trace))
    memory = list(memory_pressure(trace))
    findings = [*code_losses(trace, xla_option), *crowding, *memory]
    findings += _from_messages(trace, has_memory_finding=bool(memory))
    findings.sort(key=lambda one: (one.severity.rank, -(one.share or 0)))
    for idle in machine_losses.gpu_idle(trace):
        if findings and idle.severity is Severity.WARNING:
            findings[0] = replace(findings[0], consequences=(idle.title,))
        else:
            findings.append(idle)
    trace = replace(trace, findings=tuple(findings))
    unknown = [*trace.unknown, *_unknown(trace, has_memory_finding=bool(memory))]
    return replace(trace, unknown=tuple(dict.fromkeys(unknown)))


def _from_messages(trace: Trace, has_memory_finding: bool) -> Iterator[Finding]:
    """What was measured outranks a message about the same thing."""
    for finding in trace.messages:
        is_measured = finding.rule.startswith("run.") and bool(trace.spots)
        if is_measured or (has_memory_finding and "memory" in finding.rule):
            continue
        yield finding if trace.exit_status else replace(finding, severity=Severity.WARNING)


def can_be_judged(trace: Trace) -> bool:
    is_seen = seconds_of(working_spots(trace)) >= LEAST_SECONDS and bool(working_moments(trace))
    return is_seen and not _mostly_waits(trace)


def _mostly_waits(trace: Trace) -> bool:
    spots = working_spots(trace)
    waits = [one for one in spots if one.activity == "waiting"]
    return 2 * seconds_of(waits) > seconds_of(spots) and not keeps_machine_busy(trace, waits)


def _unknown(trace: Trace, has_memory_finding: bool) -> Iterator[Unchecked]:
    if not trace.spots and trace.seconds >= LEAST_SECONDS:
        why = "no Python of 3.7 or later ran here with PYTHONPATH intact and without -I, -E or -S"
        yield Unchecked("where the time goes", why)
    elif _mostly_waits(trace) and not trace.findings:
        yield Unchecked("what it waits for", "it mostly sleeps, reads or waits for other programs")
    elif not can_be_judged(trace) and not trace.findings:
        how = "failed too soon" if trace.exit_status else "did too little"
        yield Unchecked("where the time goes", f"it {how} after its start-up")
    if trace.timeline and trace.timeline[0].runnable is None:
        yield Unchecked("waiting threads and swap", "only Linux shows them")
    if was_killed(trace) and not has_memory_finding:
        why = "SIGKILL often means too little memory, but none was seen to be short"
        yield Unchecked("why it was killed", why)
