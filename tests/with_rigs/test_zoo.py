"""Two of the zoo's environments, built, diagnosed and repaired for real with pip."""

import shutil

import pytest

from tests.zoo.cases import CASES
from tests.zoo.keeper import build_base, build_den
from tests.zoo.scoring import score


@pytest.mark.parametrize(
    "name", ["further-two-faults", pytest.param("2.22-tfp-no-setuptools", marks=pytest.mark.slow)]
)
def test_built_diagnosed_and_repaired(name, tmp_path):
    case, scratch = CASES[name], tmp_path / "zoo"
    try:
        result = score(
            case, build_den(case, build_base(case.base, scratch / "base"), scratch / "den")
        )
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    assert (result.faults, result.repair) == ([], "repaired")
