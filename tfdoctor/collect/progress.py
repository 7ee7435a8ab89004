"""How a long measurement tells its caller where it is."""

from collections.abc import Callable

Advance = Callable[[str, float], None]  # What comes next, and the share that is done.
Tell = Callable[[str], None]


def at_share(advance: Advance, share: float) -> Tell:
    """For the steps of one stage, during which the share stays the same."""
    return lambda doing: advance(doing, share)
