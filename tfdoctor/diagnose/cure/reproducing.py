"""A trial says nothing until the failure has been seen in an unchanged scratch environment."""

from collections.abc import Callable

from tfdoctor.base.wording import quote
from tfdoctor.diagnose.cure.progress import gist
from tfdoctor.diagnose.cure.recipe import Recipe
from tfdoctor.diagnose.cure.search import Step
from tfdoctor.diagnose.program_faults import exception_name
from tfdoctor.model.cures import CannotTry, Cure, Laboratory, SearchOver
from tfdoctor.model.program import ProgramRun

_AT_RANDOM = "the command fails at random: with nothing changed, it did not end the same way twice"
# These come from what is installed, and not from chance.
_STEADY = ("ImportError", "ModuleNotFoundError", "AttributeError", "TypeError")
_FURTHER_RUNS = 3


def reproduce(
    first: ProgramRun, laboratory: Laboratory, run_again: Callable[[], ProgramRun]
) -> Step:
    """`run_again` runs it in the real environment, as `first` was."""
    try:
        result = laboratory.trial(Cure(), "nothing changed, to see the failure again")
    except CannotTry as error:
        raise SearchOver(
            f"the command cannot be run in a scratch environment: {error}. Give the Python "
            "command itself, as in `tfdoctor fix -- python train.py`"
        ) from None
    if gist(result.run) != gist(first):
        if any(gist(run_again()) != gist(first) for _ in range(_FURTHER_RUNS)):
            raise SearchOver(_AT_RANDOM)
        there = quote(result.run.failure.message) if result.run.failure else "it does not fail"
        raise SearchOver(
            "the command fails at random, or depends on where its environment lies: an unchanged "
            f"copy of that ends otherwise ({there})"
        )
    if _may_be_chance(first) and any(
        gist(run_again()) != gist(first) for _ in range(_FURTHER_RUNS)
    ):
        raise SearchOver(_AT_RANDOM)
    return Step(Recipe(), Cure(), result)


def _may_be_chance(run: ProgramRun) -> bool:
    """Then a lucky trial would pass for a cure."""
    if run.failure is None or exception_name(run.failure) in _STEADY:
        return False
    return not run.stack or run.stack[-1].is_users
