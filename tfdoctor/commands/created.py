"""The end of `fix --create`: the environment is kept with its pins, or the reason is given."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import structs
from packaging.version import Version

from tfdoctor.base.wording import count, listing, quote
from tfdoctor.collect.trials.from_nothing import FreshLaboratory
from tfdoctor.collect.trials.new_environment import PINS
from tfdoctor.commands.first_run import spelled
from tfdoctor.commands.python_supply import PythonSupply
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.diagnose.cure import advice as cure_advice
from tfdoctor.diagnose.cure.recipe import Recipe
from tfdoctor.diagnose.cure.search import Outcome, Step
from tfdoctor.diagnose.engine import in_order
from tfdoctor.diagnose.revival import advice, gpu
from tfdoctor.diagnose.revival.dead_ends import failure_of_every_trial, program_missed_by
from tfdoctor.diagnose.revival.reasons import departures
from tfdoctor.diagnose.revival.search import RevivalSearch
from tfdoctor.diagnose.revival.settling import Settler
from tfdoctor.diagnose.revival.starts import on_the_gpu
from tfdoctor.knowledge.programs import missing_in
from tfdoctor.model import plans
from tfdoctor.model.cures import CannotTry, SearchOver
from tfdoctor.model.findings import Finding, Report, Severity, Unchecked
from tfdoctor.model.plans import Repair, Trial
from tfdoctor.report.stderr import tell

_PINS_FOR_THE_GPU = "requirements-gpu.txt"


@dataclass(frozen=True)
class Creation:
    folder: Path  # As the user wrote it.
    command: Sequence[str]
    before: Report  # Of the machine.
    trials: Sequence[Trial]

    @property
    def shown(self) -> str:
        return spelled(self.command)

    def declined(self) -> Repair:
        untried = Unchecked(f"`{self.shown}`", "you did not agree to run it")
        return structs.replace(self._result("declined", None, ()), unknown=(untried,))

    def not_made(self, reason: str, *findings: Finding) -> Repair:
        return self._result("left-to-you", reason, findings or [advice.not_created(None, None)])

    def after_a_failure(
        self,
        outcome: Outcome,
        search: RevivalSearch,
        supply: PythonSupply,
        settler: Settler,
    ) -> Repair:
        step, machine = outcome.farthest, self.before.snapshot
        run = step.result.run if step else None
        error = (run.failure.message if run.failure else "It sat idle.") if run else None
        finding = advice.not_created(step.cure if step else None, error)
        reason = outcome.reason or (supply.why_none() if supply.refusals else None)
        reason = reason or (
            "no trial passed"
            if self.trials
            else "the index has no TensorFlow for this machine that fits"
        )
        if of_the_code := failure_of_every_trial([result for _, result in search.tried]):
            reason = f"{of_the_code}. The search ended since {reason}"
        if run and (program := program_missed_by(run)):
            finding = advice.needs_a_program(program, finding.evidence[::-1], machine)
        for build in search.failed_builds:
            reason += f". {build}"
            if program := missing_in(build.output):
                finding = advice.needs_a_program(program, [f"Without it, {build}."], machine)
        left_out = settler.calendar.claims.checkout.declared.left_out
        return structs.replace(self.not_made(reason, finding), unknown=tuple(left_out))

    def after_a_pass(
        self, step: Step, laboratory: FreshLaboratory, settler: Settler, base: Recipe
    ) -> Repair:
        cure, run, home = step.cure, step.result.run, laboratory.home
        if cure != laboratory.at_home:
            laboratory.at_home = None
            try:
                run = laboratory.trial(cure, f"the best of them, in {self.folder}").run
            except (CannotTry, SearchOver) as error:
                return self.not_made(f"the best candidate could not be made again: {error}")
            if laboratory.at_home is None:
                return self.not_made("the command fails at random: it passed once, and not twice")
        version = laboratory.examine(home, quick=True).environment.python.version
        python = laboratory.pythons[str(cure.python)]
        home.keep(self._heading(version, python, cure.variables), version)
        findings = [
            *self._costs(step, laboratory, settler, base),
            *advice.not_as_declared(departures(settler.unfollowed(cure), cure)),
            *cure_advice.costs_of(cure, run.reinterpretations, ()),
            *cure_advice.doubts_about(run),
        ]
        shell = self.before.snapshot.environment.os.shell
        if cure.variables:
            title = f"Your command runs there, once you set {listing(cure.variables)}"
            evidence = ["tfdoctor cannot set a variable in your shell."]
            findings.append(
                cure_advice.cure_to_finish(title, evidence, cure, (), self.before.snapshot)
            )
        is_whole = run.ending == "passed" and not cure.variables and not run.hidden_errors
        activation = advice.activation(str(self.folder), shell)
        return structs.replace(
            self._result("repaired" if is_whole else "improved", None, in_order(findings)),
            changes=(f"{cure.outline}; {count(len(home.lines), 'package')}",),
            unknown=tuple(settler.calendar.claims.checkout.declared.left_out),
            verified_by=cure_advice.how_far(run, self.shown),
            variables=dict(cure.variables),
            pins=tuple(home.lines),
            run_with=(activation, *shell.set_variables(cure.variables), self.shown),
        )

    def _costs(
        self, step: Step, laboratory: FreshLaboratory, settler: Settler, base: Recipe
    ) -> Iterator[Finding]:
        machine, calendar = self.before.snapshot, settler.calendar
        release = Version(step.cure.install["tensorflow"]).release[:2]
        is_old = release < calendar.releases[-1].version.release[:2]
        if not settler.has_a_gpu:
            yield from advice.costs(step.cure, machine, is_old, drives_gpu=False)
            return
        snapshot = laboratory.examine(laboratory.home, quick=False)
        if laboratory.drives_gpu(snapshot):
            yield from advice.costs(step.cure, machine, is_old, drives_gpu=True)
            return
        later = gpu.later_releases(calendar, release, machine, settler.matrix)
        alternative = None
        if later.releases:
            tell("That does not drive the GPU. Looking for a later release that does.")
            laboratory.needs_gpu = True
            search = RevivalSearch(replace(settler, calendar=later), laboratory, machine)
            alternative = search.run(on_the_gpu(base, later)).proven
        about_it = gpu.why_none(later) if alternative is None else []
        causes = [
            structs.replace(finding, severity=Severity.WARNING)
            for finding in diagnose(snapshot, settler.matrix).findings
            if finding.rule.startswith("gpu.") and finding.severity is not Severity.INFO
        ]
        yield from advice.costs(step.cure, machine, is_old, False, about_it)
        yield from causes
        if alternative:
            yield self._offer(alternative, laboratory)

    def _offer(self, step: Step, laboratory: FreshLaboratory) -> Finding:
        cure, shell = step.cure, self.before.snapshot.environment.os.shell
        assert cure.python is not None
        lines = laboratory.home.adopt(laboratory.beside, laboratory.lines[cure.key])
        (laboratory.home.prefix / _PINS_FOR_THE_GPU).write_text("\n".join([*lines, ""]), "utf-8")
        python, folder = laboratory.pythons[cure.python], f"{self.folder}-gpu"
        pins = ["-r", str(self.folder / _PINS_FOR_THE_GPU)]
        commands = cure_advice.new_environment_commands(python, pins, self.before.snapshot, folder)
        steps = [*map(shell.command, commands), *shell.set_variables(cure.variables)]
        return advice.gpu_alternative(cure, cure_advice.how_far(step.result.run, self.shown), steps)

    def _heading(self, version: str, python: str, variables: Mapping[str, str | None]) -> list[str]:
        shell = self.before.snapshot.environment.os.shell
        settings, making = shell.set_variables(variables), shell.command([python, "-m", "venv"])
        own = r"NEW\Scripts\python" if shell.is_for_windows else "NEW/bin/python"
        return [
            f"Python {version}. To make this environment again:",
            f"  {making} NEW && {own} -m pip install --upgrade pip",
            f"  {own} -m pip install --no-deps -r {PINS}",
            *(f"The command also needs: {quote(line)}" for line in settings),
        ]

    def _result(
        self, outcome: plans.Outcome, reason: str | None, findings: Sequence[Finding]
    ) -> Repair:
        return Repair(
            outcome=outcome,
            reason=reason,
            commands=(),
            changes=(),
            findings=tuple(findings),
            unknown=(),
            before=self.before,
            trials=tuple(self.trials),
            environment=os.path.abspath(self.folder),
        )
