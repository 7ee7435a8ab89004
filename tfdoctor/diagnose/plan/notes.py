"""What is worth knowing of a set that fits."""

from collections.abc import Iterator

from tfdoctor.diagnose.plan import Choice, Matrix, Problem, Remedy, Severity, rule, usual_fix
from tfdoctor.model.gpus import cards

_WSL = "Use WSL2, where the newest TensorFlow reaches the GPU."


@rule("plan.cpu-only", Severity.WARNING)
@usual_fix("Upgrade the driver, or use NVIDIA's TensorFlow container.")
def cpu_only(choice: Choice, matrix: Matrix) -> Iterator[Problem]:
    """The chosen versions work, but cannot use the GPU."""
    if choice.fit and choice.gpus and not choice.reaches_gpu:
        yield Problem(
            f"This set will not use the {cards(choice.gpus)}",
            ["No TensorFlow that fits has CUDA for this system, Python, card and driver."],
            ["gpu"],
            Remedy(_WSL) if choice.host.platform == "windows-x86_64" else None,
        )


@rule("plan.cuda-by-hand", Severity.INFO)
def cuda_by_hand(choice: Choice, matrix: Matrix) -> Iterator[Problem]:
    """The chosen versions can use the GPU once you install the CUDA and cuDNN that it names."""
    if choice.fit is None or not choice.reaches_gpu:
        return
    release = choice.fit[0]
    is_windows = choice.host.platform == "windows-x86_64"
    if is_windows or release.version not in matrix.cuda_extra.tensorflow:
        by_hand = f"Install CUDA {release.cuda} and cuDNN {release.cudnn}."
        yield Problem(
            f"TensorFlow {release.version} is the newest that fits and reaches this GPU",
            ["pip does not set up its CUDA libraries."],
            ["gpu"],
            Remedy(f"{by_hand} Or: {_WSL}" if is_windows else by_hand),
        )


@rule("plan.note", Severity.INFO)
@usual_fix("Nothing to do now.")
def note(choice: Choice, matrix: Matrix) -> Iterator[Problem]:
    """One of the chosen packages has a limit that is worth knowing."""
    for companion in choice.companions:
        if companion.note:
            yield Problem(f"A note on {companion.package}", [companion.note], [companion.package])
    if choice.name != choice.asked_name:
        name = next(
            other.package for other in choice.companions if other.requires_tensorflow_by_name
        )
        why = f"{name} would install `tensorflow` over it, so the plan has that instead."
        yield Problem(f"{choice.asked_name} cannot be used", [why], [choice.asked_name])
