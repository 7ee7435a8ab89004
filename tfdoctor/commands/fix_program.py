"""`fix -- CMD`: reproduce the failure, search for a cure, and apply only a proven one."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.index.settings import pips_settings
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.probes.inventory import probe_inventory
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.program.attribution import attributed
from tfdoctor.collect.program.launchers import refuse_what_cannot_be_redirected
from tfdoctor.collect.target.locate import find_target
from tfdoctor.collect.trials.laboratory import ScratchLaboratory
from tfdoctor.collect.trials.record import TrialRecord
from tfdoctor.collect.trials.runner import Runner
from tfdoctor.collect.trials.working_copy import WorkingCopy
from tfdoctor.commands.applying import Case, conclude
from tfdoctor.commands.changing import finish_earlier_repair
from tfdoctor.commands.first_run import spelled, target_of, variables_for
from tfdoctor.commands.program import Program
from tfdoctor.commands.target import TargetOptions
from tfdoctor.commands.trying import scratch_folder, tell_of_trials
from tfdoctor.diagnose import check
from tfdoctor.diagnose.check.verdict import as_report, diagnose
from tfdoctor.diagnose.cure.advice import offer_to_create
from tfdoctor.diagnose.cure.hopeless import NO_OTHER_PYTHON, why_no_install_helps
from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.repairing import RepairSearch
from tfdoctor.diagnose.cure.reproducing import reproduce
from tfdoctor.diagnose.cure.search import Outcome
from tfdoctor.diagnose.engine import judge
from tfdoctor.diagnose.program_faults import python_for_its_names
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cures import Cure, SearchOver
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Severity, Unchecked
from tfdoctor.model.plans import Repair
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.requirements import markers_of
from tfdoctor.model.resolving import IndexUnusable, NoIndex, Resolver
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.stderr import agrees, tell
from tfdoctor.report.trials import announce_trial, conclude_trial


@dataclass(frozen=True)
class ProgramFixer:
    program: Program
    target: TargetOptions
    matrix: Matrix
    always_agrees: bool
    in_place: bool
    budget_minutes: float

    def run(self) -> Repair:
        if self.target.via:
            raise BadInput("No trial can be made behind --via. Run `tfdoctor fix -- CMD` there.")
        if self.program.command:
            refuse_what_cannot_be_redirected(self.program.command)
        with scratch_folder() as folder:
            copy = None if self.in_place else WorkingCopy(Path.cwd().resolve(), folder)
            if copy:
                copy.require_that_it_fits()
            if not self._agrees_to_trials(copy):
                return self._declined()
            deadline = time.monotonic() + 60 * self.budget_minutes
            case = self._first_look(copy)
            if case.first.has_passed:
                return case.nothing_to_do()
            if why := why_no_install_helps(case.first, case.inventory.versions):
                return case.unchanged("left-to-you", why)
            return self._search(case, folder, deadline)

    @property
    def _shown(self) -> str:
        imports = [f"import {module}" for module in self.program.modules]
        return "; ".join([*imports, *filter(None, [spelled(self.program.command)])])

    def _agrees_to_trials(self, copy: WorkingCopy | None) -> bool:
        tell_of_trials(self._shown, copy)
        return self.always_agrees or agrees("Start? Your environment stays as it is for now.")

    def _declined(self) -> Repair:
        report = diagnose(self.target.snapshot(self.matrix, quick=True), self.matrix)
        untried = Unchecked(f"`{self._shown}`", "you did not agree to run it")
        return Repair(
            outcome="declined",
            reason=None,
            commands=(),
            changes=(),
            findings=report.findings,
            unknown=(*report.unknown, untried),
            before=report,
        )

    def _first_look(self, copy: WorkingCopy | None) -> Case:
        """The command runs in the real environment, which it thereby names."""
        target, limit = self.target, self.target.limits.tensorflow
        commands = [self.program.command] if self.program.command else []
        runner = Runner(commands, variables_for(target), copy, limit)
        tell("Running it as things are.")
        first = runner.run({}) if commands else None
        target = target_of(first, target) if first else target
        if self.program.modules:
            python = find_target(target.python, None).interpreters[0]
            imports = [[python, "-c", f"import {module}"] for module in self.program.modules]
            runner = Runner([*imports, *commands], variables_for(self.target), copy, limit)
            first = None
        case = self._case(target, runner, first or runner.run({}))
        if finish_earlier_repair(case.report.snapshot, self.always_agrees):
            case = self._case(target, runner, runner.run({}))
        return case

    def _case(self, target: TargetOptions, runner: Runner, first: ProgramRun) -> Case:
        with target.open() as (worker, _):
            snapshot = take_snapshot(LiveTensorFlow(worker), self.matrix, quick=False)
            packages = known_or(snapshot.environment.packages, ())
            inventory = probe_inventory(worker, packages, markers_of(snapshot))
        first = attributed(first, inventory)
        snapshot = replace(snapshot, environment=replace(snapshot.environment, program=first))
        diagnosis = judge(check.RULES.all(), snapshot, self.matrix, target=snapshot)
        errors = (claim for claim in diagnosis.claims if claim.finding.severity is Severity.ERROR)
        return Case(
            shown=self._shown,
            target=target,
            matrix=self.matrix,
            runner=runner,
            first=first,
            inventory=inventory,
            report=as_report(diagnosis, snapshot, self.matrix),
            remedies=[claim.remedy for claim in errors],
            always_agrees=self.always_agrees,
        )

    def _search(self, case: Case, folder: Path, deadline: float) -> Repair:
        snapshot = case.report.snapshot
        python = snapshot.environment.python.executable
        uv = Uv(pips_settings(python), python)
        offer = _Offer(self.program.command, snapshot)
        own = snapshot.environment.python.minor_version
        if other := python_for_its_names(case.first, case.inventory.versions, own, self.matrix):
            offer.make(f"Only a release for Python {other} has the name that is missing.")
        record = TrialRecord(deadline, offer.announce_trial, conclude_trial)
        laboratory = ScratchLaboratory(
            folder, snapshot, case.inventory, self.matrix, case.runner, uv, record
        )
        case.trials = record.trials
        resolver: Resolver = uv
        try:
            start = reproduce(case.first, laboratory, lambda: case.runner.run({}))
            try:
                uv.require_an_index()
            except IndexUnusable as error:
                tell(f"Only variables can be tried, since {error}.")
                resolver = NoIndex(str(error))
            patient = Patient(snapshot, case.inventory, self.matrix, resolver)
            outcome = RepairSearch(patient, laboratory, start).run(case.remedies)
        except (SearchOver, IndexUnusable) as ending:
            outcome = Outcome(None, None, str(ending))
        repair = conclude(case, outcome, laboratory.path_of_python)
        if repair.outcome != "left-to-you" or (outcome.proven and not outcome.proven.cure.python):
            return repair
        if NO_OTHER_PYTHON in (outcome.reason or ""):
            offer.make("No trial on this Python passed.")
        return replace(repair, findings=(*repair.findings, *filter(None, [offer.finding])))


@dataclass
class _Offer:
    """Of `fix --create`, as soon as anything points to another Python."""

    command: Sequence[str]
    snapshot: Snapshot
    finding: Finding | None = None

    def make(self, evidence: str) -> None:
        if self.command and self.finding is None:
            self.finding = offer_to_create(evidence, self.command, self.snapshot)
            tell(f"{evidence} For a new environment: {self.finding.fix.commands[0]}")

    def announce_trial(self, number: int, what: str, cure: Cure) -> None:
        if cure.python is not None:
            self.make("No trial on this Python passed.")
        announce_trial(number, what, cure)
