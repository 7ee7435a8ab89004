"""The report on a snapshot: its findings, and all that could not be checked."""

from collections.abc import Iterable, Iterator, Sequence

from tfdoctor.diagnose.check import RULES, Matrix, Snapshot
from tfdoctor.diagnose.engine import Diagnosis, judge
from tfdoctor.diagnose.rules import Rule
from tfdoctor.model.facts import Unknown, unknown_facts
from tfdoctor.model.findings import Report, Unchecked

_FACT_NAMES = {
    "machine.cpu": "the CPU",
    "allocation": "the process's limits",
    "machine.kernel": "the kernel",
    "environment.os": "the system",
    "machine.memory": "memory",
    "machine.gpus": "the GPU",
    "machine.driver": "the GPU",
    "environment.tensorflow": "the CUDA that TensorFlow needs",
    "environment.cuda_libraries": "CUDA's libraries",
    "environment.conda_packages": "conda's records",
    "environment.live.imports": "the import",
    "environment.live.devices": "an op on each device",
    "environment.packages": "package versions",
}


def diagnose(
    snapshot: Snapshot, matrix: Matrix, rules: Sequence[Rule[Snapshot]] | None = None
) -> Report:
    chosen = RULES.all() if rules is None else rules
    return as_report(judge(chosen, snapshot, matrix, target=snapshot), snapshot, matrix)


def as_report(diagnosis: Diagnosis, snapshot: Snapshot, matrix: Matrix) -> Report:
    untried = [
        Unchecked(f"`import {dependent.module}`", dependent.why_untried)
        for dependent in snapshot.environment.dependents
        if dependent.run is None
    ]
    unchecked = [*diagnosis.unchecked, *untried]
    unread = unread_facts(unknown_facts(snapshot), unchecked)
    return Report(
        matrix_date=matrix.date,
        findings=diagnosis.findings,
        unknown=tuple(dict.fromkeys([*unchecked, *unread])),
        snapshot=snapshot,
    )


def unread_facts(
    facts: Iterable[tuple[str, Unknown]], unchecked: Iterable[Unchecked]
) -> Iterator[Unchecked]:
    """An unknown fact is listed even if no rule stumbled on it."""
    reasons_given = {entry.why for entry in unchecked}
    for path, fact in facts:
        if fact.why not in reasons_given:
            names = (name for start, name in _FACT_NAMES.items() if path.startswith(start))
            yield Unchecked(next(names, path), fact.why)
