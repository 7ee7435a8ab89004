"""The last links: what an NVIDIA card can run, and the state that it is in."""

import re
from collections.abc import Iterator, Sequence

from tfdoctor.base.wording import count, listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.check.gpu import chain
from tfdoctor.diagnose.check.gpu.chain import GPU, PORTABLE_LINK
from tfdoctor.diagnose.remedies import Remedy, Run, SetVariables, run_doctor
from tfdoctor.diagnose.subjects import Subject
from tfdoctor.model.facts import Unknown, known, known_or, parse_version
from tfdoctor.model.gpus import Gpu, Load, cards
from tfdoctor.model.steps import ELEMENT_WISE, DeviceStart

_COMPLAINT = re.compile(
    r"cuInit|Could not load dynamic library 'lib(?!nvinfer)|Cannot dlopen|Ignoring visible gpu"
)
_FULL_BELOW_SHARE, _FULL_BELOW_MIB = 0.05, 300  # A context alone takes about that much.
_BUSY_FROM_PERCENT = 80
_SLOW_CLOCK_SHARE = 0.75
_SLOW_LINK_SHARE = 0.25  # Half the lanes is a usual way to fit two cards.


def _numbered(gpus: Sequence[Gpu]) -> str:
    return listing(f"GPU {gpu.index}" for gpu in gpus)


def _nvidia_smi(gpus: Sequence[Gpu], *options: str) -> list[str]:
    return ["sudo", "nvidia-smi", "-i", ",".join(str(gpu.index) for gpu in gpus), *options]


def _use_others(gpus: Sequence[Gpu], snapshot: Snapshot, otherwise: Remedy) -> Remedy:
    others = [gpu for gpu in snapshot.selected_gpus() if gpu not in gpus]
    if not others:
        return otherwise
    # CUDA numbers the fastest card first, so a number may not mean the same card to it.
    names = ",".join(known_or(gpu.uuid, str(gpu.index)) for gpu in others)
    return SetVariables("Use the other cards.", {"CUDA_VISIBLE_DEVICES": names})


def _symptoms_if_all(gpus: Sequence[Gpu], snapshot: Snapshot) -> list[Subject]:
    """With a sound card beside them, TensorFlow's listing none has another cause."""
    if len(gpus) == len(snapshot.selected_gpus()):
        return [*chain.all_symptoms(snapshot), chain.NO_CUDA]
    return _failed_steps(snapshot)


def _failed_steps(snapshot: Snapshot) -> list[Subject]:
    return [DeviceStart(), *snapshot.environment.live.failed_gpu_ops]


