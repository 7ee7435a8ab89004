"""What kind of fault ended a run of the user's program, and who took part in it."""

import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from packaging.version import Version

from tfdoctor.diagnose.names.asking import Way, ask_in
from tfdoctor.diagnose.names.installed import Installed, parsed_versions
from tfdoctor.diagnose.names.pins import pin_for
from tfdoctor.diagnose.names.verdict import Verdict, Why, judge_ask
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.live import Failure
from tfdoctor.model.program import Frame, ProgramRun

_NO_FILE = re.compile(
    r"FileNotFoundError|No such file or directory|File not found|No file or directory found"
    r"|file does not exist|Could not find directory|No files matched pattern|can't open file"
    r"|^OSError: \S+ not found",
    re.IGNORECASE,
)
_NO_NETWORK = re.compile(
    r"URLError|URL fetch failure|ConnectionError|gaierror|HTTP Error \d|HTTPError"
)
_OF_AN_INSTALLATION = re.compile(r"(?:site|dist)-packages|shared object file|\.(?:so|dll|dylib)\b")
_NO_INPUT = re.compile(r"^EOFError(?:: EOF when reading a line|$)", re.MULTILINE)
_CARRIAGE_RETURN = re.compile(
    r"\\r'(?:: command not found|: (?:\[Errno 2\] )?No such file)|No such file or directory: .*\\r'"
)
_USAGE = re.compile(
    r"^\S+: error: (?:the following arguments|unrecognized|argument )", re.MULTILINE
)
_IMPORT_ERRORS = ("ImportError", "ModuleNotFoundError")
# No other release of a package would make these go away.
_SURELY_OWN = ("NameError", "UnboundLocalError", "SyntaxError", "IndentationError", "TabError")


class Fault(Enum):
    OWN_MISTAKE = auto()
    MISSPELT = auto()  # No release has a name that the user's code asks for.
    IN_OWN_CODE = auto()  # No package takes part in that line, but one may have made its values.
    NEEDS_A_FILE = auto()
    NEEDS_THE_NETWORK = auto()
    NEEDS_STDIN = auto()
    NEEDS_UNIX_LINE_ENDS = auto()
    KILLED = auto()
    OTHER = auto()  # The environment may be at fault.


class Lack(NamedTuple):
    """Code asked an installed package for a module or a name that it does not have."""

    asker: Frame | None
    package: str


def exception_name(failure: Failure) -> str:
    return re.split(r"[:\s]", failure.message)[0].rpartition(".")[2]


def fault_of(run: ProgramRun, failure: Failure, versions: Mapping[str, str]) -> Fault:
    """`versions` are those of the environment in which it ran."""
    if failure.signal in ("SIGKILL", "SIGTERM"):
        return Fault.KILLED
    if failure.signal is not None:
        return Fault.OTHER
    story = (
        failure.story if failure.how == "raised" else "\n".join(failure.output.splitlines()[-3:])
    )
    if _CARRIAGE_RETURN.search(story):
        return Fault.NEEDS_UNIX_LINE_ENDS
    if _NO_INPUT.search(story):
        return Fault.NEEDS_STDIN
    if _NO_NETWORK.search(story):
        return Fault.NEEDS_THE_NETWORK
    is_an_import = exception_name(failure) in _IMPORT_ERRORS
    if _NO_FILE.search(story) and not _OF_AN_INSTALLATION.search(story) and not is_an_import:
        return Fault.NEEDS_A_FILE
    if failure.how != "raised":
        return Fault.OWN_MISTAKE if _USAGE.search(story) else Fault.OTHER
    if misspelling_in(run, failure, versions):
        return Fault.MISSPELT
    return Fault.OTHER if is_an_import else _by_place(run, failure)


def _by_place(run: ProgramRun, failure: Failure) -> Fault:
    innermost = run.stack[-1] if run.stack else None
    has_a_package_in_it = run.uses or failure.named or run.missing or failure.earlier
    if innermost is None or not innermost.is_users or has_a_package_in_it:
        return Fault.OTHER
    is_sure = exception_name(failure) in (*_SURELY_OWN, "ZeroDivisionError")
    return Fault.OWN_MISTAKE if is_sure else Fault.IN_OWN_CODE


def lack_in(run: ProgramRun, failure: Failure) -> Lack | None:
    if exception_name(failure) not in (*_IMPORT_ERRORS, "AttributeError") or not failure.named:
        return None
    if not re.search(
        r"No module named|cannot import name|module '\S+' has no attribute", failure.message
    ):
        return None
    package = failure.named[0]
    # Its own frames only pass the question on, as in a lazy loader. So do TensorFlow's for Keras.
    askers = (
        frame
        for frame in reversed(run.stack)
        if (frame.is_users or frame.package not in (None, package))
        and "lazy_loader" not in frame.file
    )
    return Lack(next(askers, None), package)


def missing_module(run: ProgramRun, failure: Failure) -> str | None:
    """The one whose absence ended it."""
    names = (missing.name for missing in run.missing)
    return next((name for name in names if f"No module named '{name}'" in failure.story), None)


def verdict_on(run: ProgramRun, failure: Failure, versions: Mapping[str, str]) -> Verdict | None:
    """What the index of names says of the name that it missed."""
    lack = lack_in(run, failure)
    asker = lack.asker if lack and lack.asker else next(iter(run.stack[-1:]), None)
    if (ask := ask_in(failure.message, asker.source if asker else "")) is None:
        return None
    modules = [] if ask.way is Way.IMPORT else [ask.module]
    return judge_ask(ask, Installed(parsed_versions(versions), modules=modules))


def misspelling_in(
    run: ProgramRun, failure: Failure, versions: Mapping[str, str]
) -> Verdict | None:
    lack = lack_in(run, failure)
    if lack is None or lack.asker is None or not lack.asker.is_users:
        return None
    verdict = verdict_on(run, failure, versions)
    return verdict if verdict and verdict.why is Why.MISSPELT else None


def python_for_its_names(
    run: ProgramRun, versions: Mapping[str, str], python: str, matrix: Matrix
) -> Version | None:
    """Another one, if no release for this Python has the name that the run missed."""
    verdict = verdict_on(run, run.failure, versions) if run.failure else None
    if verdict is None or verdict.why is not Why.REMOVED:
        return None
    return pin_for(verdict, Version(python), matrix).new_python
