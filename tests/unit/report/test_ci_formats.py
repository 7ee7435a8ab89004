"""JUnit, GitHub's annotations and Markdown, each read by someone else's parser."""

import msgspec
import pytest
from junitparser import JUnitXml

from tests.support.in_process import invoke
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, edit
from tfdoctor.model.plans import Repair
from tfdoctor.report import ci
from tfdoctor.report.repair import repair_screen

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


def test_markdown_of_a_repair_hides_them_too():
    repair = msgspec.json.decode((FIXTURES / "repairs/gpflow-fix.json").read_bytes(), type=Repair)
    remote = edit(repair, before__snapshot__via="ssh grace@big.example")
    assert "grace" in repair_screen(remote).plain_text()
    assert "grace" not in ci.render("markdown", remote, repair_screen(remote), "error")
