"""JUnit, GitHub's annotations and Markdown, each read by someone else's parser."""

import pytest
from junitparser import JUnitXml

from tests.support.in_process import invoke
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, edit

BROKEN = FIXTURES / "tf2.10-numpy2.json"


@pytest.mark.parametrize(("fail_on", "failures"), [("error", 1), ("never", 0)])
def test_junit_fails_exactly_when_the_gate_does(fail_on, failures):
    outcome = invoke("check", "--snapshot", BROKEN, "--output", "r.xml", "--fail-on", fail_on)
    (suite,) = JUnitXml.fromfile("r.xml")
    assert outcome.code == suite.failures == failures
    assert [case.classname for case in suite] == ["tfdoctor", "packages.numpy-abi", "unknown"]


def test_markdown_hides_users_and_hosts():
    python = "/home/ada/envs/x/bin/python"
    snapshot = edit(HEALTHY, environment__python__executable=python, via="ssh grace@big.example")
    outcome = invoke("check", "--snapshot", save("s.json", snapshot), "--format", "markdown")
    assert "~/envs/x/bin/python" in outcome.stdout
    assert not any(name in outcome.stdout for name in ("ada", "grace", "big.example"))
