"""The user's own command, and the installed packages that build on TensorFlow."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tfdoctor.base.wording import listing, quote
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, Trait, rule, usual_fix
from tfdoctor.diagnose.check.program_blame import (
    described,
    misspelt,
    place_of,
    printed_earlier,
    run_evidence,
)
from tfdoctor.diagnose.program_faults import (
    Fault,
    exception_name,
    fault_of,
    misspelling_in,
    python_for_its_names,
)
from tfdoctor.diagnose.remedies import CREATE, Remedy, Run, create_environment, run_doctor
from tfdoctor.model.environment import PYTHON_ON_PATH
from tfdoctor.model.facts import NotKnown, known_or
from tfdoctor.model.live import Failure, failure_evidence
from tfdoctor.model.program import Dependent, ProgramRun, ProgramStep

_COMMAND = "your command"
_SEARCH = "This searches for a cure in scratch environments, and applies only one that works."
_INSTALLS = re.compile(r"\b(?:pip[\d.]*|setup\.py) install\b")
_WANTS = {
    Fault.NEEDS_A_FILE: (
        "a file that is not there",
        "Supply that file, or start the command from the folder that it expects.",
    ),
    Fault.NEEDS_THE_NETWORK: (
        "a download that failed",
        "Run it once where the network can be reached, or copy the file that it downloads.",
    ),
    Fault.NEEDS_UNIX_LINE_ENDS: (
        "Unix line ends in its script",
        "A word ends in a carriage return, from Windows. Run `dos2unix` on the file that has it.",
    ),
    Fault.NEEDS_STDIN: (
        "standard input",
        "tfdoctor gives it none. Feed it from a file, as in `-- sh -c 'CMD < FILE'`.",
    ),
}


def _failed(snapshot: Snapshot, *faults: Fault) -> Iterator[tuple[ProgramRun, Failure, Fault]]:
    run = snapshot.environment.program
    versions = snapshot.environment.versions if run else {}
    if run and run.failure and (fault := fault_of(run, run.failure, versions)) in faults:
        yield run, run.failure, fault


@rule("program.failed", Severity.ERROR, checks=_COMMAND, traits=Trait.NAMES_NO_CAUSE)
def program_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The command after `--` fails, and the environment may be at fault.

    It names the package that asks for something, and the one that lacks it. Where TensorFlow
    fails in the same way by itself, this is shown under that cause.
    """
    for run, failure, fault in _failed(snapshot, Fault.OTHER, Fault.KILLED):
        python = snapshot.environment.python.executable
        others = known_or(snapshot.environment.other_pythons, ())
        if fault is Fault.KILLED:
            advice = "Something outside ended it. Look at the job's or container's limits."
            title = f"Your command was ended by {failure.signal}"
            yield Problem(title, failure_evidence(failure), ["program"], Remedy(advice))
            continue
        # `fix` finds the target from the command, unless --python decides what `python` means.
        is_plain = any(other.is_target and other.route == PYTHON_ON_PATH for other in others)
        naming = [] if is_plain or os.path.dirname(run.command[0]) else ["--python", python]
        fix: Remedy = Run(_SEARCH, ["tfdoctor", "fix", *naming, "--", *run.command])
        own = snapshot.environment.python.minor_version
        if other := python_for_its_names(run, snapshot.environment.versions, own, matrix):
            advice = f"As it is, that code takes Python {other}. This makes an environment for it."
            fix = create_environment(advice, run.command)
        elif _INSTALLS.search(" ".join(run.command)):
            advice = "In a project, this finds a Python and versions with which your command runs."
            fix = Remedy(advice, lines=[f"{CREATE} -- CMD"])
        if snapshot.via:
            fix = Remedy("Run `tfdoctor fix -- CMD` there, to search for a cure.")
        problem = described("Your command", run, failure, snapshot, matrix)
        yield replace(problem, fix=fix, accounts_for=[ProgramStep(run.command)])


