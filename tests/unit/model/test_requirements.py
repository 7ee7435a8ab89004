"""Version ranges, declared requirements and the text of --require."""

import pytest
from hypothesis import given
from packaging.specifiers import SpecifierSet

from tests.support.snapshots import HEALTHY
from tests.support.strategies import REQUIREMENTS
from tfdoctor.base.errors import BadInput
from tfdoctor.model.packages import Package
from tfdoctor.model.policy import Requirements, parse_requirement
from tfdoctor.model.requirements import declared, overlap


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


@given(REQUIREMENTS)
def test_a_requirement_asks_for_something_or_is_refused(text):
    try:
        assert parse_requirement(text) != Requirements()
    except BadInput as error:
        refusal = str(error)
    else:
        refusal = repr(text)
    assert repr(text) in refusal


@given(REQUIREMENTS)
def test_an_unreadable_declaration_costs_no_other(text):
    package = Package("a", "1", "/site", requires=(text, "numpy<2"))
    assert "2.0" not in declared(package, HEALTHY)["numpy"]
