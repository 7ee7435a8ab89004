"""Whether the Python that runs is the one that has TensorFlow."""

import re
from collections.abc import Iterator

from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, Remedy, Run, with_folder
from tfdoctor.model.environment import PYTHON_ON_PATH, Environment, OtherPython
from tfdoctor.model.facts import known, known_or

_ACTIVATION_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")


@rule(
    "python.wrong-interpreter",
    Severity.ERROR,
    checks="other interpreters",
    explains=["packages.tensorflow-missing"],
)
def wrong_interpreter(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow is installed, but not in the Python that `python` starts.

    `pip` belongs to another environment, the environment was not activated, or its Python was
    upgraded under it. It is a warning when the activated environment is sound, but is not first
    on PATH. It is also a warning when tfdoctor chose this environment, but `python` starts another
    that has a TensorFlow of its own, as after `module load`.
    """
    environment = snapshot.environment
    others = known(environment.other_pythons)
    typed = next((other for other in others if other.route == PYTHON_ON_PATH), None)
    is_active = any(other.is_target and other.route in _ACTIVATION_VARIABLES for other in others)
    if typed and snapshot.is_default_target and _has_its_own(typed, environment):
        yield Problem(
            title="`python` on PATH is another Python, with its own TensorFlow",
            evidence=[
                f"It starts {typed.prefix}, but tfdoctor checked {environment.python.prefix}."
            ],
            culprits=["PATH"],
            fix=Run(
                "Check the one that your jobs run. Naming a Python ends this warning.",
                ["tfdoctor", "check", "--python", typed.prefix],
            ),
            severity=Severity.WARNING,
        )
        return
    if known(environment.tensorflow.location) is not None:
        if is_active and typed and not typed.is_target and typed.tensorflow is None:
            yield Problem(
                title="This environment is activated, but `python` starts another",
                evidence=[f"`python` on PATH belongs to {typed.prefix}, which has no TensorFlow."],
                culprits=["PATH"],
                fix=_put_first_on_path(environment.python.prefix, environment),
                severity=Severity.WARNING,
            )
        return
    for other in (other for other in others if other.tensorflow):
        built_for = re.search(r"/python(3\.\d+)/", other.tensorflow or "")
        is_ours = built_for is None or environment.python.version.startswith(f"{built_for[1]}.")
        if other.is_target and not is_ours:
            yield Problem(
                title="TensorFlow was installed here for another version of Python",
                evidence=[f"It is in {other.tensorflow}; this is {environment.python.version}."],
                culprits=["python"],
                fix=Install("Install it for this Python.", Change(["tensorflow"])),
            )
            return
        if typed and typed.is_target and not other.is_target:
            yield Problem(
                title="TensorFlow is installed, but not in the Python that `python` starts",
                evidence=[f"{other.route} leads to {other.prefix}, which has it."],
                culprits=["python"],
                fix=_put_first_on_path(other.prefix, environment),
            )
            return


def _has_its_own(other: OtherPython, environment: Environment) -> bool:
    """A module often leads its Python to TensorFlow through PYTHONPATH."""
    outside = known_or(environment.outside_folders, ())
    on_pythonpath = any("tensorflow" in path.hides for path in outside if not path.is_user_site)
    is_ours = other.tensorflow == environment.tensorflow.location
    return not other.is_target and (on_pythonpath or (bool(other.tensorflow) and not is_ours))


def _put_first_on_path(prefix: str, environment: Environment) -> Remedy:
    summary = f"Put {prefix} first on PATH, as activating it does."
    folders = [prefix, rf"{prefix}\Scripts"] if environment.os.is_windows else [f"{prefix}/bin"]
    return with_folder(summary, "PATH", folders, environment)


@rule("python.notebook-kernel", Severity.INFO, checks="Jupyter's kernels")
def notebook_kernel(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Jupyter has Python kernels, but none of them has TensorFlow, and none is this environment.

    It is a warning when a kernel that is named after this environment, or kept in it, starts
    another Python.
    """
    environment = snapshot.environment
    kernels = known(environment.kernels)
    prefix = environment.python.prefix
    if not kernels or known(environment.tensorflow.location) is None:
        return
    name = re.sub(r"[^\w.-]", "", re.split(r"[/\\]", prefix)[-1]).strip(".").lower() or "tensorflow"
    astray = [kernel for kernel in kernels if not kernel.is_target and kernel.tensorflow is None]
    ours = [
        kernel
        for kernel in astray
        if kernel.route.startswith(prefix) or re.split(r"[/\\]", kernel.route)[-1] == name
    ]
    if ours or len(astray) == len(kernels):
        kernel, python = (ours or astray)[0], environment.python.executable
        needs = "" if environment.package("ipykernel") else "Install ipykernel here. "
        yield Problem(
            title="A notebook would run in a Python that has no TensorFlow",
            evidence=[f"The kernel in {kernel.route} starts the Python of {kernel.prefix}."],
            culprits=["kernel"],
            fix=Run(
                f"{needs}Register this environment, and choose the kernel `{name}`.",
                [python, "-m", "ipykernel", "install", "--user", "--name", name],
            ),
            severity=Severity.WARNING if ours else None,
        )
