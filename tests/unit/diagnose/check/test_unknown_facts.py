"""A fact that could not be read is listed, and is never an error."""

from tests.support.judging import report_on
from tests.support.snapshots import HEALTHY, edit
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Unchecked


def test_an_unknown_that_no_rule_reads_is_still_listed():
    report = report_on(edit(HEALTHY, machine__memory__total_mib=Unknown("no /proc")))
    assert report.unknown == (Unchecked("memory", "no /proc"),)
