"""What the rules about the links from a card to a computed op share."""

from packaging.specifiers import SpecifierSet

from tfdoctor.diagnose.check import Matrix, Severity, Snapshot, Trait
from tfdoctor.diagnose.subjects import Subject, Symptom
from tfdoctor.model.cuda import DRIVER_LIBRARIES, Library
from tfdoctor.model.environment import Environment
from tfdoctor.model.facts import NotKnown, known, known_or, parse_version
from tfdoctor.model.gpus import Card, Gpu
from tfdoctor.model.requirements import admits, declared
from tfdoctor.model.steps import DeviceStart

GPU = "the GPU"
UNUSED, NO_CUDA = Symptom.NO_GPU_LISTED, Symptom.CUDA_DOES_NOT_START
# The driver's own libraries are not among these links: a container's runtime brings the node's.
PORTABLE_LINK = Trait.PORTABLE | Trait.STOPS_GPU
# From cuda.h.
STUB, NO_DEVICE, NOT_READY, MISMATCH, NO_FORWARD_COMPATIBILITY = 34, 100, 802, 803, 804


def all_symptoms(snapshot: Snapshot) -> list[Subject]:
    """What a link that stops every op accounts for."""
    return [UNUSED, DeviceStart(), *snapshot.environment.live.failed_gpu_ops]


def unproven_cards(snapshot: Snapshot) -> tuple[Gpu, ...]:
    """The cards that TensorFlow is meant to use, unless it has shown that it can."""
    environment = snapshot.environment
    if environment.live.gpu_works or known(environment.tensorflow.location) is None:
        return ()
    return snapshot.selected_gpus()


def ignored_cards(snapshot: Snapshot) -> tuple[Gpu, ...]:
    """The cards that TensorFlow is meant to use, if it ran and listed no GPU at all."""
    gpus = unproven_cards(snapshot)
    if not gpus or any(device.is_gpu for device in known(snapshot.environment.live.devices)):
        return ()
    if all(gpu.held_exclusively is True for gpu in gpus):
        raise NotKnown("another job holds it in exclusive mode, so it was left alone")
    return gpus


def driver_library(environment: Environment) -> Library | None:
    return next(filter(None, map(environment.library, DRIVER_LIBRARIES)), None)


def has_cuda_libraries(environment: Environment) -> bool:
    """Someone installed them for this TensorFlow, so they want a GPU."""
    needed = {name.lower() for name in known_or(environment.tensorflow.cuda_libraries, ())}
    return any(copy.name.lower() in needed for copy in known_or(environment.cuda_libraries, ()))


def cuda_packages(snapshot: Snapshot, matrix: Matrix) -> dict[str, SpecifierSet]:
    """NVIDIA's packages from pip, as this TensorFlow declares them. Only Linux has them."""
    environment = snapshot.environment
    tensorflow = environment.tensorflow_package()
    if tensorflow is None or tensorflow.installer == "conda" or environment.os.is_windows:
        return {}
    wanted = declared(tensorflow, snapshot, extra=matrix.cuda_extra.name)
    return {name: versions for name, versions in wanted.items() if name.startswith("nvidia-")}


def was_made_for_a_gpu(snapshot: Snapshot, matrix: Matrix) -> bool:
    """Whether NVIDIA's packages came with TensorFlow's extra, and not with another framework.

    PyTorch brings all but the compiler. JAX brings that too, as on Colab, in versions of its own.
    """
    declared = cuda_packages(snapshot, matrix)
    if not any(snapshot.environment.package(name) for name in declared if "nvcc" in name):
        return False
    installed = list(filter(None, map(snapshot.environment.package, declared)))
    fitting = [package for package in installed if admits(declared[package.name], package)]
    return 2 * len(fitting) >= len(installed)


def stakes(snapshot: Snapshot, matrix: Matrix) -> Severity | None:
    """How much a fault in CUDA's files matters here.

    Without a card it matters only in an install made for one, as on a login node.
    """
    if known(snapshot.environment.tensorflow.cuda) is None:
        return None
    if known_or(snapshot.machine.gpus, ()) and snapshot.selected_gpus():
        return Severity.ERROR
    return Severity.WARNING if was_made_for_a_gpu(snapshot, matrix) else None


def cards_newer_than_the_build(snapshot: Snapshot) -> list[Gpu]:
    built = map(parse_version, snapshot.environment.tensorflow.compute_capabilities)
    if (newest := max(built, default=None)) is None:
        return []
    gpus = snapshot.selected_gpus()
    return [
        gpu for gpu in gpus if parse_version(known(gpu.compute_capability)).major > newest.major
    ]


def cards_without_a_driver(snapshot: Snapshot) -> list[Card]:
    """On the bus, and not listed by the driver. One that is kept for virtual machines is not."""
    machine, environment = snapshot.machine, snapshot.environment
    if environment.live.gpu_works or known_or(machine.gpus, ()):
        return []
    return [card for card in machine.cards if card.vendor == "NVIDIA" and card.module != "vfio-pci"]


def has_kernel_module(snapshot: Snapshot) -> bool:
    machine = snapshot.machine
    has_version = isinstance(machine.driver.kernel_module_version, str)
    return has_version or any(card.module == "nvidia" for card in machine.cards)


def start_code(snapshot: Snapshot) -> int | None:
    """What cuInit gave, if there may be a card that has not been seen to work."""
    if snapshot.environment.live.gpu_works or snapshot.machine.gpus == ():
        return None
    library = driver_library(snapshot.environment)
    return library.start_code if library else None


def lacks_unified_memory(snapshot: Snapshot) -> bool:
    """CUDA makes the file where it may, so its absence counts only once CUDA has failed."""
    paths = {file.path for file in snapshot.allocation.device_files}
    is_absent = "/dev/nvidiactl" in paths and "/dev/nvidia-uvm" not in paths
    known_causes = (None, 0, STUB, NO_DEVICE, NOT_READY, MISMATCH, NO_FORWARD_COMPATIBILITY)
    return is_absent and start_code(snapshot) not in known_causes
