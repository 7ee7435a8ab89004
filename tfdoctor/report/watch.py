"""The screen of `watch`."""

import shlex
import signal

from tfdoctor.base.wording import gibibytes, quote
from tfdoctor.model.findings import Severity, reaches
from tfdoctor.model.trace import Activity, Trace
from tfdoctor.model.trace_figures import can_be_judged, mean_of, seconds_of, working_moments
from tfdoctor.report.findings import add_finding, add_unknown, tally
from tfdoctor.report.screen import Screen

ACTIVITIES: dict[str, tuple[Activity, ...]] = {
    "start-up": ("start-up",),
    "your Python": ("python",),
    "eager dispatch": ("eager",),
    "tracing": ("tracing",),
    "call overhead": ("overhead",),
    "waiting for input": ("input", "stalled"),
    "other waiting": ("waiting",),
    "compiled ops": ("compiled", "first call"),
    "large eager ops": ("ops",),
}
_BAR_CELLS = 40


def watch_screen(trace: Trace) -> Screen:
    screen = Screen()
    screen.heading(f"tfdoctor watch: {quote(shlex.join(trace.command))}")
    screen.paragraph(" ".join(summary(trace)))
    screen.gap()
    for name, share in shares(trace).items():
        screen.line(f"  {name:<18}{share:4.0%}  ", ("#" * round(share * _BAR_CELLS), "dim"))
    for finding in trace.findings:
        add_finding(screen, finding)
    add_unknown(screen, "Not known", trace.unknown)
    screen.heading(verdict(trace))
    return screen


def shares(trace: Trace) -> dict[str, float]:
    found = {
        name: seconds_of(spot for spot in trace.spots if spot.activity in kinds) / trace.seconds
        for name, kinds in ACTIVITIES.items()
    }
    if trace.spots:
        found["exit, or unseen"] = 1 - sum(found.values())
    return {name: min(1.0, share) for name, share in found.items() if share >= 0.005}


def summary(trace: Trace) -> list[str]:
    lines = [f"{_ending(trace.exit_status)} after {trace.seconds:,.1f} s."]
    if moments := working_moments(trace) or list(trace.timeline):
        threads = max(moment.threads for moment in moments)
        memory = gibibytes(int(max(moment.memory_mib for moment in trace.timeline)))
        gpu = mean_of(moments, "gpu_percent")
        lines.append(
            f"After start-up it used {mean_of(moments, 'cores'):.1f} of {trace.cpus:g} CPUs"
            + ("" if gpu is None else f" and {gpu:.0f}% of the GPU")
            + f", with up to {threads:.0f} threads and {memory} of memory."
        )
    return lines


def verdict(trace: Trace) -> str:
    if reaches(trace.findings, Severity.WARNING):
        return f"{tally(trace.findings)}. Start here: {trace.findings[0].title}."
    if not can_be_judged(trace):
        return "Could not tell whether it loses time."
    other = "other " if any(finding.share for finding in trace.findings) else ""
    return f"No {other}large loss was found: no error, no warning."


def _ending(status: int | None) -> str:
    if status is None:
        return "It was still running"
    if status >= 0:
        return f"It exited with status {status}" if status else "It finished"
    names = {member.value: member.name for member in signal.Signals}
    return f"It was ended by {names.get(-status, f'signal {-status}')}"
