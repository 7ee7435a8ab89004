"""The exit codes, forms and refusals of `explain`."""

import pytest
from junitparser import JUnitXml

from tests.support.in_process import invoke
from tests.support.logs import LOGS, OWN_BUG, log_file


@pytest.mark.parametrize(
    ("log", "options", "code"),
    [
        (LOGS["numa"], ["--fail-on", "warning"], 0),
        (LOGS["retracing"], [], 0),
        (LOGS["retracing"], ["--fail-on", "warning"], 1),
        (LOGS["gpu-oom"], ["--fail-on", "never"], 0),
        (OWN_BUG, [], 1),
        ("", [], 2),
    ],
    ids=["harmless", "warning", "failing on a warning", "never", "unknown", "empty"],
)
def test_exit_codes(log, options, code):
    assert invoke("explain", log_file(log), *options).code == code


def test_the_forms_for_ci():
    log = log_file(LOGS["numa"] + LOGS["gpu-oom"])
    (suite,) = JUnitXml.fromstring(invoke("explain", log, "--format", "junit").stdout.encode())
    assert suite.failures == 1
    assert (
        "::error title=gpu.out-of-memory::" in invoke("explain", log, "--format", "github").stdout
    )
    assert "### Error: The GPU ran out" in invoke("explain", log, "--format", "markdown").stdout


def test_files_that_cannot_be_used(tmp_path):
    log = log_file(OWN_BUG)
    for arguments, words in [
        (["gone.log"], "Cannot read gone.log: No such file"),
        ([tmp_path], "Is a directory"),
        ([log, "--output", log], "is also an input"),
        ([log, "--snapshot", log], "is not JSON"),
    ]:
        outcome = invoke("explain", *arguments)
        assert outcome.code == 2
        assert words in outcome.stderr
