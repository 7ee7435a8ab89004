"""Runs all the probes, side by side, into a Snapshot."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from datetime import datetime, timezone
from functools import partial
from typing import TypeVar

from msgspec.structs import replace
from packaging.version import Version

from tfdoctor.base.threads import in_background
from tfdoctor.base.version import __version__
from tfdoctor.collect.probes.conda import probe_conda_packages, with_condas_requirements
from tfdoctor.collect.probes.cuda import probe_cuda
from tfdoctor.collect.probes.interpreter import probe_interpreter
from tfdoctor.collect.probes.live import LiveTensorFlow, gpus_to_touch
from tfdoctor.collect.probes.machine import probe_machine
from tfdoctor.collect.probes.ownership import add_ownership
from tfdoctor.collect.probes.packages import probe_packages
from tfdoctor.collect.probes.storage import probe_storage
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.allocation import Allocation
from tfdoctor.model.environment import (
    Environment,
    Horovod,
    KerasSettings,
    OtherPython,
    StrayFile,
    Windows,
)
from tfdoctor.model.facts import NotKnown, Unknown, known_or, parse_version
from tfdoctor.model.live import Import, Live, not_run
from tfdoctor.model.machine import Machine
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, OutsideFolder, Package
from tfdoctor.model.requirements import markers_of
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.steps import CONVOLUTION, ELEMENT_WISE, XLA

T = TypeVar("T")


def take_snapshot(tensorflow: LiveTensorFlow, matrix: Matrix, *, quick: bool) -> Snapshot:
    """Leaves TensorFlow imported in the worker, for `bench` to use, unless `quick`."""
    worker = tensorflow.worker
    machine_probe = _alongside(worker, probe_machine)
    environment_probe = _alongside(worker, partial(_probe_environment, matrix=matrix, quick=quick))
    imported = None if quick else tensorflow.timed_import("tensorflow")

    environment = environment_probe.result()
    machine, allocation = machine_probe.result()
    snapshot = new_snapshot(machine, allocation, environment, worker.target.prefix_text)
    if (project := environment.python.project) is not None:
        from tfdoctor.collect.probes.manifests import with_dependencies  # Few checks need TOML.

        installed = known_or(environment.packages, ())
        project = with_dependencies(worker, project, installed, markers_of(snapshot))
        environment = replace(environment, interpreter=replace(environment.python, project=project))
    if imported is not None:
        live = _finish_live_probe(tensorflow, matrix, imported, machine, environment)
        working = list(filter(live.imported, ("tensorflow", "keras")))
        if environment.python.host_site and working:
            with worker.sibling("-s") as alone:
                live = replace(live, without_host_site=LiveTensorFlow(alone).first_failure(working))
        environment = replace(environment, live=add_ownership(worker, live))
    return replace(snapshot, environment=environment, is_default_target=worker.target.is_default)


def new_snapshot(
    machine: Machine, allocation: Allocation, environment: Environment, via: str | None = None
) -> Snapshot:
    return Snapshot(
        taken_at=datetime.now(timezone.utc).isoformat(timespec="seconds"),
        doctor_version=__version__,
        via=via,
        machine=machine,
        allocation=allocation,
        environment=environment,
    )


def _alongside(worker: Worker, probe: Callable[[Worker], T]) -> Future[T]:
    """Run a probe in a worker of its own, or at once where there must be only one.

    Behind --via, each start may be another container, job or node, and the facts would
    not belong together.
    """
    if worker.target.via:
        finished: Future[T] = Future()
        finished.set_result(probe(worker))
        return finished

    def run(sibling: Worker) -> T:
        with sibling:
            return probe(sibling)

    return in_background(run, worker.sibling())


def _probe_environment(worker: Worker, matrix: Matrix, quick: bool) -> Environment:
    python, operating_system, variables = probe_interpreter(worker)
    packages, leftovers = probe_packages(worker)
    conda_packages = probe_conda_packages(worker)
    packages = with_condas_requirements(packages, known_or(conda_packages, ()))
    installed = known_or(packages, ())
    xla_flags = variables.get("XLA_FLAGS", "")
    build, libraries, tools = probe_cuda(
        worker, matrix, _release(installed), xla_flags, quick=quick
    )
    return Environment(
        interpreter=python,
        os=operating_system,
        variables=variables,
        packages=packages,
        leftovers=leftovers,
        tensorflow=build,
        cuda_libraries=libraries,
        xla_tools=tools,
        horovod=_probe_horovod(worker, installed),
        windows=_probe_windows(worker, matrix) if operating_system.is_windows else (),
        stray_files=worker.ask(
            jobs.packages.stray_files, tuple[StrayFile, ...], "the current folder"
        ),
        live=not_run("--quick skips the import"),
        conda_packages=conda_packages,
        outside_folders=worker.ask(
            jobs.packages.outside_folders, tuple[OutsideFolder, ...], "PYTHONPATH"
        ),
        other_pythons=worker.ask(jobs.surroundings.other_pythons, tuple[OtherPython, ...], "PATH"),
        kernels=worker.ask(jobs.surroundings.kernels, tuple[OtherPython, ...], "Jupyter's kernels"),
        keras_settings=worker.ask(
            jobs.surroundings.keras_settings, tuple[KerasSettings, ...], "keras.json"
        ),
        storage=probe_storage(worker),
    )


def _release(packages: Sequence[Package]) -> Version | None:
    try:
        return next(
            package.release for package in packages if package.name in TENSORFLOW_DISTRIBUTIONS
        )
    except (StopIteration, NotKnown):
        return None


def _probe_horovod(worker: Worker, packages: Sequence[Package]) -> tuple[Horovod, ...] | Unknown:
    folder = next((package.location for package in packages if package.name == "horovod"), None)
    if not folder:
        return ()
    return worker.ask(jobs.horovod.describe, tuple[Horovod, ...], "Horovod", folder)


def _probe_windows(worker: Worker, matrix: Matrix) -> tuple[Windows, ...] | Unknown:
    binary = "python/_pywrap_tensorflow_internal.pyd"
    also = matrix.windows.runtime_dlls
    return worker.ask(
        jobs.windows.describe, tuple[Windows, ...], "Windows' libraries", binary, also
    )


def _finish_live_probe(
    tensorflow: LiveTensorFlow,
    matrix: Matrix,
    imported: Import,
    machine: Machine,
    environment: Environment,
) -> Live:
    if environment.tensorflow.location is None:
        return not_run("TensorFlow is not installed")
    if imported.failure is None and _is_too_old(imported, matrix):
        return Live((imported,), Unknown("this TensorFlow is too old to check in full"))
    installed = {package.name for package in known_or(environment.packages, ())}
    present = (companion for companion in matrix.companions if companion.package in installed)
    companions = [companion.module for companion in present if companion.module]
    only_gpus = gpus_to_touch(machine.gpus, environment.variables)
    is_cuda_build = isinstance(environment.tensorflow.cuda, str)
    gpu_ops = [ELEMENT_WISE, CONVOLUTION, XLA] if is_cuda_build else [ELEMENT_WISE, CONVOLUTION]
    return tensorflow.examine(imported, companions, only_gpus, gpu_ops)


def _is_too_old(tensorflow: Import, matrix: Matrix) -> bool:
    """Its API may differ from the one that the worker calls, and fail for that reason alone."""
    try:
        release = parse_version(tensorflow.version or "").release
    except NotKnown:
        return False
    return release < matrix.oldest_tensorflow.release
