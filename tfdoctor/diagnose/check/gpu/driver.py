"""NVIDIA's driver: its libraries, and their versions."""

from collections.abc import Iterator

from tfdoctor.base.wording import quote
from tfdoctor.diagnose import remedies
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.gpu import chain
from tfdoctor.diagnose.check.gpu.chain import GPU, PORTABLE_LINK
from tfdoctor.diagnose.remedies import Remedy, Run
from tfdoctor.model.cuda import Library
from tfdoctor.model.facts import NotKnown, known, known_or, parse_version

_WSL_DRIVER_FOLDER = "/usr/lib/wsl"


def _driver_fault(title: str, evidence: list[str], fix: Remedy | None, target: Snapshot) -> Problem:
    symptoms = [*chain.all_symptoms(target), chain.NO_CUDA]
    return Problem(title, evidence, ["nvidia-driver"], fix, accounts_for=symptoms)


def _other_driver(library: Library | None, snapshot: Snapshot) -> Remedy | None:
    """Where LD_LIBRARY_PATH leads to this copy, and the loader knows another."""
    environment = snapshot.environment
    if library is None or (entry := remedies.entry_for(library.folder, environment)) is None:
        return None
    copies = [copy for copy in known(environment.cuda_libraries) if copy.name == library.name]
    has_other = sum(copy.is_searched for copy in copies) > 1
    return remedies.without_folder("LD_LIBRARY_PATH", entry, environment) if has_other else None


