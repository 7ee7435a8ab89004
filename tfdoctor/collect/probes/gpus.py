"""NVIDIA's driver and cards."""

from tfdoctor.collect.probes import linux
from tfdoctor.collect.probes.text import Files
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Driver, DriverAnswer, Gpu

# Both are normal where there is no card, such as on a login node with the cluster's image.
_NO_DRIVER = {
    "LibraryNotFound": "its driver library is not installed here",
    "DriverNotLoaded": "its kernel driver is not loaded",
}


def probe_gpus(worker: Worker, files: Files) -> tuple[Driver, tuple[Gpu, ...] | Unknown]:
    answer = _ask_driver(worker)
    module = linux.nvidia_module_version(files)
    if isinstance(answer, Unknown):
        return Driver(answer, answer, module), answer
    if answer.start_error is None:
        return Driver(answer.version, answer.highest_cuda, module), answer.gpus
    if answer.start_error not in _NO_DRIVER:
        unknown = Unknown(f"NVIDIA's driver does not start: {answer.start_error}")
        return Driver(unknown, unknown, module, answer.start_error), unknown
    no_driver = Driver(None, None, module, answer.start_error)
    if any(card.vendor == "NVIDIA" for card in linux.read_cards(files)):
        return no_driver, Unknown(f"there is an NVIDIA card, but {_NO_DRIVER[answer.start_error]}")
    return no_driver, ()


def _ask_driver(worker: Worker) -> DriverAnswer | Unknown:
    answer = worker.ask(jobs.nvml.describe, DriverAnswer, "NVIDIA's driver")
    if isinstance(answer, Unknown) or answer.start_error != "LibraryNotFound":
        return answer
    printed = worker.ask(jobs.nvml.run_nvidia_smi, str | None, "nvidia-smi")
    if not isinstance(printed, str):
        return printed or answer
    from tfdoctor.collect.probes.nvidia_smi import read_report  # Few machines need its XML parser.

    return read_report(printed)
