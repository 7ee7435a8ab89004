"""What Slurm says of its nodes."""

import pytest

from tfdoctor.collect.cluster.launchers import is_down, is_taken


@pytest.mark.parametrize(
    ("state", "kind"),
    [
        ("idle", ""),
        ("mixed", ""),
        ("idle~", ""),
        ("allocated+", "taken"),
        ("reserved", "taken"),
        ("down*", "down"),
        ("idle*", "down"),
        ("drained", "down"),
    ],
)
def test_slurms_states(state, kind):
    assert (is_down(f"{state} down"), is_taken(f"{state} down")) == (
        kind == "down",
        kind == "taken",
    )
