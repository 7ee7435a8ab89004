"""Version ranges."""

import pytest
from packaging.specifiers import SpecifierSet

from tfdoctor.model.requirements import overlap


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("~=0.3.1", ">=0.5", False),
        (">2,<2.1", "", True),
        ("==1.2.*", ">1.2.3", True),
        ("<2", ">=2", False),
    ],
)
def test_overlapping_ranges(first, second, expected):
    assert overlap(SpecifierSet(first), SpecifierSet(second)) is expected
