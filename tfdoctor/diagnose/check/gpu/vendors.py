"""GPUs that are reached without CUDA: Apple's Metal, AMD's ROCm, and DirectML."""

from collections.abc import Iterator

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule
from tfdoctor.diagnose.check.gpu.chain import GPU, all_symptoms
from tfdoctor.diagnose.check.packages.companions import bring_into_step
from tfdoctor.diagnose.remedies import Remedy, Run, run_doctor
from tfdoctor.knowledge.matrix.query import paired_versions
from tfdoctor.knowledge.matrix.solve import Host
from tfdoctor.model.facts import known

_METAL, _DIRECTML = "tensorflow-metal", "tensorflow-directml-plugin"


@rule("gpu.metal", Severity.INFO, checks=GPU)
def metal(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """On Apple silicon, TensorFlow reaches the GPU only through the tensorflow-metal plug-in.

    That is not always a gain, since small models run faster on the CPU. It is a warning where
    the plug-in is installed and TensorFlow still lists no GPU.
    """
    environment = snapshot.environment
    companion = matrix.companion(_METAL)
    if environment.os.family != "Darwin" or snapshot.machine.cpu.is_x86 or companion is None:
        return
    tensorflow = environment.tensorflow_package()
    plug_in = environment.package(_METAL)
    if tensorflow is None:
        return
    if environment.live.gpu_works:
        yield Problem(
            title="TensorFlow puts every op that it can on the Metal GPU",
            evidence=["Small networks and MCMC are often faster on the CPU."],
            culprits=[_METAL],
            fix=run_doctor("Measure both. It also checks the GPU's results.", snapshot, "bench"),
        )
    elif plug_in is None:
        if paired_versions(companion, tensorflow.release, Host.of(snapshot).python, None):
            fix = bring_into_step(companion, tensorflow, snapshot, matrix)
        else:
            summary = f"None fits {tensorflow}. This finds the newest pair that does."
            fix = run_doctor(summary, snapshot, "plan", _METAL)
        yield Problem(
            title="This Mac's GPU is unused without the tensorflow-metal plug-in",
            evidence=[
                "It helps large networks. `tfdoctor bench` then shows which device is faster."
            ],
            culprits=[_METAL],
            fix=fix,
        )
    elif not any(device.is_gpu for device in known(environment.live.devices)):
        yield Problem(
            title=f"{plug_in} is installed, but TensorFlow lists no GPU",
            evidence=[f"{tensorflow} did not register the plug-in's device."],
            culprits=[_METAL],
            fix=bring_into_step(companion, tensorflow, snapshot, matrix),
            severity=Severity.WARNING,
        )


@rule("gpu.amd", Severity.INFO, checks=GPU)
def amd(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Only a ROCm build of TensorFlow uses an AMD card, and it needs access to /dev/kfd.

    It is an error for a ROCm build that lacks that access, and a warning for one that has it
    and lists no GPU.
    """
    environment, cards_on_bus = snapshot.environment, snapshot.machine.cards
    if environment.live.gpu_works or {card.vendor for card in cards_on_bus} != {"AMD"}:
        return
    if (tensorflow := environment.tensorflow_package()) is None:
        return
    files = {file.path: file.is_usable for file in snapshot.allocation.device_files}
    if not environment.tensorflow.is_rocm:
        yield Problem(
            title=f"{tensorflow} cannot use AMD's GPUs",
            evidence=[f"There is one at {cards_on_bus[0].address}. This build has no ROCm code."],
            culprits=[tensorflow.name],
            fix=Remedy("If ROCm supports the card, use AMD's tensorflow-rocm or its container."),
        )
    elif not files.get("/dev/kfd"):
        evidence = "There is no such file."
        fix = Remedy("Install AMD's amdgpu driver. Give a container /dev/kfd and /dev/dri.")
        if "/dev/kfd" in files:
            evidence = "This user may not open it."
            join = 'sudo usermod -aG render,video "$USER"'
            fix = Remedy("Join its groups, and log in again.", lines=[join])
        yield Problem(
            title="This ROCm build cannot reach the card through /dev/kfd",
            evidence=[evidence],
            culprits=["/dev/kfd"],
            fix=fix,
            severity=Severity.ERROR,
            accounts_for=all_symptoms(snapshot),
        )
    elif not any(device.is_gpu for device in known(environment.live.devices)):
        said = [line for line in environment.live.output.splitlines() if "Ignoring" in line]
        yield Problem(
            title="This ROCm build lists no GPU, and runs on the CPU",
            evidence=[quote(said[0].split("] ", 1)[-1]) if said else "It can open /dev/kfd."],
            culprits=["rocm"],
            fix=Run("See whether ROCm lists the card, and supports its gfx name.", ["rocminfo"]),
            severity=Severity.WARNING,
        )


@rule("gpu.directml", Severity.INFO, checks=GPU)
def directml(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The DirectML plug-in is installed. It holds TensorFlow at one old release."""
    plug_in = snapshot.environment.package(_DIRECTML)
    companion = matrix.companion(_DIRECTML)
    if plug_in is not None and companion is not None:
        releases = listing(f"tensorflow-cpu{pair.tensorflow}" for pair in companion.pairs)
        yield Problem(
            title=f"The DirectML plug-in works only with {releases}",
            evidence=[companion.note or companion.source],
            culprits=[_DIRECTML],
            fix=Remedy("For a newer TensorFlow on an NVIDIA card, use WSL2."),
        )
