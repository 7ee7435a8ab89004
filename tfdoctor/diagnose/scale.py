"""Speed-up and efficiency, and where more workers stop paying."""

import itertools
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tfdoctor.base.wording import count
from tfdoctor.model.bench_figures import NOTHING, advice
from tfdoctor.model.findings import Finding, Fix
from tfdoctor.model.scaling import ScaleRun

_PAYS_FROM = 0.5  # Of what a worker gives in the smallest run.
_MUCH_COMMUNICATION = 0.25


def with_efficiency(runs: Sequence[ScaleRun]) -> list[ScaleRun]:
    ordered = sorted(runs, key=lambda run: run.workers)
    return [
        replace(
            run,
            per_worker=run.throughput / run.workers,
            speed_up=run.throughput / ordered[0].throughput,
            efficiency=run.throughput / run.workers / (ordered[0].throughput / ordered[0].workers),
        )
        for run in ordered
    ]


def advise_workers(runs: Sequence[ScaleRun], lead: str = "") -> Iterator[Finding]:
    ordered = sorted(runs, key=lambda run: (run.workers, run.throughput))
    best = list({run.workers: run for run in ordered}.values())
    for fewer, more in itertools.pairwise(best):
        gained, further = more.throughput - fewer.throughput, more.workers - fewer.workers
        added = gained / further / best[0].per_worker
        if added < _PAYS_FROM:
            gain = f"adds {added:.0%} of a worker's speed" if added > 0 else "slows it down"
            evidence = [f"From {fewer.workers} to {more.workers}, each further worker {gain}."]
            fix = Fix(f"Use {count(fewer.workers, 'worker')}.")
            if more.communication is not None:
                evidence.append(f"Communication takes {more.communication:.0%} of a step there.")
                is_talk = more.communication >= _MUCH_COMMUNICATION
                cure = (
                    "A larger batch for each, or a faster network, would help."
                    if is_talk
                    else "They share CPUs, memory or a GPU, or one is slower."
                )
                fix = Fix(f"{fix.summary} {cure}")
            yield advice(
                "scale.limit",
                f"{lead}More workers stop paying after {fewer.workers}",
                evidence,
                fix,
            )
            return
    if len(best) > 1:
        evidence = [f"They reach {best[-1].efficiency:.0%} efficiency."]
        yield advice(
            "scale.limit", f"{lead}More workers still pay at {best[-1].workers}", evidence, NOTHING
        )
