"""A fact that could not be read is listed, and is never an error."""

from tests.support.snapshots import HEALTHY, edit
from tfdoctor.diagnose.check.verdict import diagnose
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Unchecked


def test_an_unknown_that_no_rule_reads_is_still_listed():
    snapshot = edit(HEALTHY, machine__memory__total_mib=Unknown("no /proc"))
    report = diagnose(snapshot, shipped_matrix(), rules=[])
    assert report.unknown == (Unchecked("memory", "no /proc"),)
