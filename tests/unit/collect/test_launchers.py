"""Hostfiles, and what Slurm says of its nodes."""

import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.strategies import HOST
from tfdoctor.collect.cluster import launchers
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


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(HOST, min_size=1, max_size=5, unique=True),
    st.sampled_from(["", " slots=4", ":2", "\t# spare"]),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n", "\n# n9\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_hostfile_names_its_hosts_however_it_is_saved(hosts, ending, newline, encoding):
    Path("hosts").write_bytes("".join(host + ending + newline for host in hosts).encode(encoding))
    assert list(launchers.Mpirun(Path("hosts"), []).nodes(None)) == hosts


@given(
    st.dictionaries(HOST, st.sampled_from(["idle", "mixed", "down*", "drained"]), max_size=5),
    st.sampled_from(["", "\n", "CLUSTER: other\n"]),
)
def test_sinfo_gives_each_node_once_in_its_first_partition(states, noise):
    rows = (f"{name} {state} {part}\n" for name, state in states.items() for part in ("a*", "b"))
    with patch.dict(os.environ, clear=True), patch.object(launchers, "_ask") as ask:
        ask.return_value = noise + "".join(rows)
        found = launchers.Slurm(None, []).nodes(None)
    assert found == {name: f"{state} a" for name, state in states.items()}
