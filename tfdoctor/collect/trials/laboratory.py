"""Carries out the trials that the search asks for, and keeps their record."""

import errno
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import CannotExamine, CannotStart
from tfdoctor.base.wording import quote
from tfdoctor.collect.index.uv import Uv
from tfdoctor.collect.probes.inventory import probe_inventory
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.packages import probe_packages
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.program.attribution import attributed
from tfdoctor.collect.target.locate import Target
from tfdoctor.collect.target.worker import Limits, Worker
from tfdoctor.collect.trials.pythons import installed_pythons
from tfdoctor.collect.trials.runner import Runner, Substitute
from tfdoctor.collect.trials.scratch_environment import ScratchEnvironment
from tfdoctor.collect.trials.switches import keras_switches
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.cures import CannotTry, Cure, Result, SearchOver
from tfdoctor.model.facts import known_or
from tfdoctor.model.inventory import Inventory
from tfdoctor.model.plans import Trial
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.resolving import NoSolution
from tfdoctor.model.snapshot import Snapshot

NOT_REDIRECTED = "its Python did not report the scratch environment"


@dataclass
class ScratchLaboratory:
    """A `Laboratory`, all of whose files lie in `folder`."""

    folder: Path
    target: Snapshot
    inventory: Inventory
    matrix: Matrix
    runner: Runner
    uv: Uv
    deadline: float  # No trial starts after this reading of time.monotonic().
    announce: Callable[[int, str, Cure], None]
    conclude: Callable[[Trial], None]
    trials: list[Trial] = field(default_factory=list)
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
        if (start := time.monotonic()) > self.deadline:
            raise SearchOver("the time budget ran out; --budget MINUTES allows more")
        self.announce(len(self.trials) + 1, what, cure)
        run, detail = None, ""
        try:
            result = self._carried_out(cure)
            run, detail = result.run, _in_brief(result.run)
            return result
        except CannotTry as refusal:
            detail = str(refusal)
            raise
        except OSError as error:
            detail = (
                "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else str(error)
            )
            raise SearchOver(f"no trial can be set up in {self.folder.parent}: {detail}") from None
        finally:
            if detail:
                seconds = round(time.monotonic() - start, 1)
                ending = run.ending if run else "not-run"
                self.trials.append(Trial(what, tuple(cure.pins), ending, detail, seconds))
                self.conclude(self.trials[-1])

    def _carried_out(self, cure: Cure) -> Result:
        try:
            scratch = self._environment(cure.python)
            scratch.change(cure.remove, [*cure.pins, *cure.local])
        except NoSolution as error:
            raise CannotTry(f"it does not install: {quote(str(error))}") from None
        python = self.target.environment.python
        real_scripts = os.path.dirname(python.executable)
        substitute = Substitute(python.prefix, real_scripts, scratch.python, self._site_folders)
        try:
            run = self.runner.run(cure.variables, substitute)
        except CannotStart as error:
            raise CannotTry(str(error)) from None
        if run.prefix is None or os.path.realpath(run.prefix) != os.path.realpath(scratch.prefix):
            raise CannotTry(NOT_REDIRECTED)
        if run.failure and "No space left on device" in run.failure.story:
            raise OSError(errno.ENOSPC, "")
        try:
            return self._examined(run, cure, scratch)
        except CannotExamine as error:
            raise CannotTry(quote(str(error))) from None

    def _examined(self, run: ProgramRun, cure: Cure, scratch: ScratchEnvironment) -> Result:
        with Worker(Target((str(scratch.python),)), Limits(), lambda *_: None) as worker:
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


def _in_brief(run: ProgramRun) -> str:
    if run.failure:
        return quote(run.failure.message)
    endings = {"passed": "passed", "computing": "was still computing", "idle": "sat idle"}
    return f"{endings[run.ending]} after {run.seconds:.0f} s"
