"""The first links to an NVIDIA card: the bus, the kernel module, access and visibility."""

import re
from collections.abc import Iterator

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.gpu import chain
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables
from tfdoctor.model.facts import NotKnown, known, known_or
from tfdoctor.model.gpus import cards

_CONTAINER_OPTIONS = {
    "Docker": "Start the container with `docker run --gpus all`.",
    "Podman": "Start the container with `podman run --device nvidia.com/gpu=all`.",
    "Apptainer": "Start the container with `apptainer exec --nv`.",
    "Kubernetes": "Request `nvidia.com/gpu` in the pod's resource limits.",
}


def _start_with_gpus(container: str) -> str:
    return _CONTAINER_OPTIONS.get(container, "Start the container with its GPU option.")


def _unless_wanted(snapshot: Snapshot, otherwise: Severity) -> Severity:
    environment = snapshot.environment
    if chain.has_cuda_libraries(environment):
        return Severity.ERROR
    return otherwise if isinstance(environment.tensorflow.cuda, str) else Severity.INFO


@rule("gpu.card-missing", Severity.ERROR, checks=chain.GPU)
def card_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A card has fallen off the PCI bus, or a job was given a GPU on a node that shows none."""
    machine, job = snapshot.machine, snapshot.allocation.job
    gpus = known_or(machine.gpus, ())
    lost = [f"GPU {gpu.index}" for gpu in gpus if gpu.is_lost]
    is_absent = machine.gpus == () and not machine.cards and not snapshot.environment.live.gpu_works
    if lost or machine.driver.start_error == "GpuIsLost":
        title = f"{listing(lost) or 'A GPU'} has fallen off the bus"
        evidence = "NVIDIA's driver can no longer reach it. `dmesg` may show an Xid error."
        advice = "Have the machine powered off and on. If it recurs, check its seat and power."
    elif is_absent and job and job.has_gpus:
        has_driver = machine.driver.start_error != "LibraryNotFound"
        if not has_driver and not chain.has_cuda_libraries(snapshot.environment):
            raise NotKnown("the job was given a GPU, which is not one of NVIDIA's or AMD's")
        title = "This job was given a GPU, but the node shows none"
        evidence = "Neither NVIDIA's driver nor the PCI bus lists a card."
        advice = "Run `nvidia-smi` on the node itself, and tell an admin if that shows none."
        if container := snapshot.environment.os.container:
            advice = f"{_start_with_gpus(container)} {advice}"
    else:
        return
    yield Problem(
        title, [evidence], ["gpu"], Remedy(advice), accounts_for=chain.all_symptoms(snapshot)
    )


@rule("gpu.kernel-module-missing", Severity.ERROR, checks=chain.GPU)
@usual_fix("Install NVIDIA's driver for this kernel from the system's packages, and reboot.")
def kernel_module_missing(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An NVIDIA card is on the bus, but NVIDIA's kernel module has not taken it.

    It is an error where CUDA's libraries are installed, and less where nothing shows that the
    GPU is wanted.
    """
    found = chain.cards_without_a_driver(snapshot)
    driver = snapshot.machine.driver
    if not found or chain.has_kernel_module(snapshot) or driver.start_error == "NoPermission":
        return
    fix = kernel_module_missing.fix
    holder = f"is held by the `{found[0].module}` module" if found[0].module else "has no driver"
    if driver.start_error == "DriverNotLoaded" and not found[0].module:
        fix = Run(
            "Load it. If that fails, rebuild it for this kernel, or sign it for Secure Boot.",
            ["sudo", "modprobe", "nvidia"],
        )
    yield Problem(
        title="There is an NVIDIA card, but NVIDIA's kernel module is not loaded",
        evidence=[f"The card at {found[0].address} {holder}."],
        culprits=["nvidia-driver"],
        fix=fix,
        severity=_unless_wanted(snapshot, Severity.WARNING),
    )


