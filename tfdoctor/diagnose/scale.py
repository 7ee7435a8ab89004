"""The rules of `scale`: where more workers stop paying."""

import itertools
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tfdoctor.base.wording import count, quote
from tfdoctor.diagnose.engine import in_order, judge
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, RuleSet, usual_fix
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.findings import Severity
from tfdoctor.model.scaling import STRATEGIES, ScaleResult, Series

_PAYS_FROM = 0.5  # Of what a worker gives in the smallest run.
_MUCH_COMMUNICATION = 0.25


RULES = RuleSet[Series](__name__, "scale")
rule = RULES.rule


def judge_scaling(result: ScaleResult, all_series: Iterable[Series], matrix: Matrix) -> ScaleResult:
    diagnoses = (judge(RULES.all(), series, matrix) for series in all_series)
    findings = (finding for diagnosis in diagnoses for finding in diagnosis.findings)
    return replace(result, findings=in_order(findings))


@rule("scale.limit", Severity.INFO)
def limit(series: Series, matrix: Matrix) -> Iterator[Problem]:
    """The number of workers after which more stop paying, or that they still pay."""
    lead = f"{series.label}: " if series.label else ""
    ordered = sorted(series.runs, key=lambda run: (run.workers, run.throughput))
    best = list({run.workers: run for run in ordered}.values())
    for fewer, more in itertools.pairwise(best):
        gained, further = more.throughput - fewer.throughput, more.workers - fewer.workers
        added = gained / further / best[0].per_worker
        if added < _PAYS_FROM:
            gain = f"adds {added:.0%} of a worker's speed" if added > 0 else "slows it down"
            evidence = [f"From {fewer.workers} to {more.workers}, each further worker {gain}."]
            fix = Remedy(f"Use {count(fewer.workers, 'worker')}.")
            if more.communication is not None:
                evidence.append(f"Communication takes {more.communication:.0%} of a step there.")
                cure = "They share CPUs, memory or a GPU, or one is slower."
                if more.communication >= _MUCH_COMMUNICATION:
                    cure = "A larger batch for each, or a faster network, would help."
                fix = Remedy(f"{fix.summary} {cure}")
            yield Problem(
                f"{lead}More workers stop paying after {fewer.workers}", evidence, fix=fix
            )
            return
    if len(best) > 1:
        evidence = [f"They reach {best[-1].efficiency:.0%} efficiency."]
        yield Problem(f"{lead}More workers still pay at {best[-1].workers}", evidence)


@rule("scale.run-failed", Severity.ERROR)
@usual_fix("Run `tfdoctor check` as the ranks are run. --timeout allows more time.")
def run_failed(series: Series, matrix: Matrix) -> Iterator[Problem]:
    """The training failed with some number of workers."""
    for workers, why, _ in (run for run in series.failures if run.has_started):
        title = f"Training failed with {STRATEGIES[series.strategy]} on {count(workers, 'worker')}"
        yield Problem(title, [quote(why)], [series.strategy])


@rule("scale.not-started", Severity.ERROR)
@usual_fix("Ask for fewer workers or another partition, or allow a longer --wait.")
def not_started(series: Series, matrix: Matrix) -> Iterator[Problem]:
    """Slurm refused a run, or it was still in the queue when `--wait` ended."""
    for workers, why, _ in (run for run in series.failures if not run.has_started):
        yield Problem(f"The run on {count(workers, 'worker')} did not start", [why], ["slurm"])
