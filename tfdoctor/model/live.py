"""What happened when TensorFlow was really run."""

import re
from typing import Literal

from msgspec import field

from tfdoctor.base.wording import capitalised, quote
from tfdoctor.model.facts import NOT_RECORDED, Record, Unknown, known_or
from tfdoctor.model.steps import PRODUCT, TRAINING, DeviceStart, ImportOf, OpOn, Step

SIGNALS_OF_A_DAMAGED_LIBRARY = ("SIGBUS", "SIGSEGV")
# A line with which Python or a package reports an exception, whether or not it goes on.
PRINTED_ERROR = re.compile(
    r"(?:\w+\.)*(?:\w+Error|Exception): (?![-\d]|nan)\S"
    r"|\S.*(?:No module named|cannot import name) '"
)

SLOW_IMPORT_SECONDS = 15
_PATH = re.compile(r"(?:/|\b[A-Za-z]:\\)[^\s:'\"(),]+")
_QUOTED_MODULE = re.compile(
    r"(?:module|named|from) '([\w.]+)'|^\w+: ([\w.]+) failed to import", re.MULTILINE
)


class Failure(Record, frozen=True):
    how: Literal["raised", "crashed", "timed-out"]
    message: str
    location: str | None = None  # The innermost "file:line", or the module being imported.
    signal: str | None = None
    stalled_seconds: float | None = None  # At a time-out: how long since a module last loaded.
    output: str = ""  # The start and the end of what was printed.
    exit_status: int | None = None
    earlier: tuple[str, ...] = ()  # The exceptions that led to this one, the latest first.
    files: tuple[str, ...] = ()  # On the stack, the innermost first.
    owners: tuple[str, ...] = ()  # The packages that own `files`, in the same order.
    named: tuple[str, ...] = ()  # The packages whose files or modules `story` names.

    @property
    def story(self) -> str:
        return "\n".join((self.message, *self.earlier))

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"\w+", self.story))

    @property
    def paths(self) -> list[str]:
        """Those that its messages name."""
        return _PATH.findall(self.story)

    @property
    def modules(self) -> list[str]:
        """Those that its messages name."""
        return [first or second for first, second in _QUOTED_MODULE.findall(self.story)]


class Damage(Record, frozen=True):
    """Code files that differ from a package's own record of them."""

    package: str
    folder: str
    missing: tuple[str, ...]
    altered: tuple[str, ...]


class Import(Record, frozen=True):
    module: str
    seconds: float
    version: str | None = None
    printed_bytes: int = 0
    failure: Failure | None = None
    cpu_seconds: float | None = None  # Only for a slow import of TensorFlow.


class Device(Record, frozen=True):
    """A device that TensorFlow lists, on which a real matrix product was tried."""

    name: str  # "CPU:0", "GPU:1"
    description: str | None = None
    failure: Failure | None = None
    # By op: None if it worked. Tried where the product was right: "element-wise", "convolution"
    # and "XLA" on a GPU, and then "training" on each device on which nothing has failed.
    further_ops: dict[str, Failure | None] = field(default_factory=dict)

    @property
    def is_gpu(self) -> bool:
        return self.name.startswith("GPU")

    @property
    def failed_ops(self) -> dict[OpOn, Failure]:
        tried = {PRODUCT: self.failure, **self.further_ops}
        return {OpOn(op, self.name): failure for op, failure in tried.items() if failure}


class ThreadPool(Record, frozen=True):
    """A library with threads of its own that was loaded along with TensorFlow."""

    kind: Literal["GNU OpenMP", "Intel OpenMP", "LLVM OpenMP", "OpenBLAS", "MKL"]
    path: str
    threads: int | None


class Runtime(Record, frozen=True):
    pools: tuple[ThreadPool, ...] | Unknown = NOT_RECORDED
    affinity: int | None = None  # Once it was imported.
    uses_onednn: bool | None = None
    instructions: str | None = None  # What oneDNN picked, in releases that tell.
    keras_backend: str | None = None  # None for Keras 2, which has only one.


