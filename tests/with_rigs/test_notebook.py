"""`tfdoctor.check()` on a real environment."""

from IPython.core.formatters import DisplayFormatter

import tfdoctor
from tests.support.program import doctor


def test_check_returns_a_typed_result_that_displays_as_the_screen(patient):
    patient.add_tensorflow("raise OSError('<script>')")
    report = tfdoctor.check(python=patient.folder)
    assert isinstance(report, tfdoctor.CheckReport)
    severity = report.findings[0].severity
    assert (report.ok, severity, f"{severity}") == (False, "error", "error")
    shown, _ = DisplayFormatter().format(report)
    assert "&lt;script&gt;" in shown["text/html"]
    assert "<script>" not in shown["text/html"]
    report.save("report.json")
    assert (
        doctor("check", "--snapshot", "report.json").stdout.strip() == shown["text/plain"].strip()
    )
