"""One run of the user's command, and the figure that it gives."""

import math
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass

from tfdoctor.base.errors import BadInput, CannotStart
from tfdoctor.base.text import without_colour
from tfdoctor.base.wording import quote
from tfdoctor.collect.target.child import Child
from tfdoctor.collect.target.crashes import describe_crash
from tfdoctor.collect.tune.knobs import Adjustment

_LONGEST_LINE = 2000
_WITH_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+(\.\d*)?")


class RunFailed(Exception):
    pass


class RanOutOfTime(RunFailed):
    pass


@dataclass(frozen=True)
class Goal:
    """The least wall time, unless there is a pattern for a figure that the command prints."""

    pattern: re.Pattern[str] | None = None
    is_higher_better: bool = False

    @classmethod
    def printed(cls, option: str, text: str, is_higher_better: bool) -> "Goal":
        try:
            pattern = re.compile(text)
        except (re.error, RecursionError, OverflowError) as error:
            raise BadInput(f"{option} is not a regular expression: {error}.") from None
        if pattern.groups != 1:
            raise BadInput(f"{option} needs one group around the number, as in '(\\S+) images/s'.")
        return cls(pattern, is_higher_better)

    def speed(self, value: float) -> float:
        return value if self.is_higher_better else 1 / value

    def __str__(self) -> str:
        if self.pattern is None:
            return "the least wall time, in seconds"
        return f"the {'highest' if self.is_higher_better else 'lowest'} `{self.pattern.pattern}`"

    def last_figure(self, text: str) -> float | None:
        assert self.pattern is not None
        lines = (line[:_LONGEST_LINE] for line in reversed(without_colour(text).splitlines()))
        for word in (word for line in lines for word in reversed(self.pattern.findall(line))):
            try:
                value = float(word.replace(",", "") if _WITH_THOUSANDS.fullmatch(word) else word)
            except ValueError:
                continue
            return value if 0 < value < math.inf else None
        return None


def run_once(command: Sequence[str], goal: Goal, adjustment: Adjustment, limit: float) -> float:
    printed: float | None = None

    def note_figure(lines: bytes) -> bytes:
        nonlocal printed
        if goal.pattern is not None:
            printed = goal.last_figure(lines.decode(errors="replace")) or printed
        return lines

    words = [*adjustment.prefix, *command]
    start = time.perf_counter()
    try:
        child = Child(words, note_figure, variables={**os.environ, **dict(adjustment.variables)})
    except OSError as error:
        raise CannotStart(words[0], error) from None
    try:
        child.close_input()
        child.wait(limit)
        seconds = time.perf_counter() - start
        status = child.exit_status()
    finally:
        child.end(idle=False)
    if status is None:
        raise RanOutOfTime(f"it was stopped after {seconds:.0f} s")
    output = child.output.text()
    last_words = f". Last printed: {quote(output.splitlines()[-1])}" if output else ""
    if status:
        raise RunFailed(describe_crash(status, output).message + last_words)
    value = seconds if goal.pattern is None else printed or goal.last_figure(output)
    if value is None:
        raise RunFailed(f"it printed no number above 0 that fits the pattern{last_words}")
    return value