@rule("gpu.no-access", Severity.ERROR, checks=chain.GPU)
def no_access(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This user may not open NVIDIA's device files, or the one that CUDA needs is missing."""
    if snapshot.environment.live.gpu_works:
        return
    files = {file.path: file.is_usable for file in snapshot.allocation.device_files}
    # A scheduler shuts the files of other jobs' cards, but never these two.
    shut = [path for path in ("/dev/nvidiactl", "/dev/nvidia-uvm") if files.get(path) is False]
    error = snapshot.machine.driver.start_error
    if shut and error == "Unknown" and snapshot.environment.os.container:
        yield Problem(
            title="This container has lost its access to the GPU",
            evidence=[
                'The driver answers "Unknown Error", and the device files are shut. '
                "`systemctl daemon-reload` on the host does that to running containers."
            ],
            culprits=["container"],
            fix=Remedy(
                "Restart the container. To keep it from recurring, have it started through CDI, "
                "or with `--device` for each of NVIDIA's device files."
            ),
            severity=_unless_wanted(snapshot, Severity.WARNING),
            accounts_for=chain.all_symptoms(snapshot),
        )
    elif shut or error == "NoPermission":
        yield Problem(
            title="This user may not open the GPU's device files",
            evidence=[f"Access to {listing(shut) or 'the driver'} is refused."],
            culprits=shut or ["/dev/nvidiactl"],
            fix=Run(
                "Have an admin add you to the group that this shows, and log in again.",
                ["ls", "-l", *(shut or ["/dev/nvidiactl"])],
            ),
            severity=_unless_wanted(snapshot, Severity.WARNING),
            accounts_for=chain.all_symptoms(snapshot),
        )
    elif chain.lacks_unified_memory(snapshot):
        yield Problem(
            title="CUDA cannot start without /dev/nvidia-uvm",
            evidence=["`nvidia-smi` does not need that file, so it still works."],
            culprits=["/dev/nvidia-uvm"],
            fix=Run("Load its module, on the host.", ["sudo", "nvidia-modprobe", "-u", "-c", "0"]),
            accounts_for=chain.all_symptoms(snapshot),
        )


@rule("gpu.hidden", Severity.INFO, checks=chain.GPU, traits=Trait.ABOUT_THE_JOB)
def hidden(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The machine has cards, but CUDA_VISIBLE_DEVICES, the container or the job leaves none.

    An empty value or -1 is the usual way to ask for the CPU, and schedulers do that for jobs
    that requested no GPU. It is a warning where a GPU was evidently meant.
    """
    environment, job = snapshot.environment, snapshot.allocation.job
    request = Remedy("To use a GPU, request one for the job.")
    if chain.cards_without_a_driver(snapshot) and chain.has_kernel_module(snapshot):
        container, error = environment.os.container, snapshot.machine.driver.start_error
        files = snapshot.allocation.device_files
        usable = (file.is_usable for file in files if file.path[-1].isdigit())
        if container and error in ("LibraryNotFound", "DriverNotLoaded"):
            yield Problem(
                title="The host has an NVIDIA card, but this container was not given it",
                evidence=["The host's driver is loaded, and does not answer in here."],
                culprits=["container"],
                fix=Remedy(_start_with_gpus(container)),
                severity=Severity.WARNING
                if chain.has_cuda_libraries(environment) and not job
                else None,
            )
        elif job and error is None and not any(usable):
            title = f"The node has an NVIDIA card, but this {job.scheduler} job was not given it"
            yield Problem(title, ["The job may open no card's device file."], ["job"], request)
        return
    gpus = known(snapshot.machine.gpus)
    if gpus and not snapshot.selected_gpus() and not environment.live.gpu_works:
        selection = environment.variables["CUDA_VISIBLE_DEVICES"]
        is_deliberate = re.fullmatch(r"(?i)\s*(-\d+|NoDevFiles|none|void)?\s*", selection)
        everything = {"CUDA_VISIBLE_DEVICES": ",".join(str(gpu.index) for gpu in gpus)}
        fix = SetVariables("To use a GPU, unset it.", {"CUDA_VISIBLE_DEVICES": None})
        if job and not is_deliberate:
            fix = SetVariables(
                "Keep the scheduler's value, or number the job's GPUs from 0.", everything
            )
        yield Problem(
            title=f"CUDA_VISIBLE_DEVICES={quote(selection)!r} hides every GPU",
            evidence=[f"The machine has {cards(gpus)}, numbered from 0."],
            culprits=["CUDA_VISIBLE_DEVICES"],
            fix=request if job and is_deliberate else fix,
            severity=None if is_deliberate else Severity.WARNING,
        )
