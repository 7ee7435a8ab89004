"""What every laboratory does around a trial: it keeps to the budget, and records the result."""

import errno
import os
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.base.errors import CannotStart
from tfdoctor.base.wording import quote
from tfdoctor.collect.index.uv import FULL_DISK
from tfdoctor.collect.trials.runner import Runner, Substitute
from tfdoctor.model.cures import CannotTry, Cure, Result, SearchOver
from tfdoctor.model.plans import Trial
from tfdoctor.model.program import ProgramRun

NOT_REDIRECTED = "its Python did not report the scratch environment"


@dataclass
class TrialRecord:
    deadline: float  # No trial starts after this reading of time.monotonic().
    announce: Callable[[int, str, Cure], None]
    conclude: Callable[[Trial], None]
    trials: list[Trial] = field(default_factory=list)

    def of(self, carry_out: Callable[[Cure], Result], cure: Cure, what: str, place: Path) -> Result:
        """`place` is where its files are written."""
        if (start := time.monotonic()) > self.deadline:
            raise SearchOver("the time budget ran out; --budget MINUTES allows more")
        self.announce(len(self.trials) + 1, what, cure)
        run, detail = None, ""
        try:
            result = carry_out(cure)
            run, detail = result.run, _in_brief(result.run)
            return result
        except CannotTry as refusal:
            detail = str(refusal)
            raise
        except OSError as error:
            detail = (
                "the disk is full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else str(error)
            )
            raise SearchOver(f"no trial can be set up in {place}: {detail}") from None
        finally:
            if detail:
                seconds = round(time.monotonic() - start, 1)
                ending = run.ending if run else "not-run"
                self.trials.append(Trial(what, tuple(cure.pins), ending, detail, seconds))
                self.conclude(self.trials[-1])


def run_in(
    substitute: Substitute, runner: Runner, variables: Mapping[str, str | None]
) -> ProgramRun:
    try:
        run = runner.run(variables, substitute)
    except CannotStart as error:
        raise CannotTry(str(error)) from None
    prefix = substitute.python.parents[1]
    if run.prefix is None or os.path.realpath(run.prefix) != os.path.realpath(prefix):
        raise CannotTry(NOT_REDIRECTED)
    if run.failure and FULL_DISK.search(run.failure.story):
        raise OSError(errno.ENOSPC, "")
    return run


def _in_brief(run: ProgramRun) -> str:
    if run.failure:
        return quote(run.failure.message)
    endings = {"passed": "passed", "computing": "was still computing", "idle": "sat idle"}
    return f"{endings[run.ending]} after {run.seconds:.0f} s"
