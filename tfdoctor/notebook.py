"""`tfdoctor.check()` and `tfdoctor.bench()`, whose results display as the commands' screens do."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import asdict

from tfdoctor.base.errors import DoctorError
from tfdoctor.commands.bench import run_bench
from tfdoctor.commands.check import run_check
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.target import TargetOptions
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.knowledge.workloads import chosen_workloads
from tfdoctor.model.document import Document
from tfdoctor.model.findings import Report, Severity, reaches
from tfdoctor.model.measurements import BenchResult
from tfdoctor.report.bench import bench_screen
from tfdoctor.report.check import check_screen
from tfdoctor.report.destination import Destination
from tfdoctor.report.screen import Screen

__all__ = ["BenchReport", "CheckReport", "DoctorError", "bench", "check"]

File = str | os.PathLike[str]


class CheckReport(Report, frozen=True):
    """Its attributes are the fields of `tfdoctor check --format json`."""

    @property
    def ok(self) -> bool:
        """No finding is an error."""
        return not reaches(self.findings, Severity.ERROR)

    def save(self, file: File) -> None:
        """As JSON, for `tfdoctor compare` and `check --snapshot`."""
        _save(self, check_screen(self), file)

    def __repr__(self) -> str:
        return check_screen(self).plain_text()

    def _repr_html_(self) -> str:
        return check_screen(self).html()


class BenchReport(BenchResult, frozen=True):
    """Its attributes are the fields of `tfdoctor bench --format json`."""

    def save(self, file: File) -> None:
        """As JSON, for `tfdoctor compare`."""
        _save(self, bench_screen(self), file)

    def __repr__(self) -> str:
        return bench_screen(self).plain_text()

    def _repr_html_(self) -> str:
        return bench_screen(self).html()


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
) -> BenchReport:
    """Measure this machine, and advise. Interrupting it returns what was measured so far."""
    names = None
    if only is not None:
        names = chosen_workloads(only if isinstance(only, str) else " ".join(only))
    result = run_bench(_target(python, timeout), quick=quick, only=names)
    return BenchReport(**asdict(result))


def _target(python: File | None, timeout: float | None) -> TargetOptions:
    return TargetOptions(sys.executable if python is None else os.fspath(python), None, timeout)


def _save(document: Document, screen: Screen, file: File) -> None:
    Destination("json", Path(file)).deliver(document, screen)
