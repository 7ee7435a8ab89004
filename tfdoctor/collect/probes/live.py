"""Imports TensorFlow and its companions in the worker, and computes on each device."""

import contextlib
import time
from collections.abc import Mapping, Sequence

import msgspec
from msgspec.structs import replace

from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.connection import JobFailed
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown, known_or
from tfdoctor.model.gpus import Gpu, selected_gpus
from tfdoctor.model.live import (
    SLOW_IMPORT_SECONDS,
    Device,
    Failure,
    Import,
    Live,
    Runtime,
    ThreadPool,
)
from tfdoctor.model.steps import PRODUCT, TRAINING

# The bits of oneDNN's dnnl_cpu_isa_t, the widest first.
_ONEDNN_SETS = {"AMX": 0xFEF, "AVX-512": 0x27, "AVX2": 0x7, "AVX": 0x3, "SSE4.1": 0x1}


class _Runtime(msgspec.Struct):
    pools: tuple[ThreadPool, ...]
    affinity: int | None
    uses_onednn: bool | None
    instructions: int | None
    keras_backend: str | None


def gpus_to_touch(
    gpus: tuple[Gpu, ...] | Unknown, variables: Mapping[str, str]
) -> list[str] | None:
    """The UUIDs of the free cards if another job holds one exclusively; otherwise None."""
    selected = selected_gpus(known_or(gpus, ()), variables)
    free = [gpu for gpu in selected if gpu.held_exclusively is not True]
    if len(free) == len(selected):
        return None
    return [known_or(gpu.uuid, str(gpu.index)) for gpu in free]


class LiveTensorFlow:
    """TensorFlow in a worker. If a step kills the worker, the next one gets a new import."""

    def __init__(self, worker: Worker, variables: Mapping[str, str] | None = None) -> None:
        self.worker = worker
        self._variables = variables or {}  # Set before the import.
        self._only_gpus: list[str] | None = None

    def examine(
        self,
        tensorflow: Import,
        companions: Sequence[str],
        only_gpus: list[str] | None,
        gpu_ops: Sequence[str],
    ) -> Live:
        if tensorflow.failure is not None:
            return Live((tensorflow,), Unknown("TensorFlow does not import"))
        self._only_gpus = only_gpus
        try:
            listed = self._list_devices()
        except JobFailed as error:
            unknown = Unknown("TensorFlow cannot list its devices")
            return Live((tensorflow,), unknown, start_failure=error.failure)
        output = self.worker.start().output.text()
        devices = tuple(self._try_ops(device, gpu_ops) for device in listed)
        keras = self._use("keras")
        if keras.failure is None:
            devices = tuple(map(self._try_training, devices))
        imports = (tensorflow, keras, *map(self._use, companions))
        strays = self._strays_imported()
        return Live(imports, devices, None, strays, output, runtime=self._runtime())

    def first_failure(self, modules: Sequence[str]) -> Import:
        """The import of the first module that fails, or else of the last."""
        for module in modules:
            if (attempt := self.timed_import(module)).failure:
                break
        return attempt

    def revive(self) -> None:
        if not self.worker.is_running:
            self._import("tensorflow")
            self._list_devices()

    def _import(self, module: str) -> str:
        """Returns its version."""
        what = f"`import {module}`"
        if module == "tensorflow":
            return self.worker.call(jobs.live.import_tensorflow, str, what, self._variables)
        return self.worker.call(jobs.live.first_use, str, what, module)

    def _list_devices(self) -> tuple[Device, ...]:
        what = "TensorFlow to start its devices"
        return self.worker.call(jobs.live.list_devices, tuple[Device, ...], what, self._only_gpus)

    def _try_ops(self, device: Device, gpu_ops: Sequence[str]) -> Device:
        failure = self._try_op(PRODUCT, device)
        further = gpu_ops if device.is_gpu and failure is None else ()
        return replace(
            device, failure=failure, further_ops={op: self._try_op(op, device) for op in further}
        )

    def _try_training(self, device: Device) -> Device:
        if device.failed_ops:
            return device  # It would only fail again, in other words.
        failure = self._try_op(TRAINING, device)
        return replace(device, further_ops={**device.further_ops, TRAINING: failure})

    def _try_op(self, op: str, device: Device) -> Failure | None:
        try:
            self.revive()
            self.worker.call(
                jobs.live.run_op, object, f"the {op} op on {device.name}", op, device.name
            )
        except JobFailed as error:
            return error.failure
        return None

    def _use(self, module: str) -> Import:
        with contextlib.suppress(JobFailed):  # Then the companion's own import shows why.
            self.revive()
        return self.timed_import(module)

    def timed_import(self, module: str) -> Import:
        version = failure = None
        output = self.worker.start().output
        printed_before = output.total_bytes
        start = time.monotonic()
        try:
            version = self._import(module) or None
        except JobFailed as error:
            failure = error.failure
        seconds = round(time.monotonic() - start, 2)
        printed, computing = output.total_bytes - printed_before, None
        if module == "tensorflow" and seconds >= SLOW_IMPORT_SECONDS and failure is None:
            computing = known_or(self.worker.ask(jobs.system.cpu_seconds, float, "its clock"), None)
        return Import(module, seconds, version, printed, failure, computing)

    def _strays_imported(self) -> tuple[str, ...]:
        if not self.worker.is_running:
            return ()
        strays = self.worker.ask(jobs.live.strays_imported, tuple[str, ...], "the worker")
        return known_or(strays, ())

    def _runtime(self) -> Runtime:
        if not self.worker.is_running:
            return Runtime(Unknown("TensorFlow's process had ended"))
        raw = self.worker.ask(jobs.runtime.describe, _Runtime, "the thread pools")
        if isinstance(raw, Unknown):
            return Runtime(raw)
        bits = raw.instructions or 0
        names = (name for name, mask in _ONEDNN_SETS.items() if bits & mask == mask)
        return Runtime(
            raw.pools, raw.affinity, raw.uses_onednn, next(names, None), raw.keras_backend
        )
