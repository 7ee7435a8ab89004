"""The verdict on real traces of the scripts in tests/scripts."""

import pytest

from tests.support.in_process import invoke
from tests.support.program import REPOSITORY
from tests.support.snapshots import FIXTURES
from tests.support.watching import (
    OWN_SCRIPTS,
    cause_in_docstring,
)


@pytest.mark.parametrize("script", OWN_SCRIPTS, ids=lambda script: script.stem)
def test_their_saved_traces(script):
    trace = FIXTURES / "traces" / f"{script.stem}.json"
    findings = invoke("watch", "--trace", trace, "--format", "json").json["findings"]
    first = next((finding["rule"] for finding in findings if finding["severity"] != "info"), None)
    assert first == cause_in_docstring(script)


def test_the_manual_shows_real_output():
    shown = invoke("watch", "--trace", FIXTURES / "traces" / "fit_single_examples.json").stdout
    assert shown in (REPOSITORY / "docs" / "watch.md").read_text()
