"""The screen of `watch`."""

import shlex
import signal

from tfdoctor.base.wording import gibibytes, quote
from tfdoctor.model.findings import Finding, Severity, reaches
from tfdoctor.model.job_use import Rank
from tfdoctor.model.ops import ASK_FOR_OPS, OPS
from tfdoctor.model.trace import CELL, Activity, Spot, Trace
from tfdoctor.model.trace_figures import (
    can_be_judged,
    is_mostly_in_ops,
    mean_of,
    working_moments,
)
from tfdoctor.report.findings import add_finding, add_unknown, tally
from tfdoctor.report.screen import Screen
from tfdoctor.report.watch_tables import short_tables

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
    screen.heading(f"tfdoctor watch: {quote(command_of(trace))}")
    screen.paragraph(" ".join(summary(trace)))
    screen.gap()
    for name, share in shares(trace).items():
        screen.line(f"  {name:<18}{share:4.0%}  ", ("#" * round(share * _BAR_CELLS), "dim"))
    for table in short_tables(trace):
        screen.table(*table)
    for finding in trace.findings:
        add_finding(screen, finding)
    is_next_step = _next_step_is_ops(trace)
    add_unknown(
        screen,
        "Not known",
        [own for own in trace.unknown if not (is_next_step and own.what == OPS)],
    )
    screen.heading(verdict(trace))
    if is_next_step:
        screen.line("    ", (_with_ops(trace), "cyan"))
    return screen


def notice_lines(finding: Finding, rank: Rank | None) -> list[str]:
    """For a finding that cannot wait for the report."""
    screen = Screen()
    screen.line(
        f"tfdoctor watch{f', rank {rank.number}' if rank else ''}: The job is left as it is."
    )
    add_finding(screen, finding)
    return ["", *screen.plain_text().splitlines()]


def command_of(trace: Trace) -> str:
    return CELL if trace.command == (CELL,) else shlex.join(trace.command)


def conclusion(trace: Trace) -> list[str]:
    return [verdict(trace), *([_with_ops(trace)] if _next_step_is_ops(trace) else [])]


def _with_ops(trace: Trace) -> str:
    is_a_cell = trace.command == (CELL,)
    return f"{CELL} --ops" if is_a_cell else f"tfdoctor watch --ops -- {command_of(trace)}"


def _next_step_is_ops(trace: Trace) -> bool:
    return ASK_FOR_OPS in trace.unknown and not reaches(trace.findings, Severity.WARNING)


def shares(trace: Trace) -> dict[str, float]:
    found = dict.fromkeys(ACTIVITIES, 0.0)
    for spot in trace.spots:
        name = _name_of(spot, trace)
        found[name] = found.get(name, 0) + spot.seconds / trace.seconds
    if trace.spots:
        found["exit, or unseen"] = 1 - sum(found.values())
    return {name: min(1.0, share) for name, share in found.items() if share >= 0.005}


def _name_of(spot: Spot, trace: Trace) -> str:
    if spot.is_collective:
        return "waiting for ranks"
    if trace.framework and spot.activity not in ("start-up", "waiting"):
        return f"Python or {trace.framework}"
    return spot.framework or next(name for name, own in ACTIVITIES.items() if spot.activity in own)


def summary(trace: Trace) -> list[str]:
    lines = [f"{_ending(trace.exit_status)} after {trace.seconds:,.1f} s."]
    if rank := trace.rank:
        lead = "The table has all ranks. The rest is about" if trace.ranks else "This is"
        lines.insert(0, f"{lead} rank {rank.number} of {rank.count}, on {rank.node}.")
    if moments := working_moments(trace) or list(trace.timeline):
        threads = max(moment.threads for moment in moments)
        memory = gibibytes(int(max(moment.memory_mib for moment in trace.timeline)))
        gpu = mean_of(moments, "gpu_percent")
        lines.append(
            f"After start-up it used {mean_of(moments, 'cores'):.1f} of {trace.cpus:g} CPUs"
            + (
                ""
                if gpu is None
                else f" and {gpu:.0f}% of the {'busiest ' if trace.gpus[1:] else ''}GPU"
            )
            + f", with up to {threads:.0f} threads and {memory} of memory."
        )
    return lines


def verdict(trace: Trace) -> str:
    if reaches(trace.findings, Severity.WARNING):
        return f"{tally(trace.findings)}. Start here: {trace.findings[0].title}."
    if trace.framework:
        return f"It ran {trace.framework} and not TensorFlow, so its code was not judged."
    if _next_step_is_ops(trace):
        return (
            "Most of the time is inside TensorFlow's ops, which were not judged. This times them:"
        )
    if not can_be_judged(trace):
        return "Could not tell whether it loses time."
    is_untimed = any(entry.what == OPS for entry in trace.unknown)
    if is_untimed and is_mostly_in_ops(trace, trace.spots):
        return "Most of the time is inside TensorFlow's ops, which could not be timed."
    other = "other " if any(finding.share for finding in trace.findings) else ""
    return f"No {other}large loss was found: no error, no warning."


def _ending(status: int | None) -> str:
    if status is None:
        return "It was still running"
    if status >= 0:
        return f"It exited with status {status}" if status else "It finished"
    names = {member.value: member.name for member in signal.Signals}
    return f"It was ended by {names.get(-status, f'signal {-status}')}"
