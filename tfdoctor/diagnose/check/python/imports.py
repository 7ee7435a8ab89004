"""What `import tensorflow` did. Where a rule knows the cause, these appear under its finding."""

import re
from collections.abc import Iterator

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule
from tfdoctor.diagnose.check.cpu import missing_instructions
from tfdoctor.diagnose.check.known_messages import explained
from tfdoctor.diagnose.remedies import Remedy, Run
from tfdoctor.model.facts import known
from tfdoctor.model.live import Failure, failure_evidence
from tfdoctor.model.steps import TENSORFLOW_IMPORT, ImportOf

_IMPORT = "the import"
_STILL_MOVING_SECONDS = 5
_NOISY_BYTES = 1_000_000
_LONGEST_ERROR_IN_TITLE = 100


def _failure(snapshot: Snapshot, how: str) -> Failure | None:
    failure = known(snapshot.environment.live.tensorflow).failure
    return failure if failure is not None and failure.how == how else None


def _implicated(failure: Failure) -> list[str]:
    return list(dict.fromkeys([*failure.named, *failure.owners[:1]]))


def _owner(failure: Failure) -> list[str]:
    return [f"It failed in a file of the package {name}." for name in failure.owners[:1]]


def _reproduce(snapshot: Snapshot, code: str) -> Remedy:
    return Run(
        "tfdoctor does not know the cause. This shows the whole error.",
        [snapshot.environment.python.executable, "-X", "faulthandler", "-c", code],
    )


@rule("import.failed", Severity.ERROR, checks=_IMPORT)
def import_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`import tensorflow` raises an exception.

    The evidence is the innermost error and the file that raised it, not the generic message
    that TensorFlow wraps around it.
    """
    if failure := _failure(snapshot, "raised"):
        headline = quote(failure.message)
        fits = len(headline) <= _LONGEST_ERROR_IN_TITLE
        message, *details = failure_evidence(failure)
        problem = Problem(
            title=f"`import tensorflow` fails with {headline if fits else headline.split(':')[0]}",
            evidence=(details if fits and details else [message, *details]) + _owner(failure),
            culprits=_implicated(failure) or ["tensorflow"],
            fix=_reproduce(snapshot, "import tensorflow"),
            subject=TENSORFLOW_IMPORT,
        )
        yield explained(problem, failure, snapshot, matrix)


@rule("import.crashed", Severity.ERROR, checks=_IMPORT)
def import_crashed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`import tensorflow` ends the Python process.

    SIGILL means that the CPU, as this process sees it, lacks an instruction in a library's code.
    SIGKILL comes from outside, most often from a memory limit.
    """
    failure = _failure(snapshot, "crashed")
    if failure is None:
        return
    title = f"dies of {failure.signal}" if failure.signal else "ends the process"
    culprit = (*failure.owners, "tensorflow")[0]
    fix = _reproduce(snapshot, "import tensorflow")
    if failure.signal == "SIGILL":
        title += ": it uses an instruction that this CPU lacks"
        culprit = "cpu"
        fix = missing_instructions.fix
    elif failure.signal == "SIGKILL":
        fix = Remedy("Something outside ended it. Look at the job's or container's memory limit.")
    evidence = failure_evidence(failure)
    problem = Problem(
        f"`import tensorflow` {title}", evidence, [culprit], fix, subject=TENSORFLOW_IMPORT
    )
    is_understood = failure.signal in ("SIGILL", "SIGKILL")
    yield problem if is_understood else explained(problem, failure, snapshot, matrix)


@rule("import.timed-out", Severity.ERROR, checks=_IMPORT)
def import_timed_out(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`import tensorflow` did not finish within the time limit.

    TensorFlow opens thousands of files, so its first import from a network file system can take
    minutes. The evidence says whether modules were still loading when time ran out.
    """
    failure = _failure(snapshot, "timed-out")
    if failure is None:
        return
    waited = known(snapshot.environment.live.tensorflow).seconds
    stalled = failure.stalled_seconds or 0
    advice = f"Run tfdoctor again with --timeout {max(600, waited * 4):.0f}."
    if stalled < min(_STILL_MOVING_SECONDS, waited / 3):
        progress = "Modules were still loading, so it is slow, not hung."
        advice = f"A first import from a network file system can take minutes. {advice}"
    else:
        progress = f"No module had loaded for the last {stalled:.1f} s."
        advice = f"It is stuck there, or is reading one large library. {advice}"
    yield Problem(
        title="`import tensorflow` did not finish in time",
        evidence=[*failure_evidence(failure), progress],
        culprits=["tensorflow"],
        fix=Remedy(advice),
    )


@rule("import.noisy", Severity.INFO, checks=_IMPORT)
def import_noisy(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`import tensorflow` prints a megabyte or more, where a few lines are normal."""
    printed = known(snapshot.environment.live.tensorflow).printed_bytes
    if printed >= _NOISY_BYTES:
        yield Problem(
            title=f"`import tensorflow` prints {printed / 1e6:,.0f} MB",
            evidence=["A few lines are normal. Every job's log will carry this."],
            culprits=["tensorflow"],
            fix=Remedy(
                "If you did not mean it, unset debugging variables such as "
                "TF_CPP_MAX_VLOG_LEVEL, PYTHONVERBOSE and LD_DEBUG."
            ),
        )


@rule("import.no-bytecode", Severity.INFO, checks=_IMPORT)
def no_bytecode(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TensorFlow has no compiled bytecode, and no import will save any, so each takes longer.

    uv compiles none by default, and Python saves none in a read-only image or under
    PYTHONDONTWRITEBYTECODE.
    """
    environment = snapshot.environment
    if (
        environment.tensorflow.lacks_bytecode
        and "tensorflow" not in environment.live.failed_imports
    ):
        # Not always the environment's own: a module's lies on PYTHONPATH.
        folder = re.sub(r"[/\\]tensorflow$", "", known(environment.tensorflow.location) or "")
        command = [environment.python.executable, "-m", "compileall", "-qq", "-j0", folder]
        yield Problem(
            title="Every `import tensorflow` compiles thousands of files anew",
            evidence=["They have no bytecode, and Python may not save any."],
            culprits=["bytecode"],
            fix=Run("Compile them once, where the environment is built.", command),
        )


@rule("import.companion-failed", Severity.ERROR, checks=_IMPORT, traits=Trait.NAMES_NO_CAUSE)
def companion_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`tf.keras`, or an installed package that builds on TensorFlow, fails on first use.

    Several load lazily, so a bare import succeeds even where they are broken.
    """
    packages = {companion.module: companion.package for companion in matrix.companions}
    for attempt in known(snapshot.environment.live.imports)[1:]:
        if failure := attempt.failure:
            name, code = attempt.module, f"from {attempt.module} import *"
            if attempt.module == "keras":
                name, code = "tf.keras", "import tensorflow as tf; tf.keras.layers"
            package = packages.get(attempt.module, attempt.module)
            what = failure.signal or quote(failure.message).split(":")[0]
            problem = Problem(
                title=f"`{name}` fails on first use with {what}",
                evidence=failure_evidence(failure) + _owner(failure),
                culprits=list(dict.fromkeys([*_implicated(failure), package])),
                fix=_reproduce(snapshot, code),
                subject=ImportOf(attempt.module),
            )
            yield explained(problem, failure, snapshot, matrix)
