"""Applies the findings' installs one cause at a time, and keeps the result only if it is better."""

import sys
from dataclasses import dataclass, field

from tfdoctor.base.errors import DoctorError
from tfdoctor.base.wording import listing
from tfdoctor.collect.installer import InstallerFailed
from tfdoctor.commands.changing import (
    Transaction,
    changes_between,
    finish_earlier_repair,
    why_hands_off,
)
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.packages.integrity import unfinished_repair
from tfdoctor.diagnose.check.verdict import as_report
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.installers import commands_for
from tfdoctor.diagnose.remedies import Install, SetVariables
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Report, Severity
from tfdoctor.model.plans import Outcome, Repair
from tfdoctor.report.findings import add_finding
from tfdoctor.report.screen import Screen
from tfdoctor.report.stderr import agrees, tell

# One fault can hide another: TensorFlow Probability's appear only once TensorFlow imports.
_MOST_STEPS = 5


@dataclass(frozen=True)
class _State:
    report: Report
    installs: list[tuple[Finding, Install]]  # For the errors that an install can cure.
    variables: dict[str, str | None]  # Those that would cure the others.

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.report.findings if finding.severity is Severity.ERROR]

    @property
    def working(self) -> set[str]:
        return self.report.snapshot.environment.live.working


@dataclass
class Fixer:
    target: TargetOptions
    matrix: Matrix
    always_agrees: bool
    _commands: list[str] = field(default_factory=list)

    def run(self) -> Repair:
        before = self._diagnose()
        if finish_earlier_repair(before.report.snapshot, self.always_agrees):
            before = self._diagnose()
        if not before.errors:
            return self._result("nothing-to-do", before, before)
        if why := why_hands_off(before.report.snapshot):
            return self._result("left-to-you", before, before, why)
        if not before.installs:
            return self._result("left-to-you", before, before, "no install can repair this")
        if not self._agrees_to_fix(before.installs[0][0]):
            return self._result("declined", before, before)
        with Transaction(before.report.snapshot.environment.python) as transaction:
            try:
                after = self._repair(before, transaction)
                reason = _why_no_better(before, after)
            except InstallerFailed as error:
                reason = str(error)
            except DoctorError as error:
                reason = f"the result could not be examined:\n{error}"
            if reason is None:
                transaction.keep()
                return self._result("improved" if after.errors else "repaired", before, after)
        return self._result("rolled-back", before, before, reason)

    def _repair(self, state: _State, transaction: Transaction) -> _State:
        tried: list[tuple[str, ...]] = []
        while len(tried) < _MOST_STEPS:
            untried = (step for step in state.installs if step[0].fix.commands not in tried)
            if (step := next(untried, None)) is None:
                break
            finding, install = step
            if tried and not self._agrees_to_fix(finding):
                break
            tried.append(finding.fix.commands)
            commands = commands_for(install.change, state.report.snapshot)
            for words, text in zip(commands, finding.fix.commands, strict=True):
                self._commands.append(text)
                transaction.install(words, text)
            tell("Checking again.")
            state = self._diagnose()
        return state

    def _agrees_to_fix(self, finding: Finding) -> bool:
        screen = Screen()
        add_finding(screen, finding)
        screen.show(sys.stderr)
        question = "Apply this fix? It is undone unless a new check is better."
        return self.always_agrees or agrees(question)

    def _diagnose(self) -> _State:
        snapshot = self.target.snapshot_with_users_code(self.matrix, quick=False)
        diagnosis = judge(check.RULES.all(), snapshot, self.matrix, target=snapshot)
        state = _State(as_report(diagnosis, snapshot, self.matrix), [], {})
        for claim in diagnosis.claims:
            if claim.finding.severity is not Severity.ERROR:
                continue
            if isinstance(claim.remedy, Install):
                state.installs.append((claim.finding, claim.remedy))
            elif isinstance(claim.remedy, SetVariables):
                state.variables.update(claim.remedy.values)
        return state

    def _result(
        self, outcome: Outcome, before: _State, after: _State, reason: str | None = None
    ) -> Repair:
        return Repair(
            outcome=outcome,
            reason=reason,
            commands=tuple(self._commands),
            changes=tuple(changes_between(before.report.snapshot, after.report.snapshot)),
            # The last check ran while this repair's own backup was still there.
            findings=tuple(
                finding for finding in after.report.findings if finding.rule != unfinished_repair.id
            ),
            unknown=after.report.unknown,
            before=before.report,
            verified_by=_what_ran(after) if outcome in ("repaired", "improved") else None,
            variables=after.variables,
        )


def _why_no_better(before: _State, after: _State) -> str | None:
    if lost := before.working - after.working:
        return f"{', '.join(sorted(lost))} stopped working"
    is_better = len(after.errors) < len(before.errors) or after.working > before.working
    return None if is_better else "the environment was no better"


def _what_ran(state: _State) -> str:
    environment = state.report.snapshot.environment
    live = environment.live
    modules = [tried.module for tried in known_or(live.imports, ()) if tried.failure is None]
    for dependent in environment.dependents:
        if dependent.run and dependent.run.failure is None:
            modules.append(dependent.module)
    steps = [f"importing {listing(modules)}"] if modules else ["a new check"]
    if live.has_trained:
        steps.append("fitting a small model")
    return ", and ".join(steps)
