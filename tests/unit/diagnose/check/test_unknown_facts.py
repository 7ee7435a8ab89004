"""A fact that could not be read is listed, and is never an error."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.judging import report_on
from tests.support.snapshots import HEALTHY, edit, with_card
from tfdoctor.model.facts import Record, Unknown
from tfdoctor.model.findings import Unchecked
from tfdoctor.report.check import check_screen


def test_an_unknown_that_no_rule_reads_is_still_listed():
    report = report_on(edit(HEALTHY, machine__memory__total_mib=Unknown("no /proc")))
    assert report.unknown == (Unchecked("memory", "no /proc"),)


def fact_paths(record, prefix=""):
    for name, annotation in type(record).__annotations__.items():
        if Unknown in getattr(annotation, "__args__", ()):
            yield prefix + name
        elif isinstance(value := getattr(record, name), Record):
            yield from fact_paths(value, f"{prefix}{name}__")


@given(st.sets(st.sampled_from(list(fact_paths(HEALTHY))), min_size=1), st.booleans())
def test_any_facts_may_be_unknown_without_a_crash_or_an_error(paths, has_card):
    snapshot = with_card(HEALTHY) if has_card else HEALTHY
    report = report_on(edit(snapshot, **dict.fromkeys(paths, Unknown("it was not readable"))))
    assert {finding.rule for finding in report.findings} <= {"gpu.unused"}
    assert "it was not readable" in " ".join(check_screen(report).plain_text().split())
