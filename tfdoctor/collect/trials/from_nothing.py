"""Carries out the trials of `fix --create`.

They run in the new environment's own folder, so that the one which passes is the result. After
that, further trials run beside it, in the scratch folder.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import CannotExamine
from tfdoctor.base.wording import quote
from tfdoctor.collect.probes.inventory import probe_inventory
from tfdoctor.collect.probes.live import LiveTensorFlow
from tfdoctor.collect.probes.snapshot import take_snapshot
from tfdoctor.collect.program.attribution import attributed
from tfdoctor.collect.program.running import Launch, run_program
from tfdoctor.collect.target.worker import quiet_worker
from tfdoctor.collect.trials.new_environment import NewEnvironment
from tfdoctor.collect.trials.record import NOT_REDIRECTED, TrialRecord, run_in
from tfdoctor.collect.trials.runner import Runner, Substitute
from tfdoctor.collect.trials.switches import keras_switches
from tfdoctor.collect.trials.working_copy import WorkingCopy
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.checkout import Packaging
from tfdoctor.model.cures import CannotTry, Cure, Result, SearchOver
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.requirements import markers_of
from tfdoctor.model.snapshot import Snapshot

# For a TensorFlow that is older than the worker's own ops. A CUDA that is older than the card may
# give wrong numbers, and no error.
_PRODUCT_ON_THE_GPU = """
import tensorflow.compat.v1 as tf
with tf.Graph().as_default(), tf.device("/gpu:0"):
    matrix = tf.placeholder(tf.float32, [64, 64])
    settings = tf.ConfigProto(gpu_options=tf.GPUOptions(allow_growth=True))
    product = tf.Session(config=settings).run(tf.matmul(matrix, matrix), {matrix: [[1] * 64] * 64})
assert (product == 64).all()
"""


@dataclass
class FreshLaboratory:
    """A `Laboratory`."""

    home: NewEnvironment
    beside: NewEnvironment
    pythons: dict[str, str]  # The path of each version.
    matrix: Matrix
    runner: Runner
    copy: WorkingCopy | None
    packaging: Packaging | None
    record: TrialRecord
    needs_gpu: bool = False
    at_home: Cure | None = None  # The one that has passed there.
    lines: dict[tuple[object, ...], list[str]] = field(default_factory=dict)  # Each cure's pins.

    def other_pythons(self) -> list[str]:
        return list(self.pythons)

    def trial(self, cure: Cure, what: str) -> Result:
        environment = self.beside if self.at_home else self.home
        place = environment.prefix.parent
        result = self.record.of(
            lambda cure: self._carried_out(environment, cure), cure, what, place
        )
        if result.has_passed and self.at_home is None:
            self.at_home = cure
        return result

    def examine(self, environment: NewEnvironment, *, quick: bool) -> Snapshot:
        with quiet_worker(str(environment.python)) as worker:
            return take_snapshot(LiveTensorFlow(worker), self.matrix, quick=quick)

    def drives_gpu(self, snapshot: Snapshot) -> bool:
        live, python = snapshot.environment.live, snapshot.environment.python.executable
        if isinstance(live.devices, Unknown) and live.imported("tensorflow"):
            command = [python, "-c", _PRODUCT_ON_THE_GPU]
            launch = Launch(
                command, self.runner.limit, os.environ, snapshot.environment.python.prefix
            )
            return run_program(launch).ending == "passed"
        return live.gpu_works and not live.failed_gpu_ops

    def _carried_out(self, environment: NewEnvironment, cure: Cure) -> Result:
        assert cure.python is not None
        environment.build(self.pythons[cure.python], cure)
        if self.packaging and self.packaging.must_be_built:
            environment.add_project(self._copy_of(self.packaging.folder))
        self.lines[cure.key] = environment.lines
        try:
            if self.needs_gpu and not self.drives_gpu(self.examine(environment, quick=False)):
                raise CannotTry("it does not drive the GPU")
            return self._run(environment, cure)
        except CannotExamine as error:
            raise CannotTry(quote(str(error))) from None

    def _run(self, environment: NewEnvironment, cure: Cure) -> Result:
        try:
            run = run_in(Substitute(environment.python), self.runner, cure.variables)
        except CannotTry as error:
            why = (
                "it starts no Python, or not the new one" if str(error) == NOT_REDIRECTED else error
            )
            raise SearchOver(
                f"the command cannot be run in a new environment ({why}). Give the Python command "
                "itself, or the package that has the program with --with PACKAGE"
            ) from None
        snapshot = self.examine(environment, quick=True)
        with quiet_worker(str(environment.python)) as worker:
            packages = known_or(snapshot.environment.packages, ())
            inventory = probe_inventory(worker, packages, markers_of(snapshot))
        run = attributed(run, inventory)
        return Result(run, inventory, switches=keras_switches(run, inventory))

    def _copy_of(self, folder: Path) -> Path:
        """A build writes beside its source."""
        if self.copy is None:
            return folder
        self.copy.renew()
        return Path(self.copy.moved(os.path.realpath(folder)))
