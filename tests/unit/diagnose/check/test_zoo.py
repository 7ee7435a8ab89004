"""The zoo's real environments, from their saved snapshots. `python -m tests.zoo` builds them."""

import msgspec
import pytest

from tests.support.judging import report_on
from tests.support.snapshots import quick, saved
from tests.zoo.cases import CASES
from tests.zoo.scoring import names_the_culprit


def alarms(snapshot):
    findings = msgspec.to_builtins(report_on(snapshot).findings)
    return [finding for finding in findings if finding["severity"] != "info"]


@pytest.mark.parametrize("name", CASES)
def test_the_first_finding_names_the_culprit_and_has_a_command(name):
    found = alarms(saved(f"zoo/{name}"))
    assert names_the_culprit(CASES[name], found), found
    assert all(finding["fix"]["commands"] for finding in found)
    assert not any(finding["rule"].startswith("import.") for finding in found)


@pytest.mark.parametrize("name", CASES)
def test_quick_is_right_or_silent(name):
    found = alarms(quick(saved(f"zoo/{name}")))
    assert not found or names_the_culprit(CASES[name], found), found