@rule("gpu.wsl-linux-driver", Severity.ERROR, checks=GPU, explains=["gpu.driver-mismatch"])
def wsl_linux_driver(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A Linux driver is installed inside WSL2, and hides the one that Windows lends to it."""
    environment = snapshot.environment
    if environment.live.gpu_works or known_or(snapshot.machine.kernel.wsl, None) != 2:
        return
    library = chain.driver_library(environment)
    copies = (copy for copy in known(environment.cuda_libraries) if copy.name == "libcuda.so.1")
    lent = [copy.folder for copy in copies if copy.folder.startswith(_WSL_DRIVER_FOLDER)]
    if lent and library and library.folder not in lent and library.start_code != 0:
        if library.start_code is None and environment.os.container:
            return  # A container's runtime mounts Windows' driver in the usual folder.
        if library.start_code is None and not remedies.entry_for(library.folder, environment):
            raise NotKnown(f"{library.path} may hide Windows' driver; a full check tries it")
        summary = "Uninstall NVIDIA's driver packages inside WSL. Until then:"
        yield _driver_fault(
            "A Linux driver inside WSL hides the one from Windows",
            [f"The loader takes {library.path}, not the copy in {lent[0]}."],
            remedies.with_folder(summary, "LD_LIBRARY_PATH", lent[:1], environment),
            snapshot,
        )


@rule("gpu.driver-mismatch", Severity.ERROR, checks=GPU)
@usual_fix(
    "Reboot, so that the kernel loads the installed driver. If it recurs, keep only one driver. If "
    "only a container fails, remove NVIDIA's driver libraries from its image."
)
def driver_mismatch(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """NVIDIA's kernel module and its libraries are of different versions.

    The driver was upgraded without a reboot, or a container or a module brings driver libraries
    of its own. `nvidia-smi` then says "Driver/library version mismatch".
    """
    driver, environment = snapshot.machine.driver, snapshot.environment
    if environment.live.gpu_works:
        return
    if driver.start_error == "LibRmVersionMismatch":
        library, said = None, 'The driver refuses to start: "Driver/library version mismatch".'
    elif (code := chain.start_code(snapshot)) in (chain.MISMATCH, chain.NO_FORWARD_COMPATIBILITY):
        library = chain.driver_library(environment)
        said = f"{library and library.path} refuses to start, with error {code}."
    else:
        return
    module = known_or(driver.kernel_module_version, None)
    title = "NVIDIA's kernel module and libraries do not match"
    evidence = [said, f"The kernel is running module {module}."] if module else [said]
    yield _driver_fault(title, evidence, _other_driver(library, snapshot), snapshot)


@rule("gpu.driver-library-missing", Severity.ERROR, checks=GPU)
@usual_fix(
    "Install NVIDIA's driver. Start a container with --gpus all or --nv. Under WSL2, update the "
    "Windows driver, keep /usr/lib/wsl/lib on LD_LIBRARY_PATH, and install no Linux driver."
)
def driver_library_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The loader finds no working copy of the driver's own library, libcuda.

    It comes with the driver, never from pip. The CUDA toolkit has a stub of that name, for
    linking only. Recent TensorFlows also need the driver's libnvidia-ml.
    """
    environment, machine = snapshot.environment, snapshot.machine
    if environment.live.gpu_works or known(environment.tensorflow.cuda) is None:
        return
    library = chain.driver_library(environment)
    copies = known(environment.cuda_libraries)
    name = "nvcuda.dll" if environment.os.is_windows else "libcuda.so.1"
    if library and library.start_code == 0 and machine.driver.start_error == "LibraryNotFound":
        tensorflow = environment.tensorflow_package()
        if not tensorflow or tensorflow.release not in matrix.needs_nvml.tensorflow:
            return
        library, name = None, "libnvidia-ml.so.1"
    elif not _expects_driver_library(snapshot):
        return
    usable = (copy for copy in copies if copy.name == name and "compat" not in copy.folder)
    aside = [copy.folder for copy in usable if not copy.is_searched]
    fix: Remedy | None = None
    if library is None:
        said = "The loader has none."
        if aside:
            said = f"It is in {aside[0]}, which is not searched."
            variable = remedies.search_variable(environment)
            fix = remedies.with_folder("Add that folder.", variable, aside[:1], environment)
    elif library.start_code == chain.STUB or library.load_error:
        said = f"{library.path}: {quote(library.load_error or 'it is the stub for linking')}."
        fix = _other_driver(library, snapshot)
    else:
        return
    advice = "Install the rest of NVIDIA's driver: its compute libraries and utilities."
    if environment.os.container:
        advice = "Start the container with NVIDIA_DRIVER_CAPABILITIES=compute,utility."
    yield Problem(
        title=f"TensorFlow cannot load the driver's {name}",
        evidence=[said],
        culprits=[name],
        fix=fix or Remedy(advice),
        accounts_for=[*chain.all_symptoms(snapshot), chain.NO_CUDA],
    )


def _expects_driver_library(snapshot: Snapshot) -> bool:
    machine, environment = snapshot.machine, snapshot.environment
    if known_or(machine.gpus, ()):
        return bool(snapshot.selected_gpus())
    if machine.driver.start_error != "LibraryNotFound":
        return False
    if known_or(machine.kernel.wsl, None) == 2:
        copies = known(environment.cuda_libraries)
        return any(copy.folder.startswith(_WSL_DRIVER_FOLDER) for copy in copies)
    has_cards = bool(chain.cards_without_a_driver(snapshot)) and chain.has_kernel_module(snapshot)
    return has_cards and not environment.os.container


@rule("gpu.driver-too-old", Severity.ERROR, checks=GPU, traits=PORTABLE_LINK)
def driver_too_old(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """NVIDIA's driver is older than this TensorFlow's CUDA allows.

    The floor is that of CUDA's major version, so the "CUDA Version" that `nvidia-smi` prints may
    be lower than TensorFlow's. A cuda-compat library that starts lifts the floor.
    """
    environment = snapshot.environment
    if not chain.unproven_cards(snapshot) or (cuda := known(environment.tensorflow.cuda)) is None:
        return
    found = known(snapshot.machine.driver.version)
    floor = matrix.driver_floor(cuda)
    driver_is_windows = environment.os.is_windows or known(snapshot.machine.kernel.wsl)
    needed = floor.windows if driver_is_windows else floor.linux
    if found is None or parse_version(found) >= parse_version(needed):
        return
    loaded = chain.driver_library(environment)
    if loaded and ("compat" in loaded.folder or loaded.version not in (None, found)):
        if loaded.start_code is None:
            raise NotKnown(f"driver {found} is too old by itself, but cuda-compat is installed")
        has_started = loaded.start_code == 0
        if has_started and parse_version(loaded.cuda or "").major >= parse_version(cuda).major:
            return
    side = " in Windows" if driver_is_windows else ""
    fix = Remedy(f"Install NVIDIA driver {needed} or later{side}, and reboot.")
    for copy in known(environment.cuda_libraries):
        if copy.name == "libcuda.so.1" and "compat" in copy.folder and copy != loaded:
            summary = f"{fix.summary} On a data-centre card, the installed cuda-compat does too:"
            fix = remedies.with_folder(summary, "LD_LIBRARY_PATH", [copy.folder], environment)
            break
    title = f"NVIDIA driver {found} is too old for this TensorFlow"
    evidence = [f"It was built for CUDA {cuda}, which needs driver {needed} or later."]
    yield _driver_fault(title, evidence, fix, snapshot)


@rule("gpu.cuda-start-failed", Severity.ERROR, checks=GPU)
def cuda_start_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The driver lists a card, but its CUDA part refuses to start, without TensorFlow too."""
    code = chain.start_code(snapshot)
    if not code or not chain.unproven_cards(snapshot) or chain.lacks_unified_memory(snapshot):
        return
    fix = Remedy("Reboot. If it recurs, the kernel's log (`dmesg`) has the driver's reason.")
    if code == chain.NOT_READY:
        start = ["sudo", "systemctl", "start", "nvidia-fabricmanager"]
        fix = Run("Cards that are joined by NVSwitch need the fabric manager.", start)
    yield Problem(
        title="NVIDIA's driver lists the GPU, but CUDA does not start",
        evidence=[f"cuInit gives error {code}, before TensorFlow is involved."],
        culprits=["nvidia-driver"],
        fix=fix,
        subject=chain.NO_CUDA,
        accounts_for=chain.all_symptoms(snapshot),
    )
