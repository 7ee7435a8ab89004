"""NVIDIA's driver and cards: through nvidia-ml-py, which the doctor sends along, or nvidia-smi."""

from __future__ import annotations

import importlib
import json
import os
import shutil
import sys
from typing import Any, Callable

from .cuda_loading import cuda_version
from .system import can_load

_NO_SUCH_FEATURE = ("NotSupported", "FunctionNotFound")
_SLOWDOWNS = {"heat": 0x20 | 0x40, "the power supply": 0x80, "the hardware": 0x08}
_MOST_BYTES = 1 << 22
_MPS_SERVER, _MPS_FOLDER = "nvidia-cuda-mps-server", "/tmp/nvidia-mps"


def describe() -> dict[str, object]:
    if sys.platform != "win32" and not can_load("libnvidia-ml.so.1"):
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

        def if_told(question: Callable[[Any], object]) -> object:
            return self._if_told(lambda: question(nvml.nvmlDeviceGetHandleByIndex(index)))

        name = ask(nvml.nvmlDeviceGetName)
        slices = ask(self._mig_slices, *_NO_SUCH_FEATURE)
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
            "mig_devices": len(slices) if isinstance(slices, list) else slices,
            "mig_slices": slices if isinstance(slices, list) else None,
            "ecc_errors": ask(self._ecc_errors, *_NO_SUCH_FEATURE),
            "has_failed_memory": ask(
                lambda card: bool(nvml.nvmlDeviceGetRemappedRows(card)[3]), *_NO_SUCH_FEATURE
            ),
            "load": if_told(self._load),
            "has_other_users": if_told(self._has_other_users),
        }

    def _is_held_exclusively(self, card: object) -> bool:
        """An MPS server holds its card in that mode, and shares it out to whoever asks."""
        nvml = self._nvml
        if nvml.nvmlDeviceGetComputeMode(card) != nvml.NVML_COMPUTEMODE_EXCLUSIVE_PROCESS:
            return False
        holders = nvml.nvmlDeviceGetComputeRunningProcesses(card)
        names = (self._if_told(nvml.nvmlSystemGetProcessName, holder.pid) for holder in holders)
        is_shared = any(_MPS_SERVER in str(name) for name in names)
        # In a container the holder's name is hidden, but the server's pipe is mounted.
        pipe = os.path.join(os.environ.get("CUDA_MPS_PIPE_DIRECTORY", _MPS_FOLDER), "control")
        return bool(holders) and not is_shared and not os.path.exists(pipe)

    def _has_other_users(self, card: object) -> bool | None:
        holders = self._nvml.nvmlDeviceGetComputeRunningProcesses(card)
        try:
            return any(os.stat(f"/proc/{holder.pid}").st_uid != os.getuid() for holder in holders)
        except OSError:
            return None

    def _mig_slices(self, card: object) -> list[dict[str, object]] | None:
        nvml = self._nvml
        if not nvml.nvmlDeviceGetMigMode(card)[0]:
            return None
        found = []
        for index in range(nvml.nvmlDeviceGetMaxMigDeviceCount(card)):
            try:
                found.append(self._slice(nvml.nvmlDeviceGetMigDeviceHandleByIndex(card, index)))
            except nvml.NVMLError_NotFound:
                continue
        return found

    def _slice(self, handle: object) -> dict[str, object]:
        """The card's own handle would give the whole card's memory."""
        nvml = self._nvml
        return {
            "uuid": self._fact(lambda: nvml.nvmlDeviceGetUUID(handle)),
            "memory_mib": self._fact(lambda: nvml.nvmlDeviceGetMemoryInfo(handle).total >> 20),
        }

    def _ecc_errors(self, card: object) -> object:
        nvml = self._nvml
        kind = nvml.NVML_MEMORY_ERROR_TYPE_UNCORRECTED
        return nvml.nvmlDeviceGetTotalEccErrors(card, kind, nvml.NVML_VOLATILE_ECC)

    def _load(self, card: object) -> dict[str, object]:
        nvml, read = self._nvml, self._if_told
        utilization = nvml.nvmlDeviceGetUtilizationRates(card).gpu
        reasons = read(nvml.nvmlDeviceGetCurrentClocksThrottleReasons, card) or 0
        return {
            "utilization": utilization,
            "mhz": read(nvml.nvmlDeviceGetClockInfo, card, nvml.NVML_CLOCK_SM),
            "max_mhz": read(nvml.nvmlDeviceGetMaxClockInfo, card, nvml.NVML_CLOCK_SM),
            "link_generation": read(nvml.nvmlDeviceGetCurrPcieLinkGeneration, card),
            "max_link_generation": read(nvml.nvmlDeviceGetMaxPcieLinkGeneration, card),
            "link_width": read(nvml.nvmlDeviceGetCurrPcieLinkWidth, card),
            "max_link_width": read(nvml.nvmlDeviceGetMaxPcieLinkWidth, card),
            "slowdowns": [name for name, bits in _SLOWDOWNS.items() if reasons & bits],
        }

    def _if_told(self, read: Callable[..., Any], *arguments: object) -> Any:
        try:
            return read(*arguments)
        except (self._nvml.NVMLError, UnicodeDecodeError):
            return None

    def _fact(self, read: Callable[[], object], absent: tuple[str, ...] = ()) -> object:
        """None if the driver answers with one of the errors in `absent`."""
        try:
            value = read()
        except self._nvml.NVMLError as error:
            name = _error_name(error)
            return None if name in absent else {"unknown": f"NVIDIA's driver answered {name}"}
        except UnicodeDecodeError:  # Driver 555 gives such a name under WSL2.
            return {"unknown": "NVIDIA's driver answered with bytes that are no text"}
        return value.decode(errors="replace") if isinstance(value, bytes) else value