@rule("program.own-mistake", Severity.ERROR, checks=_COMMAND)
def own_mistake(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The program fails in the user's own code, and no install will help.

    Its line uses no package, or asks for a name that no release of TensorFlow or Keras has.
    """
    for run, failure, _ in _failed(snapshot, Fault.MISSPELT):
        if verdict := misspelling_in(run, failure, snapshot.environment.versions):
            yield misspelt(run, failure, verdict)
    for run, failure, fault in _failed(snapshot, Fault.OWN_MISTAKE, Fault.IN_OWN_CODE):
        frame = run.users_frame
        if frame is None:
            last_line = failure.output.splitlines()[-1]
            yield Problem(
                "Your command refuses its own arguments",
                [quote(last_line)],
                ["program"],
                Remedy("Correct the command line."),
            )
            continue
        advice = "Correct that line. No install will help."
        if fault is Fault.IN_OWN_CODE:
            advice = "Start from that line. If it once ran as it is, try `tfdoctor fix -- CMD`."
        yield Problem(
            f"The mistake is in your own code: {exception_name(failure)}",
            [quote(failure.message), place_of(frame), "No package takes part in that line."],
            ["program"],
            Remedy(advice),
            location=str(frame),
        )


@rule("program.lacks-input", Severity.ERROR, checks=_COMMAND)
def lacks_input(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The command after `--` fails for want of a file, a download or standard input."""
    for run, failure, fault in _failed(snapshot, *_WANTS):
        wanted, advice = _WANTS[fault]
        yield Problem(
            f"Your command needs {wanted}",
            run_evidence(run, failure),
            ["program"],
            Remedy(advice),
            location=str(run.users_frame) if run.users_frame else None,
        )


@rule("program.hidden-error", Severity.WARNING, checks=_COMMAND)
@usual_fix(
    "Unless that is meant, let the error end the command: raise it again, or start a shell "
    "script with `set -eo pipefail`. Then `tfdoctor fix -- CMD` can search for its cure."
)
def hidden_error(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The command after `--` exits with 0, but a part of it failed.

    The user's own code printed a traceback, or a shell script went on after a Python had failed.
    """
    if run := snapshot.environment.program:
        yield from hidden_in(run)


def hidden_in(run: ProgramRun) -> Iterator[Problem]:
    if run.hidden_errors:
        title = "Your command exits with 0, but may have failed"
        yield Problem(title, run.hidden_errors, ["program"])


@rule("program.unfinished", Severity.INFO, checks=_COMMAND)
@usual_fix("If it fails later than that, allow more time with --timeout SECONDS.")
def unfinished(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The command after `--` was still running at the time limit, and was ended.

    That shows only that it gets so far.
    """
    run = snapshot.environment.program
    if run and run.ending in ("computing", "idle"):
        state = "still computing" if run.ending == "computing" else "sitting idle"
        yield Problem(
            f"Your command was {state} after {run.seconds:.0f} s, and was ended",
            [f"It had used {run.cpu_seconds:.0f} s of CPU time.", *printed_earlier(run)],
            ["program"],
        )
        raise NotKnown(f"it was ended after {run.seconds:.0f} s")


@rule("program.reinterpreted", Severity.INFO, checks=_COMMAND)
@usual_fix("Change that call as the warning says, or your results may differ from the author's.")
def reinterpreted(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The command runs, but a package warns that it ignores or changes an argument.

    On TensorFlow 2.11 to 2.15, `Adam(lr=0.007)` trains at the default rate of 0.001. After a
    repair by `fix`, this is a warning.
    """
    run = snapshot.environment.program
    if run and run.reinterpretations and run.failure is None:
        yield Problem(
            "Your command runs, but not as it is written", run.reinterpretations, ["program"]
        )


@rule("program.other-backend", Severity.INFO, checks=_COMMAND)
@usual_fix("To run it on TensorFlow, set KERAS_BACKEND=tensorflow.")
def other_backend(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """Keras runs on JAX or PyTorch here, so the verdict on TensorFlow is not about that job.

    Some packages, such as BayesFlow 2, choose another back end whenever it is installed.
    """
    if found := snapshot.environment.other_keras_backend:
        user, backend = found
        yield Problem(
            f"Keras runs on {backend} for {user}, not on TensorFlow",
            ["What is said here of TensorFlow and its GPU does not describe that job."],
            ["KERAS_BACKEND"],
        )


@rule("import.package-failed", Severity.WARNING, checks="the import", traits=Trait.ANY_PACKAGE)
def package_failed(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """An installed package that builds on TensorFlow or Keras does not import.

    It is an error if --import names it. One that prints an error and goes on is only `info`.
    """
    by_message: dict[str, list[tuple[Dependent, ProgramRun]]] = {}
    for dependent in snapshot.environment.dependents:
        if run := dependent.run:
            if run.failure:
                by_message.setdefault(run.failure.message, []).append((dependent, run))
            elif run.printed_errors and not _is_tensorflows(run.printed_errors[0], snapshot):
                yield _swallowing(dependent, run)
    program = snapshot.environment.program
    for (dependent, run), *others in by_message.values():
        assert run.failure is not None
        modules = [dependent.module, *(other.module for other, _ in others)]
        problem = described(f"`import {dependent.module}`", run, run.failure, snapshot, matrix)
        also = [f"{listing(modules[1:])} cannot be imported either."] if others else []
        is_the_programs = (
            program and program.failure and program.failure.message == run.failure.message
        )
        yield replace(
            problem,
            evidence=[f"`import {dependent.module}` fails.", *problem.evidence, *also],
            fix=_search_for(modules, snapshot),
            severity=Severity.ERROR if dependent.is_named else None,
            subject=ProgramStep(program.command)
            if program and is_the_programs
            else problem.subject,
        )


def _is_tensorflows(printed_error: str, snapshot: Snapshot) -> bool:
    return printed_error.removesuffix("...") in snapshot.environment.live.output


def _swallowing(dependent: Dependent, run: ProgramRun) -> Problem:
    return Problem(
        f"`import {dependent.module}` prints an error, and goes on",
        run.printed_errors[:1],
        [dependent.package or dependent.module],
        Remedy("Parts of it may be missing. `tfdoctor check -- CMD` shows if your program minds."),
        Severity.INFO,
    )


def _search_for(modules: Sequence[str], snapshot: Snapshot) -> Remedy:
    return run_doctor(_SEARCH, snapshot, "fix", *(f"--import={module}" for module in modules))
