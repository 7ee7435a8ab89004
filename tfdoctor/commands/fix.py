"""Applies the findings' installs one cause at a time, and keeps the result only if it is better."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field

from tfdoctor.base.errors import BadInput, DoctorError
from tfdoctor.base.wording import listing
from tfdoctor.collect.abandoned_backup import AbandonedBackup
from tfdoctor.collect.backup import Backup, BackupFolder
from tfdoctor.collect.installer import InstallerFailed, run_installer, signals_ignored
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.packages.integrity import unfinished_repair
from tfdoctor.diagnose.check.verdict import as_report
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.installers import commands_for, why_not_in_place
from tfdoctor.diagnose.remedies import Install
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Report, Severity
from tfdoctor.model.plans import Outcome, Repair
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.findings import add_finding
from tfdoctor.report.screen import Screen
from tfdoctor.report.stderr import agrees, tell

# One fault can hide another: TensorFlow Probability's appear only once TensorFlow imports.
_MOST_STEPS = 5


@dataclass(frozen=True)
class _State:
    report: Report
    installs: list[tuple[Finding, Install]]  # For the errors that an install can cure.

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.report.findings if finding.severity is Severity.ERROR]

    @property
    def working(self) -> set[str]:
        live = self.report.snapshot.environment.live
        imports = {tried.module for tried in known_or(live.imports, ()) if tried.failure is None}
        return imports | {device.name for device in live.working_devices}


@dataclass
class Fixer:
    target: TargetOptions
    matrix: Matrix
    always_agrees: bool
    _commands: list[str] = field(default_factory=list)

    def run(self) -> Repair:
        before = self._after_earlier_repair(self._diagnose())
        if not before.errors:
            return self._result("nothing-to-do", before, before)
        if why := _why_hands_off(before.report.snapshot):
            return self._result("left-to-you", before, before, why)
        if not before.installs:
            return self._result("left-to-you", before, before, "no install can repair this")
        if not self._agrees_to_fix(before.installs[0][0]):
            return self._result("declined", before, before)
        backup = Backup(before.report.snapshot.environment.python)
        try:
            backup.take()
        except OSError as error:
            raise BadInput(f"Nothing was changed: no backup could be made ({error}).") from None
        try:
            after = self._repair(before, backup)
            reason = _why_no_better(before, after)
        except InstallerFailed as error:
            reason = str(error)
        except DoctorError as error:
            reason = f"the result could not be examined:\n{error}"
        except BaseException:
            self._roll_back(backup)
            raise
        if reason is not None:
            self._roll_back(backup)
            return self._result("rolled-back", before, before, reason)
        backup.discard()
        return self._result("improved" if after.errors else "repaired", before, after)

    def _repair(self, state: _State, backup: Backup) -> _State:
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
                tell(f"Running: {text}")
                with backup.installing():
                    run_installer(words, backup.note_owner)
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
        snapshot = self.target.snapshot(self.matrix, quick=False)
        diagnosis = judge(check.RULES.all(), snapshot, self.matrix, target=snapshot)
        installs = [
            (claim.finding, claim.remedy)
            for claim in diagnosis.claims
            if claim.finding.severity is Severity.ERROR and isinstance(claim.remedy, Install)
        ]
        return _State(as_report(diagnosis, snapshot, self.matrix), installs)

    def _after_earlier_repair(self, state: _State) -> _State:
        """One that was killed left its backup, which may hold the only copy of a package."""
        python = state.report.snapshot.environment.python
        if state.report.snapshot.via or not os.path.lexists(BackupFolder(python).path):
            return state
        backup = AbandonedBackup(python)
        try:
            if lost := backup.lost_packages():
                tell(f"An earlier repair did not finish, and {listing(lost)} lost files.")
                question = "Put those back? Nothing is deleted or replaced."
                if not (self.always_agrees or agrees(question)):
                    way_on = f"To go on without them, delete {backup.folder.path}."
                    raise BadInput(f"Nothing was changed. {way_on}")
                backup.put_back(lost)
            if kept := backup.retire():
                tell(f"Files from before an earlier repair are in {kept}. Delete it when you like.")
        except OSError as error:
            raise BadInput(f"The backup of an earlier repair cannot be used: {error}.") from None
        return self._diagnose()

    def _roll_back(self, backup: Backup) -> None:
        tell("Putting every file back as it was.")
        try:
            with signals_ignored():
                backup.restore()
        except OSError as error:
            raise BadInput(
                f"The files could not be put back ({error}). They are safe in "
                f"{backup.folder.path}: run `tfdoctor fix` again."
            ) from None

    def _result(
        self, outcome: Outcome, before: _State, after: _State, reason: str | None = None
    ) -> Repair:
        return Repair(
            outcome=outcome,
            reason=reason,
            commands=tuple(self._commands),
            changes=tuple(_changes(before.report.snapshot, after.report.snapshot)),
            # The last check ran while this repair's own backup was still there.
            findings=tuple(
                finding for finding in after.report.findings if finding.rule != unfinished_repair.id
            ),
            unknown=after.report.unknown,
            before=before.report,
        )


def _why_hands_off(snapshot: Snapshot) -> str | None:
    python = snapshot.environment.python
    if snapshot.via:
        return "the target is behind --via"
    if python.project is not None:
        return f"{python.project.manager} manages this environment"
    if why := why_not_in_place(snapshot.environment):
        return why
    return "this Python is not in an environment of its own" if python.layout == "system" else None


def _why_no_better(before: _State, after: _State) -> str | None:
    if lost := before.working - after.working:
        return f"{', '.join(sorted(lost))} stopped working"
    is_better = len(after.errors) < len(before.errors) or after.working > before.working
    return None if is_better else "the environment was no better"


def _changes(before: Snapshot, after: Snapshot) -> Iterator[str]:
    old, new = before.environment.versions, after.environment.versions
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            yield f"{name} {old.get(name, 'none')} -> {new.get(name, 'none')}"
