"""Runs the rules: one finding for each cause, and an entry for all that could not be checked."""

from collections.abc import Sequence

from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.rules import Problem, Rule, all_rules
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import NotKnown, unknown_facts
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked
from tfdoctor.model.snapshot import Snapshot

Fired = tuple[Rule, Problem]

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


def diagnose(snapshot: Snapshot, matrix: Matrix, rules: Sequence[Rule] | None = None) -> Report:
    return diagnose_with_remedies(snapshot, matrix, rules)[0]


def diagnose_with_remedies(
    snapshot: Snapshot, matrix: Matrix, rules: Sequence[Rule] | None = None
) -> tuple[Report, list[Remedy]]:
    """There is one remedy for each finding, in the same order."""
    fired: list[Fired] = []
    unchecked: list[Unchecked] = []
    for rule in all_rules() if rules is None else rules:
        try:
            for problem in rule.test(snapshot, matrix):
                fired.append((rule, problem))
        except NotKnown as unknown:
            unchecked.append(Unchecked(rule.checks, unknown.why))
    reasons_given = {entry.why for entry in unchecked}
    unchecked += [
        Unchecked(_fact_name(path), fact.why)
        for path, fact in unknown_facts(snapshot)
        if fact.why not in reasons_given
    ]
    groups = sorted(_grouped_by_cause(_without_rivals(fired)), key=lambda one: _severity(one).rank)
    report = Report(
        matrix_date=matrix.date,
        findings=tuple(_finding(group, snapshot) for group in groups),
        unknown=tuple(dict.fromkeys(unchecked)),
        snapshot=snapshot,
    )
    return report, [problem.fix for (_, problem), *_ in groups]


def _fact_name(path: str) -> str:
    return next((name for start, name in _FACT_NAMES.items() if path.startswith(start)), path)


def _without_rivals(fired: list[Fired]) -> list[Fired]:
    """One failure gets one explanation."""
    claimed = {one for _, problem in fired if not problem.tentative for one in problem.accounts_for}
    kept = []
    for rule, problem in fired:
        if not problem.tentative or not claimed.issuperset(problem.accounts_for):
            claimed.update(problem.accounts_for)
            kept.append((rule, problem))
    return kept


def _grouped_by_cause(fired: list[Fired]) -> list[list[Fired]]:
    """Each group is a root cause, then what follows from it."""

    def root_of(index: int) -> int:
        effect_rule, effect = fired[index]
        for cause, (rule, problem) in enumerate(fired):
            if effect_rule.id in rule.explains or effect.subject in problem.accounts_for:
                return root_of(cause)
        return index

    roots = [root_of(index) for index in range(len(fired))]
    return [
        [fired[root], *(fired[i] for i, its in enumerate(roots) if its == root and i != root)]
        for root in sorted(set(roots))
    ]


def _finding(group: list[Fired], snapshot: Snapshot) -> Finding:
    (rule, problem), *consequences = group
    return Finding(
        rule=rule.id,
        severity=_severity(group),
        title=problem.title,
        evidence=tuple(problem.evidence),
        culprits=tuple(problem.culprits),
        consequences=tuple(consequence.title for _, consequence in consequences),
        fix=problem.fix.as_fix(snapshot),
    )


def _severity(group: list[Fired]) -> Severity:
    """Folding a problem under its cause must not let it slip past --fail-on."""
    severities = (problem.severity or rule.severity for rule, problem in group)
    return min(severities, key=lambda severity: severity.rank)