@rule("gpu.compute-capability", Severity.ERROR, checks="the GPU's generation", traits=PORTABLE_LINK)
@usual_fix(
    "Use a build for this card, such as a newer TensorFlow, conda-forge's or NVIDIA's container, "
    "or make one."
)
def compute_capability(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """This TensorFlow has no code for the card's generation.

    It ignores a card that is too old. For one that is too new, the driver compiles the code at
    the first run; that is a warning, unless an op then fails.
    """
    environment = snapshot.environment
    built = sorted(map(parse_version, environment.tensorflow.compute_capabilities))
    if not built or not (gpus := snapshot.selected_gpus()):
        return
    capabilities = {gpu: parse_version(known(gpu.compute_capability)) for gpu in gpus}
    tensorflow = environment.tensorflow_package()
    span = f"{built[0]} to {built[-1]}"

    def evidence(gpu: Gpu) -> str:
        return f"The card has compute capability {capabilities[gpu]}; the build, {span}."

    if old := [gpu for gpu in gpus if capabilities[gpu] < built[0]]:
        is_all = len(old) == len(gpus)
        if not (is_all and environment.live.gpu_works):
            yield Problem(
                title=f"{cards(old)} is too old for {tensorflow}",
                evidence=[evidence(old[0])],
                culprits=["gpu"],
                fix=run_doctor(
                    "This finds the newest TensorFlow that can use it.", snapshot, "plan"
                ),
                severity=None if is_all else Severity.INFO,
                accounts_for=[chain.UNUSED] if is_all else [],
            )
    if new := chain.cards_newer_than_the_build(snapshot):
        failed = list(environment.live.failed_gpu_ops)
        effect = "Ops fail on it." if failed else "Its first run waits while the driver compiles."
        if not failed and not environment.live.ran_on_a_gpu(ELEMENT_WISE):
            effect += " A cast or a product of elements may fail there, and none was tried."
        yield Problem(
            title=f"{cards(new)} is newer than the code in {tensorflow}",
            evidence=[f"{evidence(new[0])} {effect}"],
            culprits=["tensorflow"],
            severity=None if failed else Severity.WARNING,
            accounts_for=failed,
        )


@rule("gpu.exclusive-mode", Severity.WARNING, checks=GPU)
def exclusive_mode(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A card takes no new process: it is held in exclusive mode, or computing is prohibited.

    TensorFlow opens every card that it can see, so one such card stops it.
    """
    gpus = snapshot.selected_gpus()
    if held := [gpu for gpu in gpus if gpu.held_exclusively is True]:
        yield Problem(
            title=f"Another process holds {_numbered(held)} in exclusive mode",
            evidence=[
                "tfdoctor left it alone. TensorFlow would fail on opening it, unless that is an "
                "MPS server whose pipe CUDA_MPS_PIPE_DIRECTORY names."
            ],
            culprits=["gpu"],
            fix=_use_others(
                held, snapshot, Run("Wait for the process that this shows.", ["nvidia-smi"])
            ),
        )
    if shut := [gpu for gpu in gpus if gpu.is_prohibited]:
        allow = _nvidia_smi(shut, "-c", "DEFAULT")
        yield Problem(
            title=f"Computing is prohibited on {_numbered(shut)}",
            evidence=["Its compute mode is `Prohibited`."],
            culprits=["gpu"],
            fix=_use_others(shut, snapshot, Run("Allow it.", allow)),
            severity=Severity.ERROR if len(shut) == len(gpus) else None,
            accounts_for=_symptoms_if_all(shut, snapshot),
        )


@rule("gpu.mig", Severity.INFO, checks=GPU)
def mig(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A card is split into MIG devices, of which TensorFlow gets a slice and not the whole.

    It is an error where MIG is on and no device has been made.
    """
    gpus = snapshot.selected_gpus()
    split = [gpu for gpu in gpus if known(gpu.mig_devices) is not None]
    if len(split) == len(gpus) > 0 and not any(gpu.mig_devices for gpu in split):
        if not snapshot.environment.live.gpu_works:
            off = _nvidia_smi(split, "-mig", "0")
            yield Problem(
                title=f"MIG is on for {_numbered(split)}, but there is no MIG device",
                evidence=["CUDA can use such a card only through its MIG devices."],
                culprits=["mig"],
                fix=Run("Have an admin make one, or switch MIG off.", off),
                severity=Severity.ERROR,
                accounts_for=_symptoms_if_all(split, snapshot),
            )
    elif split and "MIG-" not in snapshot.environment.variables.get("CUDA_VISIBLE_DEVICES", ""):
        devices = count(sum(known(gpu.mig_devices) or 0 for gpu in split), "MIG device")
        yield Problem(
            title=f"MIG splits {_numbered(split)} into {devices}",
            evidence=["A slice has only its share of the card's memory and cores."],
            culprits=["mig"],
            fix=Run(
                "To choose one, set CUDA_VISIBLE_DEVICES to its name here.", ["nvidia-smi", "-L"]
            ),
        )


@rule("gpu.memory-full", Severity.WARNING, checks="the GPU's memory")
def memory_full(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Other processes have taken a card's memory. One idle TensorFlow takes nearly all of it.

    It is `info` while they keep the card busy and may be this user's own job.
    """
    full = [
        gpu
        for gpu in snapshot.selected_gpus()
        if gpu.mig_devices is None
        and gpu.held_exclusively is not True
        and known(gpu.free_mib) < max(_FULL_BELOW_MIB, _FULL_BELOW_SHARE * known(gpu.memory_mib))
    ]
    if not full:
        return
    free, total = known(full[0].free_mib), known(full[0].memory_mib)
    evidence = [f"GPU {full[0].index} has {free:,} of {total:,} MiB free."]
    failures = snapshot.environment.live.failures
    failed = [step for step in _failed_steps(snapshot) if step in failures]
    if all(map(_may_run_the_users_job, full)) and not failed:
        advice = "If that job is yours, nothing needs changing. A second one would not fit."
        title = f"A running job has filled {_numbered(full)}"
        yield Problem(title, evidence, ["gpu"], Remedy(advice), Severity.INFO)
        return
    advice = "Stop the processes that this lists, or wait for them."
    if all(gpu.has_other_users is False for gpu in full):
        advice = "This lists your own processes. Stop those that you no longer need."
    yield Problem(
        title=f"Other processes have filled {_numbered(full)}",
        evidence=evidence,
        culprits=["gpu"],
        fix=_use_others(full, snapshot, Run(advice, ["nvidia-smi"])),
        accounts_for=failed,
    )


def _may_run_the_users_job(gpu: Gpu) -> bool:
    return gpu.load is not None and gpu.load.utilization > 0 and not gpu.has_other_users


@rule("gpu.ecc-errors", Severity.WARNING, checks="the GPU's memory")
def ecc_errors(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A card's memory has had errors that ECC could not correct. Corrected ones are normal."""
    for gpu in snapshot.selected_gpus():
        errors, has_failed = known(gpu.ecc_errors), known(gpu.has_failed_memory)
        if has_failed:
            evidence = "It could not replace a bad row of memory."
            fix = Remedy("Take the card out of service.")
        elif errors:
            evidence = f"It has had {count(errors, 'uncorrected error')} since its reset."
            reset = _nvidia_smi([gpu], "--gpu-reset")
            fix = Run("Have it reset while idle, and replaced if they return.", reset)
        else:
            continue
        yield Problem(
            title=f"GPU {gpu.index} has memory errors",
            evidence=[evidence],
            culprits=["gpu"],
            fix=fix,
            severity=Severity.ERROR if has_failed else None,
            accounts_for=_failed_steps(snapshot),
        )


def _busy(snapshot: Snapshot) -> Iterator[tuple[Gpu, Load]]:
    for gpu in snapshot.selected_gpus():
        if gpu.load is not None and gpu.load.utilization >= _BUSY_FROM_PERCENT:
            yield gpu, gpu.load


@rule("gpu.throttled", Severity.WARNING, checks=GPU)
def throttled(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A busy card is slowed by heat or by its power supply.

    An idle card is not judged, and neither is one that merely runs at its power limit.
    """
    for gpu, load in _busy(snapshot):
        if load.slowdowns and load.mhz and load.mhz < _SLOW_CLOCK_SHARE * (load.max_mhz or 0):
            yield Problem(
                title=f"GPU {gpu.index} is slowed by {load.slowdowns[0]}",
                evidence=[
                    f"At {load.utilization}% load it runs at {load.mhz} of {load.max_mhz} MHz."
                ],
                culprits=["gpu"],
                fix=Remedy("Have its cooling and its power cables looked at."),
            )


@rule("gpu.slow-link", Severity.WARNING, checks=GPU)
def slow_link(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """A busy card's PCIe link has a quarter of its speed, or less. An idle link slows by design."""
    for gpu, load in _busy(snapshot):
        best, lanes = load.max_link_generation or 0, load.max_link_width or 0
        # A GPU on the CPU's chip has no memory of its own, and reports a placeholder.
        if best <= 1 or isinstance(gpu.memory_mib, Unknown) or not load.link_width:
            continue
        halvings = max(0, min(best - (load.link_generation or best), 8))
        width = load.link_width / 2**halvings  # In lanes of its best generation.
        if width <= _SLOW_LINK_SHARE * lanes:
            yield Problem(
                title=f"GPU {gpu.index} has a slow PCIe link",
                evidence=[
                    f"Under load it is generation {best - halvings} x{load.link_width}, "
                    f"of {best} x{lanes}. Copies take longer."
                ],
                culprits=["gpu"],
                fix=Remedy("Have the card reseated, or moved to a slot with all its lanes."),
            )


@rule("gpu.unused", Severity.WARNING, checks=GPU)
def unused(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """NVIDIA's driver lists a card, but TensorFlow lists no GPU, and no other rule knows why."""
    if gpus := chain.ignored_cards(snapshot):
        environment = snapshot.environment
        log = [line for line in environment.live.output.splitlines() if _COMPLAINT.search(line)]
        code = (
            "import os; os.environ.update(TF_CPP_MIN_LOG_LEVEL='0', TF_CPP_VMODULE='dso_loader=2')"
            "; import tensorflow as tf; tf.config.list_physical_devices()"
        )
        yield Problem(
            title="TensorFlow sees no GPU and runs on the CPU",
            evidence=[
                f"NVIDIA's driver lists {cards(gpus)}.",
                *(f"TensorFlow logged: {quote(line.split('] ', 1)[-1])}" for line in log[:2]),
            ],
            culprits=["gpu"],
            fix=Run(
                "tfdoctor does not know the cause. This names each library that it tries.",
                [environment.python.executable, "-c", code],
            ),
            subject=chain.UNUSED,
        )
