"""Whether a node is among those that a pattern such as g[01-16,20] or login* names."""

import fnmatch
import re

_RANGES = re.compile(r"\[([0-9]{1,9}(?:-[0-9]{1,9})?(?:,[0-9]{1,9}(?:-[0-9]{1,9})?)*)\]")


def is_named(node: str, patterns: str) -> bool:
    """Several patterns may be joined by commas, as Slurm joins them."""
    separate = re.split(r",(?![^\[]*\])", patterns.lower())
    return any(_matches(node.lower(), pattern.strip()) for pattern in separate)


def _matches(node: str, pattern: str) -> bool:
    ranges = _RANGES.search(pattern)
    if ranges is None:
        return fnmatch.fnmatchcase(node, pattern)
    before, after = pattern[: ranges.start()], pattern[ranges.end() :]
    return any(
        fnmatch.fnmatchcase(node[: digits.start()], before)
        and _is_within(digits[0], ranges[1])
        and _matches(node[digits.end() :], after)
        # The stem may end in digits too, as in n1[01-32].
        for start in range(len(node))
        if (digits := re.compile("[0-9]+").match(node, start))
    )


def _is_within(digits: str, ranges: str) -> bool:
    for span in ranges.split(","):
        first, _, last = span.partition("-")
        is_padded_alike = digits == f"{int(digits):0{len(first)}}"
        if is_padded_alike and int(first) <= int(digits) <= int(last or first):
            return True
    return False
