"""The hosts of mpirun."""

from pathlib import Path

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.cluster.mpirun import Mpirun


def hosts_in(text):
    Path("hosts").write_text(text)
    return [node.name for node in Mpirun(Path("hosts"), []).nodes(None)]


@pytest.mark.parametrize(
    "text",
    [
        "n1 slots=2 max_slots = 4\n\n# spare\nn2  # new\n",
        "n1:2\r\nn2:2\r\n",
        "n1\nn1\nn2\nn2",
        "n1 4 all.q@n1 UNDEFINED\nn2 4 all.q@n2 UNDEFINED",
    ],
)
def test_a_hostfile(text):
    assert hosts_in(text) == ["n1", "n2"]


@pytest.mark.parametrize("line", ["n1 n2 n3", "n1:2,n2:2", "n1, n2", "n1 slots=2 n2 slots=2"])
def test_a_hostfile_with_several_hosts_on_a_line_is_refused(line):
    with pytest.raises(BadInput, match=r"line 2: .* more than one host"):
        hosts_in(f"n0\n{line}")
