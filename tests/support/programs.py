"""Snapshots in which the user's own command was run."""

from tests.support.snapshots import HEALTHY, edit
from tfdoctor.model.live import Failure
from tfdoctor.model.program import Dependent, Frame, ProgramRun

OWN_LINE = Frame("/project/train.py", 12, None, True, "model.fit(x)")
PASSED = ProgramRun(("python", "train.py"), "passed", 9.0)


def in_package(name):
    return Frame(f"/site/{name}/__init__.py", 3, name)


def failed(message, *packages, named=(), **more):
    stack = (OWN_LINE, *map(in_package, packages))
    failure = Failure("raised", message, named=named, exit_status=1)
    return edit(PASSED, ending="failed", failure=failure, stack=stack, **more)


def with_program(run, snapshot=HEALTHY):
    return edit(snapshot, environment__program=run)


def with_dependent(run, is_named=False):
    return edit(HEALTHY, environment__dependents=(Dependent("lab", "lab", is_named, run),))
