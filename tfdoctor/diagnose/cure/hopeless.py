"""Why a search does not start, or ends without a cure."""

import sys
from collections.abc import Mapping, Sequence

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.cure.patient import Patient
from tfdoctor.diagnose.cure.settling import first_tensorflow_date
from tfdoctor.diagnose.program_faults import Fault, fault_of, missing_module
from tfdoctor.model.program import ProgramRun
from tfdoctor.model.resolving import NoIndex

NO_OTHER_PYTHON = "An older Python may do, and this machine has no other"
_REASONS = {
    Fault.OWN_MISTAKE: "the mistake is in your own code or command line",
    Fault.MISSPELT: "your code asks for a name that no release has",
    Fault.NEEDS_A_FILE: "the command fails for want of its data",
    Fault.NEEDS_THE_NETWORK: "the command fails for want of a download",
    Fault.NEEDS_STDIN: "the command needs standard input, and a trial has none",
    Fault.NEEDS_UNIX_LINE_ENDS: "its script has Windows line ends",
    Fault.KILLED: "something outside ends the command, such as a memory limit",
}
# Python 3.12 and 3.13 dropped these, so the doctor's own list may lack them.
_ONCE_STANDARD = ("imp", "asyncore", "asynchat", "cgi", "imghdr", "audioop", "pipes", "lib2to3")


def is_standard(module: str) -> bool:
    return module.partition(".")[0] in (*sys.stdlib_module_names, *_ONCE_STANDARD)


def why_no_install_helps(run: ProgramRun, versions: Mapping[str, str]) -> str | None:
    if run.ending == "idle":
        return f"the command sits idle: it had done no work for a while after {run.seconds:.0f} s"
    if (failure := run.failure) is None:
        return None
    if reason := _REASONS.get(fault_of(run, failure, versions)):
        last_words = (
            failure.message
            if failure.how == "raised"
            else "".join(failure.output.splitlines()[-1:])
        )
        return f"{reason} ({quote(last_words or failure.message)})"
    module = missing_module(run, failure)
    if module is None or not run.stack or not run.stack[-1].is_users:
        return None
    if is_standard(module) or any(missing.requirement for missing in run.missing):
        return None
    return (
        f"your code imports {module}, and nothing says which package supplies it. tfdoctor "
        "installs no guessed name: install it yourself, and run this again"
    )


def why_none_passed(patient: Patient, trials: int, other_pythons: Sequence[str]) -> str:
    """With what could not be tried."""
    reasons = ["no trial passed" if trials else "the failure points at no package or variable"]
    if isinstance(patient.resolver, NoIndex):
        reasons.append(f"No install could be tried, since {patient.resolver.why}")
    elif first_tensorflow_date(patient.python, patient) is None:
        reasons.append("The index gives no release dates, so no date's versions could be tried")
    elif trials and not other_pythons:
        reasons.append(
            f"{NO_OTHER_PYTHON}. Install one, as with `uv python install 3.10`, and run this again"
        )
    return ". ".join(reasons)