class Live(Record, frozen=True):
    imports: tuple[Import, ...] | Unknown  # TensorFlow, tf.keras, then installed companions.
    devices: tuple[Device, ...] | Unknown
    start_failure: Failure | None = None  # TensorFlow imported, but could not list its devices.
    strays_imported: tuple[str, ...] = ()  # Modules that a stray file would have replaced.
    output: str = ""
    damage: tuple[Damage, ...] | Unknown = ()  # Looked for only after an import has failed.
    runtime: Runtime | None = None  # None unless TensorFlow imported.
    without_host_site: Import | None = None  # Tried only where `Python.host_site` has packages.

    @property
    def failed_imports(self) -> dict[str, Failure]:
        """By module. Running out of time is not a failure that any package is blamed for."""
        return {
            attempt.module: attempt.failure
            for attempt in known_or(self.imports, ())
            if attempt.failure is not None and attempt.failure.how != "timed-out"
        }

    @property
    def failures(self) -> dict[Step, Failure]:
        found: dict[Step, Failure] = {
            ImportOf(module): failure for module, failure in self.failed_imports.items()
        }
        if self.start_failure:
            found[DeviceStart()] = self.start_failure
        for device in known_or(self.devices, ()):
            found.update(device.failed_ops.items())
        return found

    @property
    def failed_gpu_ops(self) -> dict[OpOn, Failure]:
        gpus = (device for device in known_or(self.devices, ()) if device.is_gpu)
        return {step: failure for gpu in gpus for step, failure in gpu.failed_ops.items()}

    def ran_on_a_gpu(self, op: str) -> bool:
        tried = (device.further_ops for device in self.working_devices)
        return any(op in ops and ops[op] is None for ops in tried)

    def imported(self, module: str) -> bool:
        attempts = known_or(self.imports, ())
        return any(attempt.module == module and attempt.failure is None for attempt in attempts)

    @property
    def tensorflow(self) -> Import | Unknown:
        if isinstance(self.imports, Unknown):
            return self.imports
        return self.imports[0] if self.imports else Unknown("no import was recorded")

    @property
    def working_devices(self) -> tuple[Device, ...]:
        return tuple(device for device in known_or(self.devices, ()) if device.failure is None)

    @property
    def working(self) -> set[str]:
        """The modules that imported, and the devices that computed."""
        imports = {tried.module for tried in known_or(self.imports, ()) if tried.failure is None}
        return imports | {device.name for device in self.working_devices}

    @property
    def has_trained(self) -> bool:
        """On every device that TensorFlow lists."""
        tried = [device.further_ops for device in known_or(self.devices, ())]
        return bool(tried) and all(TRAINING in ops and ops[TRAINING] is None for ops in tried)

    @property
    def gpu_works(self) -> bool:
        return any(device.is_gpu for device in self.working_devices)

    def lost_gpu_since(self, earlier: "Live") -> bool:
        newly_failed = self.failed_gpu_ops.keys() - earlier.failed_gpu_ops.keys()
        return earlier.gpu_works and (not self.gpu_works or bool(newly_failed))


def failure_evidence(failure: Failure) -> list[str]:
    evidence = [quote(capitalised(failure.message))]
    if failure.how == "timed-out":
        return evidence + ([f"It was importing {failure.location}."] if failure.location else [])
    if failure.location:
        evidence.append(f"At {failure.location}")
    # What Python's fault handler adds is already in the lines above.
    printed = failure.output.partition("Fatal Python error:")[0].strip()
    if failure.how == "crashed" and printed:
        *earlier, last = printed.splitlines()
        evidence.append(f"Last printed: {quote(last)}")
        if swallowed := next(filter(PRINTED_ERROR.match, earlier), None):
            evidence.append(f"Printed earlier: {quote(swallowed)}")
    return evidence


def not_run(why: str) -> Live:
    return Live(imports=Unknown(why), devices=Unknown(why))
