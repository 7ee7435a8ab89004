"""`check --module`: the same gate for each of a site's modules."""

import dataclasses
import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from tfdoctor.base.errors import BadInput, CannotExamine
from tfdoctor.collect.site_modules import matching_modules, prefix_for, why_not_loaded
from tfdoctor.collect.target.worker import NoAnswer
from tfdoctor.commands.check import run_check
from tfdoctor.commands.gate import GateOptions
from tfdoctor.commands.program import Program
from tfdoctor.commands.target import TargetOptions
from tfdoctor.diagnose.site_modules import checked, merge_modules, unusable
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.facts import known_or
from tfdoctor.model.site_modules import ModuleResult, ModulesReport
from tfdoctor.report.stderr import tell


def check_modules(
    patterns: Sequence[str],
    target: TargetOptions,
    matrix: Matrix,
    gating: GateOptions,
    quick: bool,
    hardware: Sequence[Path],
    program: Program,
) -> ModulesReport:
    if target.via or target.saved or program.command:
        raise BadInput(
            "--module loads each module here, and takes no --via, --snapshot or command. Run "
            "tfdoctor itself where the modules are, as with `srun tfdoctor check --module ...`."
        )
    seconds = target.limits.probe
    names = matching_modules(patterns, seconds)
    without = _tensorflow_as_it_is(target, matrix)
    loaded = os.environ.get("LOADEDMODULES", "").split(":")

    def check(name: str) -> ModuleResult:
        if why := why_not_loaded(name, seconds):
            return unusable(name, "It does not load", why)
        inside = dataclasses.replace(target, via=shlex.join(prefix_for(name)), module=name)
        try:
            report = run_check(
                inside, matrix, gating, quick=quick, hardware=hardware, program=program
            )
        except NoAnswer as error:
            reason = f"{error.failure.message}. {error.failure.output}"
            return unusable(name, "No Python starts once it is loaded", reason)
        except CannotExamine as error:
            return unusable(name, "It cannot be examined", str(error))
        return checked(name, report, None if name in loaded else without)

    results = []
    for number, name in enumerate(names, start=1):
        tell(f"Checking {name} ({number} of {len(names)})")
        results.append(check(name))
    return merge_modules(results)


def _tensorflow_as_it_is(target: TargetOptions, matrix: Matrix) -> str | None:
    plain = dataclasses.replace(target, python=target.python or "python3")
    try:
        return known_or(plain.snapshot(matrix, quick=True).environment.tensorflow.location, None)
    except (BadInput, CannotExamine):  # There may be no Python without a module.
        return None
