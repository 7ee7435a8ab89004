"""NVIDIA's driver and cards: through nvidia-ml-py, which the doctor sends along, or nvidia-smi."""

from __future__ import annotations

import ctypes
import importlib
import json
import shutil
import sys
from typing import Any, Callable

from .cuda_loading import cuda_version

_NO_SUCH_FEATURE = ("NotSupported", "FunctionNotFound")
_SLOWDOWNS = {"heat": 0x20 | 0x40, "the power supply": 0x80, "the hardware": 0x08}
_MOST_BYTES = 1 << 22


def describe() -> dict[str, object]:
    if sys.platform != "win32" and not _library_loads():
        return {"start_error": "LibraryNotFound"}  # Without compiling the large binding.
    binding = importlib.import_module(".pynvml", __package__)
    try:
        binding.nvmlInit()
    except binding.NVMLError as error:
        return {"start_error": _error_name(error)}
    try:
        return _Driver(binding).describe()
    finally:
        binding.nvmlShutdown()


def run_nvidia_smi() -> str | None:
    """What `nvidia-smi -q -x` prints. None: there is no such program."""
    program = shutil.which("nvidia-smi")
    if program is None:
        return None
    from subprocess import PIPE, STDOUT, Popen

    with Popen([program, "-q", "-x"], stdout=PIPE, stderr=STDOUT) as process:
        printed = process.stdout.read(_MOST_BYTES) if process.stdout else b""
        process.kill()
    return printed.decode(json.detect_encoding(printed), "replace")


def _library_loads() -> bool:
    try:
        ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        return False
    return True


def _error_name(error: Exception) -> str:
    return type(error).__name__.rpartition("_")[2]


class _Driver:
    def __init__(self, binding: Any) -> None:
        self._nvml = binding

    def describe(self) -> dict[str, object]:
        nvml = self._nvml
        return {
            "version": self._fact(nvml.nvmlSystemGetDriverVersion),
            "highest_cuda": self._fact(lambda: cuda_version(nvml.nvmlSystemGetCudaDriverVersion())),
            "gpus": self._fact(lambda: list(map(self._card, range(nvml.nvmlDeviceGetCount())))),
        }

    def _card(self, index: int) -> dict[str, object]:
        nvml = self._nvml

        def ask(question: Callable[[Any], object], *absent: str) -> object:
            return self._fact(lambda: question(nvml.nvmlDeviceGetHandleByIndex(index)), absent)

        name = ask(nvml.nvmlDeviceGetName)
        load = ask(self._load, *_NO_SUCH_FEATURE)
        return {
            "index": index,
            "uuid": ask(nvml.nvmlDeviceGetUUID),
            "name": name,
            "memory_mib": ask(lambda card: nvml.nvmlDeviceGetMemoryInfo(card).total >> 20),
            "free_mib": ask(lambda card: nvml.nvmlDeviceGetMemoryInfo(card).free >> 20),
            "compute_capability": ask(
                lambda card: ".".join(map(str, nvml.nvmlDeviceGetCudaComputeCapability(card)))
            ),
            "held_exclusively": ask(self._is_held_exclusively),
            "is_prohibited": ask(nvml.nvmlDeviceGetComputeMode) == nvml.NVML_COMPUTEMODE_PROHIBITED,
            "is_lost": isinstance(name, dict) and "GpuIsLost" in name["unknown"],
            "mig_devices": ask(self._mig_devices, *_NO_SUCH_FEATURE),
            "ecc_errors": ask(self._ecc_errors, *_NO_SUCH_FEATURE),
            "has_failed_memory": ask(
                lambda card: bool(nvml.nvmlDeviceGetRemappedRows(card)[3]), *_NO_SUCH_FEATURE
            ),
            "load": None if isinstance(load, dict) and "unknown" in load else load,
        }

    def _is_held_exclusively(self, card: object) -> bool:
        nvml = self._nvml
        if nvml.nvmlDeviceGetComputeMode(card) != nvml.NVML_COMPUTEMODE_EXCLUSIVE_PROCESS:
            return False
        return bool(nvml.nvmlDeviceGetComputeRunningProcesses(card))

    def _mig_devices(self, card: object) -> int | None:
        nvml = self._nvml
        if not nvml.nvmlDeviceGetMigMode(card)[0]:
            return None
        found = 0
        for index in range(nvml.nvmlDeviceGetMaxMigDeviceCount(card)):
            try:
                nvml.nvmlDeviceGetMigDeviceHandleByIndex(card, index)
                found += 1
            except nvml.NVMLError_NotFound:
                continue
        return found

    def _ecc_errors(self, card: object) -> object:
        nvml = self._nvml
        kind = nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED
        return nvml.nvmlDeviceGetTotalEccErrors(card, kind, nvml.NVML_VOLATILE_ECC)

    def _load(self, card: object) -> dict[str, object]:
        nvml = self._nvml
        utilization = nvml.nvmlDeviceGetUtilizationRates(card).gpu
        reasons = nvml.nvmlDeviceGetCurrentClocksThrottleReasons(card)
        return {
            "utilization": utilization,
            "mhz": nvml.nvmlDeviceGetClockInfo(card, nvml.NVML_CLOCK_SM),
            "max_mhz": nvml.nvmlDeviceGetMaxClockInfo(card, nvml.NVML_CLOCK_SM),
            "link_generation": nvml.nvmlDeviceGetCurrPcieLinkGeneration(card),
            "max_link_generation": nvml.nvmlDeviceGetMaxPcieLinkGeneration(card),
            "link_width": nvml.nvmlDeviceGetCurrPcieLinkWidth(card),
            "max_link_width": nvml.nvmlDeviceGetMaxPcieLinkWidth(card),
            "slowdowns": [name for name, bits in _SLOWDOWNS.items() if reasons & bits],
        }

    def _fact(self, read: Callable[[], object], absent: tuple[str, ...] = ()) -> object:
        """None if the driver answers with one of the errors in `absent`."""
        try:
            value = read()
        except self._nvml.NVMLError as error:
            name = _error_name(error)
            return None if name in absent else {"unknown": f"NVIDIA's driver answered {name}"}
        return value.decode(errors="replace") if isinstance(value, bytes) else value
