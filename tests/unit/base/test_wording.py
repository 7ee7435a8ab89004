"""Figures and lists of nodes, as the screens write them."""

import pytest

from tfdoctor.base.wording import figure, node_names, short_figure


def test_node_names_read_as_slurm_writes_them():
    assert node_names(["n1", "n2", "n3", "n7", "login"]) == "login,n[1-3,7]"
    assert node_names(["gpu008", "gpu009", "gpu010"]) == "gpu[008-010]"
    assert node_names(["c098", "c099", "c100", "c101"]) == "c[098-101]"


@pytest.mark.parametrize(
    ("value", "long", "short"),
    [
        (0.01234, "0.0123", "0.0123"),
        (99.96, "100", "100"),
        (999.7, "1,000", "1.00k"),
        (96_149, "96,100", "96.1k"),
    ],
)
def test_figures(value, long, short):
    assert (figure(value), short_figure(value)) == (long, short)
