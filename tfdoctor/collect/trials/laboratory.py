"""Carries out the trials that the search asks for, in twins of the target."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import CannotExamine
from tfdoctor.base.wording import quote
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.probes.inventory import probe_inventory
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.packages import probe_packages
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.program.attribution import attributed
from tfdoctor.collect.target.worker import quiet_worker
from tfdoctor.collect.trials.pythons import installed_pythons
from tfdoctor.collect.trials.record import TrialRecord, run_in
from tfdoctor.collect.trials.runner import Runner, Substitute
from tfdoctor.collect.trials.scratch_environment import ScratchEnvironment
from tfdoctor.collect.trials.switches import keras_switches
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cures import CannotTry, Cure, Result
from tfdoctor.model.facts import known_or
from tfdoctor.model.inventory import Inventory
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.resolving import NoSolution
from tfdoctor.model.snapshot import Snapshot


@dataclass
class ScratchLaboratory:
    """A `Laboratory`, all of whose files lie in `folder`."""

    folder: Path
    target: Snapshot
    inventory: Inventory
    matrix: Matrix
    runner: Runner
    uv: Uv
    record: TrialRecord
    _environments: dict[str | None, ScratchEnvironment] = field(default_factory=dict)
    _pythons: dict[str, str] | None = None

    def other_pythons(self) -> list[str]:
        if self._pythons is None:
            self._pythons = installed_pythons()
            self.uv.builders |= self._pythons
        return [
            name for name in self._pythons if name != self.target.environment.python.minor_version
        ]

    def path_of_python(self, version: str) -> str:
        return (self._pythons or {})[version]

    def trial(self, cure: Cure, what: str) -> Result:
        return self.record.of(self._carried_out, cure, what, self.folder.parent)

    def _carried_out(self, cure: Cure) -> Result:
        try:
            scratch = self._environment(cure.python)
            scratch.change(cure.remove, [*cure.pins, *cure.local])
        except NoSolution as error:
            raise CannotTry(f"it does not install: {quote(str(error))}") from None
        python = self.target.environment.python
        real_scripts = os.path.dirname(python.executable)
        substitute = Substitute(scratch.python, python.prefix, real_scripts, self._site_folders)
        run = run_in(substitute, self.runner, cure.variables)
        try:
            return self._examined(run, cure, scratch)
        except CannotExamine as error:
            raise CannotTry(quote(str(error))) from None

    def _examined(self, run: ProgramRun, cure: Cure, scratch: ScratchEnvironment) -> Result:
        with quiet_worker(str(scratch.python)) as worker:
            packages = known_or(probe_packages(worker)[0], ())
            own = [package for package in packages if package.location not in self._site_folders]
            inventory = probe_inventory(worker, own, self.inventory.markers)
            lost_gpu = False
            if self.target.environment.live.gpu_works and cure.install and run.failure is None:
                snapshot = take_snapshot(LiveTensorFlow(worker), self.matrix, quick=False)
                lost_gpu = snapshot.environment.live.lost_gpu_since(self.target.environment.live)
        run = attributed(run, inventory)
        return Result(run, inventory, lost_gpu, keras_switches(run, inventory))

    def _environment(self, version: str | None) -> ScratchEnvironment:
        if version not in self._environments:
            target = self.target.environment.python
            python = self.path_of_python(version) if version else target.executable
            scratch = ScratchEnvironment(self.folder / (version or "twin"), python, self.uv)
            if version is None:
                scratch.become_twin_of(target, self._site_folders)
            self._environments[version] = scratch
        return self._environments[version]

    @property
    def _site_folders(self) -> list[str]:
        """Those that hold the target's packages, other than the source of an editable one."""
        entries = self.inventory.installed.values()
        own = self.target.environment.python.site_packages
        folders = [
            entry.package.location for entry in entries if entry.origin != entry.package.location
        ]
        here = os.path.realpath(".")
        return [
            folder
            for folder in dict.fromkeys([*folders, own])
            if folder and folder != here and os.path.isdir(folder)
        ]
