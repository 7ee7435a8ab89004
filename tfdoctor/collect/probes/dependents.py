"""Finds the installed packages that build on TensorFlow or Keras, and imports each apart."""

import re
import time
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from tfdoctor.base.privacy import scrub
from tfdoctor.collect.program.attribution import attributed
from tfdoctor.collect.program.output import Remarks, failure_in
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.connection import JobFailed
from tfdoctor.collect.target.worker import Worker
from tfdoctor.in_target.worker.dependents import BACKEND_MARKER
from tfdoctor.model.inventory import Inventory
from tfdoctor.model.packages import normalised
from tfdoctor.model.program import Dependent, ProgramRun

_BUDGET_SHARE = 0.5  # Of the time limit of one import, for all that nobody has named.
_MARGIN_SHARE = 0.9  # The worker must end the import before the doctor ends the worker.
_NO_PART_OF_A_PACKAGE = re.compile(r"_.*|tests?|docs?|examples?|scripts|benchmarks?|setup|build")


def import_dependents(
    worker: Worker, inventory: Inventory, packages: Iterable[str], named: Sequence[str]
) -> tuple[Dependent, ...]:
    found = []
    for module in dict.fromkeys(named):
        dependent = Dependent(module, inventory.owner_of(module), is_named=True)
        found.append(_tried(dependent, worker, inventory, worker.limits.tensorflow * _MARGIN_SHARE))
    deadline = time.monotonic() + worker.limits.tensorflow * _BUDGET_SHARE
    for package in packages:
        if (main := _main_module(package, inventory)) and main not in named:
            dependent = Dependent(main, package, is_named=False)
            found.append(_tried(dependent, worker, inventory, deadline - time.monotonic()))
    return tuple(found)


def _main_module(package: str, inventory: Inventory) -> str | None:
    """None where it is not clear: any other module may be a script that starts work."""
    entry = inventory.installed[package]
    if entry.is_editable:
        return None
    modules = [name for name in entry.modules if not _NO_PART_OF_A_PACKAGE.fullmatch(name)]
    namesakes = [
        name for name in modules if normalised(name).replace("-", "") == package.replace("-", "")
    ]
    candidates = namesakes or modules
    return candidates[0] if len(candidates) == 1 and candidates[0].isidentifier() else None


def _tried(dependent: Dependent, worker: Worker, inventory: Inventory, seconds: float) -> Dependent:
    module = dependent.module
    if seconds <= 0:
        return replace(
            dependent, why_untried="the time for these imports ran out; --import tries one"
        )
    start = time.monotonic()
    try:
        status, output = worker.call(
            jobs.dependents.try_import,
            tuple[int | None, str],
            f"`import {module}`",
            module,
            seconds,
            dependent.is_named,
        )
    except JobFailed as error:
        return replace(dependent, why_untried=f"it could not be tried: {error.failure.message}")
    if status is None:
        return replace(
            dependent,
            why_untried=f"it had not finished after {seconds:.0f} s; --timeout allows more",
        )
    output, marker, backend = scrub(output).partition(BACKEND_MARKER)
    failure, stack = (None, ()) if marker else failure_in(output, status)
    remarks = Remarks()
    remarks.read(output)
    run = ProgramRun(
        command=("import", module),
        ending="failed" if failure else "passed",
        seconds=round(time.monotonic() - start, 2),
        failure=failure,
        stack=stack,
        printed_errors=remarks.errors_other_than(failure),
        keras_backend=backend.partition("\n")[0].strip() or None,
    )
    return replace(dependent, run=attributed(run, inventory))
