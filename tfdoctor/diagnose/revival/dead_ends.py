"""Failures that no other date or Python would cure."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.cure.hopeless import is_standard, why_no_install_helps
from tfdoctor.diagnose.cure.progress import gist
from tfdoctor.diagnose.program_faults import Fault, fault_of, missing_module
from tfdoctor.knowledge.programs import SystemProgram, missing_in
from tfdoctor.model.cures import Result
from tfdoctor.model.program import ProgramRun

PYTHON_2 = "TensorFlow ended its wheels for Python 2 at 2.1, and tfdoctor tries only Python 3"
_OF_PYTHON_2 = re.compile(
    r"Missing parentheses in call|name '(?:xrange|unicode|raw_input|basestring|unichr|long)' is not"
    r"|No module named '(?:cPickle|urllib2|cStringIO|StringIO|ConfigParser|Queue|__builtin__)'"
    r"|object has no attribute '(?:iteritems|itervalues|iterkeys|has_key)'"
)
_WHATEVER_IS_INSTALLED = (
    Fault.NEEDS_A_FILE,
    Fault.NEEDS_THE_NETWORK,
    Fault.NEEDS_STDIN,
    Fault.NEEDS_UNIX_LINE_ENDS,
    Fault.KILLED,
)


def program_missed_by(run: ProgramRun) -> SystemProgram | None:
    if run.failure is None:
        return None
    return missing_in(run.failure.story if run.failure.how == "raised" else run.failure.output)


def dead_end(result: Result, has_a_lead: bool) -> str | None:
    """`has_a_lead`: the failure points at a change that has not been tried."""
    run, versions = result.run, result.inventory.versions
    if (failure := run.failure) is None:
        return why_no_install_helps(run, versions)
    if program := program_missed_by(run):
        return None if has_a_lead else f"the command needs {program.name}, which pip cannot install"
    is_the_projects = not run.stack or run.stack[-1].is_users
    # Series had `iteritems` until pandas 2.
    if _OF_PYTHON_2.search(failure.message) and is_the_projects and "Series" not in failure.message:
        return f"the code is for Python 2 ({quote(failure.message)}). {PYTHON_2}"
    fault = fault_of(run, failure, versions)
    # With `import *`, even a NameError may come from a release.
    is_its_usage = fault is Fault.OWN_MISTAKE and failure.how != "raised"
    if fault in _WHATEVER_IS_INSTALLED or is_its_usage:
        return why_no_install_helps(run, versions)
    return None


def unknown_import(result: Result) -> str | None:
    run = result.run
    module = missing_module(run, run.failure) if run.failure else None
    if module is None or not run.stack or not run.stack[-1].is_users:
        return None
    if is_standard(module) or run.missing[0].requirement:
        return None
    return (
        f"the code imports {module}, and nothing that could be installed supplies it. tfdoctor "
        "guesses no name: give its package with --with PACKAGE"
    )


def failure_of_every_trial(results: Sequence[Result]) -> str | None:
    runs = [result.run for result in results]
    if len(runs) < 2 or len(set(map(gist, runs))) > 1:
        return None
    first = runs[0]
    if first.failure is None or not first.stack:
        return None
    fault = fault_of(first, first.failure, results[0].inventory.versions)
    if fault not in (Fault.OWN_MISTAKE, Fault.IN_OWN_CODE):
        return None
    frame = first.stack[-1]
    return (
        f"every trial fails in the same way at line {frame.line} of {PurePath(frame.file).name}, "
        "so the mistake is most likely in the code or in its command line"
    )
