"""The functions for notebooks."""

import os
import sys
from collections.abc import Iterable

from msgspec.structs import asdict

from tfdoctor.base.errors import DoctorError
from tfdoctor.commands.bench import run_bench
from tfdoctor.commands.check import run_check
from tfdoctor.commands.explain import explain_exception
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.workloads import chosen_workloads
from tfdoctor.model.users_model import MODEL, ModelSpec, file_and_function
from tfdoctor.notebook.magic import load_ipython_extension
from tfdoctor.notebook.reports import BenchReport, CheckReport, ExplainReport, File, WatchReport

__all__ = [
    "BenchReport",
    "CheckReport",
    "DoctorError",
    "ExplainReport",
    "WatchReport",
    "bench",
    "check",
    "explain",
    "load_ipython_extension",
]


def check(
    *, quick: bool = False, python: File | None = None, timeout: float | None = None
) -> CheckReport:
    """Diagnose this Python's TensorFlow, or `python`'s. It is imported in another process."""
    report = run_check(_target(python, timeout), shipped_matrix(), GateOptions(), quick=quick)
    return CheckReport(**asdict(report))


def bench(
    *,
    quick: bool = False,
    only: Iterable[str] | str | None = None,
    python: File | None = None,
    timeout: float | None = None,
    model: File | None = None,
) -> BenchReport:
    """Time `model` or this machine, and advise. If interrupted, it returns what it has."""
    names = None
    if only is not None:
        names = chosen_workloads(only if isinstance(only, str) else " ".join(only))
    if names and MODEL in names and model is None:
        raise DoctorError('only="model" needs model=, with the file of your model.')
    spec = None if model is None else ModelSpec(*file_and_function(os.path.expanduser(model)))
    result = run_bench(_target(python, timeout), quick=quick, only=names, model=spec)
    return BenchReport(**asdict(result))


def explain() -> ExplainReport:
    """The cause of the last exception that nothing caught, with a fix for this Python."""
    error = getattr(sys, "last_value", None)
    if error is None:
        raise DoctorError("There is no exception to explain: none has been raised yet.")
    return ExplainReport(**asdict(explain_exception(error, shipped_matrix(), _target(None, None))))


def _target(python: File | None, timeout: float | None) -> TargetOptions:
    return TargetOptions(sys.executable if python is None else os.fspath(python), None, timeout)
