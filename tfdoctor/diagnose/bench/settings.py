"""Threads, processes and oneDNN."""

from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import count, figure, listing, times
from tfdoctor.diagnose.remedies import SetVariables
from tfdoctor.knowledge.variables import ONEDNN_SWITCH, variables_for
from tfdoctor.knowledge.workloads import title_of
from tfdoctor.model.bench_figures import (
    NOTHING,
    advice,
    default_beside,
    gain,
    pool_lines,
    select,
    twin,
)
from tfdoctor.model.findings import Finding, Fix
from tfdoctor.model.measurements import Measurement, Setting
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.speed import SMALLEST_RATIO_THAT_MATTERS, judge

# The winner and the default are confirmed in turn, so a smaller gain can be trusted.
_LEAST_GAIN = 1.04


def _exports(summary: str, setting: Setting, snapshot: Snapshot) -> Fix:
    return SetVariables(summary, variables_for(setting)).as_fix(snapshot)


def threads(measurements: Sequence[Measurement], snapshot: Snapshot) -> Iterator[Finding]:
    searched = [one for one in measurements if one.role]
    for name in dict.fromkeys(one.workload for one in searched):
        tried = select(searched, workload=name)
        title, scope = title_of(tried[0]), f"The search tried {count(len(tried), 'other setting')}"
        best = next(iter(select(tried, role="winner")), None)
        default = default_beside(best) if best else None
        if best and default and judge(best, default, _LEAST_GAIN) == "faster":
            yield advice(
                "bench.threads",
                f"{title}: set threads to {best.intra_op} intra-op, {best.inter_op} inter-op",
                [f"That is {gain(best, default)} as your settings now. {scope}."],
                _exports("In your shell or job script:", best.setting, snapshot),
                list(variables_for(best.setting)),
            )
            continue
        is_noisy = best and default and best.value >= SMALLEST_RATIO_THAT_MATTERS * default.value
        outcome = "it is too noisy to tell if one gains" if is_noisy else "none was clearly faster"
        evidence = [f"{scope}, and {outcome}."]
        yield advice("bench.threads", f"{title}: keep your thread settings", evidence, NOTHING)


def processes(measurements: Sequence[Measurement]) -> Iterator[Finding]:
    for team in (one for one in measurements if one.processes > 1):
        alone = default_beside(team)
        if alone is None:
            continue
        title, several = title_of(team), f"{team.processes} processes"
        if judge(team, alone) != "faster":
            evidence = [
                f"{several} gave {figure(team.value)} {team.unit}, and one {figure(alone.value)}."
            ]
            yield advice(
                "bench.processes",
                f"{title}: more processes gain nothing clear",
                evidence,
                NOTHING,
            )
            continue
        evidence = [f"Together they are {gain(team, alone)} as one."]
        threaded, plain = (twin(measurements, alone, variant=one) for one in ("threads", None))
        if threaded and plain:
            ratio = times(threaded.value / plain.value)
            evidence.append(f"Python threads give {ratio} the speed of one.")
        code = pool_lines(team.processes, variables_for(team.setting))
        summary = "With `task` as one independent piece of work. Results keep the seeds' order:"
        yield advice(
            "bench.processes",
            f"{title}: use {several}, not threads",
            evidence,
            Fix(summary, code=code),
        )


def onednn(measurements: Sequence[Measurement], snapshot: Snapshot) -> Iterator[Finding]:
    flipped = (one for one in measurements if one.onednn is not None and not one.intra_op)
    pairs = [(one, usual) for one in flipped if (usual := default_beside(one))]
    if not pairs:
        return
    other, now = ("on", "off") if pairs[0][0].onednn else ("off", "on")
    evidence, helped = [], []
    for one, usual in pairs:
        outcomes = {
            "faster": f"{other} is {gain(one, usual)}",
            "slower": f"{now} is {gain(usual, one)}",
        }
        evidence.append(
            f"{title_of(one)}: {outcomes.get(judge(one, usual), 'no clear difference')}."
        )
        helped += [one.workload] * (judge(one, usual) == "faster")
    if helped:
        fix = _exports(
            "Results then round differently. To switch it:", pairs[0][0].setting, snapshot
        )
        title = f"Switch oneDNN {other} for work like {listing(helped)}"
        yield advice("bench.onednn", title, evidence, fix, [ONEDNN_SWITCH])
    else:
        yield advice("bench.onednn", f"Keep oneDNN {now}", evidence, NOTHING)
