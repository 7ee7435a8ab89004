"""The findings of `fix --create`: what a new environment costs, or why there is none."""

import os
from collections.abc import Iterator, Sequence

from tfdoctor.base.shell import Shell
from tfdoctor.base.wording import quote
from tfdoctor.diagnose.engine import new_finding
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.diagnose.revival import RULES
from tfdoctor.diagnose.rules import Problem
from tfdoctor.knowledge.programs import SystemProgram
from tfdoctor.model.cures import Cure
from tfdoctor.model.facts import known_or
from tfdoctor.model.findings import Finding, Severity
from tfdoctor.model.gpus import cards
from tfdoctor.model.snapshot import Snapshot

_NO_GPU_HERE = "No NVIDIA GPU is seen here, so it is not known whether it can drive one."
_NOT_CREATED = RULES.declare(
    "fix.not-created",
    Severity.ERROR,
    "`fix --create` found no environment in which the command runs, and has left none.",
    Remedy("Remove the cause that is named after `Why`, and run this again."),
)
_NEEDS_A_PROGRAM = RULES.declare(
    "fix.needs-program",
    Severity.ERROR,
    "The command needs a program or a library of the system, such as Graphviz.",
)
_NOT_AS_DECLARED = RULES.declare(
    "fix.not-as-declared",
    Severity.INFO,
    "The new environment differs from what the project's files ask for.\n\nThose lines clash with "
    "the code or with each other, are later than the code, or have no wheel for that Python.",
    Remedy("To insist on one of them, give it with --with."),
)
_OLD_ENVIRONMENT = RULES.declare(
    "fix.old-environment",
    Severity.INFO,
    "What it costs that the new environment is of the project's own time.\n\nIt is a warning if "
    "the machine has a GPU that the environment does not drive.",
    Remedy("Keep it for this project alone."),
)
_ON_THE_GPU = RULES.declare(
    "fix.gpu-alternative",
    Severity.INFO,
    "A later TensorFlow runs the command too, and drives the GPU. Its results may differ.",
)


def not_created(farthest: Cure | None, error: str | None) -> Finding:
    evidence = ["No trial was run."]
    if farthest and error:
        evidence = [f"It got farthest with {farthest.outline}.", f"Then: {quote(error)}"]
    problem = Problem("No environment was made", evidence, ["program"])
    return new_finding(_NOT_CREATED, problem)


def needs_a_program(program: SystemProgram, evidence: Sequence[str], machine: Snapshot) -> Finding:
    system = machine.environment.os
    with_conda = f"conda install --channel conda-forge {program.conda}" if program.conda else None
    if system.family == "Linux":
        command, where = f"sudo apt-get install {program.debian}", "Debian or Ubuntu"
    elif system.family == "Darwin" and program.homebrew:
        command, where = f"brew install {program.homebrew}", "Homebrew"
    else:
        command, where, with_conda = with_conda or "", "conda", None
    advice = f"Install it, as here for {where}," if command else "Install it,"
    advice += " and run this again. What has been downloaded is not fetched twice."
    if with_conda:
        advice += f" Without root, load a module that has it, or use `{with_conda}`."
    fix = Remedy(advice, lines=list(filter(None, [command])))
    title = f"The command needs {program.name}, which is not on this machine's path"
    return new_finding(_NEEDS_A_PROGRAM, Problem(title, evidence, [program.name], fix))


def not_as_declared(departures: Sequence[str]) -> Iterator[Finding]:
    if departures:
        title = "It differs from what the project's files name"
        yield new_finding(_NOT_AS_DECLARED, Problem(title, departures, ["requirements"]))


def costs(
    cure: Cure, machine: Snapshot, is_old: bool, drives_gpu: bool, about_the_gpu: Sequence[str] = ()
) -> Iterator[Finding]:
    gpus, version = known_or(machine.machine.gpus, ()), cure.install["tensorflow"]
    of_its_age = ["It lacks the fixes of later releases, those for security too."] if is_old else []
    if gpus and not drives_gpu:
        title = f"TensorFlow {version} does not drive the {cards(gpus)} here, and runs on the CPU"
        fix = Remedy("Run it on the CPU, or follow this report's advice about the GPU.")
        problem = Problem(title, [*about_the_gpu, *of_its_age], ["gpu"], fix, Severity.WARNING)
        yield new_finding(_OLD_ENVIRONMENT, problem)
    elif is_old:
        gpu = f"An op ran on the {cards(gpus)}." if gpus else _NO_GPU_HERE
        title = f"TensorFlow {version} is an old release"
        yield new_finding(_OLD_ENVIRONMENT, Problem(title, [gpu, *of_its_age], ["tensorflow"]))


def gpu_alternative(cure: Cure, how_far: str, commands: Sequence[str]) -> Finding:
    evidence = [
        f"{cure.outline} was verified by {how_far}, and by ops on the GPU.",
        "The authors did not have that release, so its results may differ.",
    ]
    fix = Remedy("To compute on the GPU, make a second environment.", lines=commands)
    title = f"TensorFlow {cure.install['tensorflow']} runs it too, and drives the GPU"
    return new_finding(_ON_THE_GPU, Problem(title, evidence, ["tensorflow"], fix))


def activation(folder: str, shell: Shell) -> str:
    if shell.is_for_windows:
        script = "activate.bat" if shell is Shell.CMD else "activate.ps1"
        return shell.command([os.path.join(".", folder, "Scripts", script)])
    ending = {Shell.CSH: ".csh", Shell.FISH: ".fish"}.get(shell, "")
    return shell.command(
        ["." if shell is Shell.POSIX else "source", f"{folder}/bin/activate{ending}"]
    )
