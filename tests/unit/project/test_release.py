"""The two promises of a release: its names stay, and its files still open."""

import json

import pytest

from tests.support import release
from tests.support.docs import SCHEMA
from tests.support.in_process import invoke_check, listed_rules
from tests.support.judging import policy_of
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, quick, with_package
from tfdoctor.collect.saved_files import load_run, load_trace
from tfdoctor.model.findings import Severity
from tfdoctor.report.destination import to_json

RELEASED = FIXTURES / "format-1"
NAMES = json.loads((RELEASED / "names.json").read_text())


@pytest.mark.parametrize("command", NAMES["commands"], ids=lambda name: name or "tfdoctor")
def test_each_released_command_keeps_its_flags_and_arguments(command):
    assert set(NAMES["commands"][command]) - set(release.command_line()[command]) == set()


def test_each_released_rule_id_still_exists():
    released = {rule for area in NAMES["rules"].values() for rule in area}
    assert released - set(listed_rules()) == set()


@pytest.mark.parametrize("kind", NAMES["kinds"])
def test_each_released_json_field_still_exists(kind):
    """test_schema.py keeps the published schema true to the code."""
    schema = json.loads(SCHEMA.read_text())
    released = release.field_paths(NAMES["records"], NAMES["kinds"][kind])
    present = release.field_paths(release.records(schema), release.kinds(schema)[kind])
    assert set(released) - set(present) == set()


@pytest.mark.parametrize("name", NAMES["notebook"])
def test_each_released_notebook_name_keeps_its_arguments(name):
    assert set(NAMES["notebook"][name]) - set(release.notebook()[name]) == set()


def holds_all_of(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds_all_of(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds_all_of, whole, part))
    return whole == part


@pytest.mark.parametrize(
    "path",
    [*sorted(FIXTURES.glob("*.json")), RELEASED / "snapshot.json", RELEASED / "bench.json"],
    ids=lambda path: path.name,
)
def test_stored_files_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_run(path))), json.loads(path.read_text()))


@pytest.mark.parametrize(
    "path",
    [*sorted(FIXTURES.glob("traces/*")), RELEASED / "trace.json"],
    ids=lambda path: path.name,
)
def test_stored_traces_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_trace(path))), json.loads(path.read_text()))


def test_a_check_a_policy_and_a_matrix_of_format_1_still_serve():
    """These files are never rewritten."""
    stored = json.loads((RELEASED / "check.json").read_text())
    files = ("--policy", RELEASED / "policy.toml", "--matrix", RELEASED / "site-matrix.yaml")
    report = invoke_check("--snapshot", RELEASED / "check.json", *files).json
    assert holds_all_of(report["snapshot"], stored["snapshot"])
    assert "site-matrix.yaml of 2027-01-10" in report["matrix_date"]
    before, now = (
        {(finding["rule"], *finding["culprits"]) for finding in each["findings"]}
        for each in (stored, report)
    )
    assert before <= now


def test_the_released_policies_are_read_whole():
    written = policy_of((RELEASED / "first-policy.toml").read_text())
    assert (written.require.memory_gib, written.require.instructions) == (22, ("avx2",))
    assert set(written.require.packages) == {"tensorflow", "keras", "tensorflow-probability"}
    assert [(floor.device, floor.mode, floor.at_least) for floor in written.floors] == [
        ("CPU:0", "graph", 90)
    ]
    files = ("--snapshot", RELEASED / "bench.json", "--policy", RELEASED / "first-policy.toml")
    assert invoke_check(*files).code == 0

    by_hand = policy_of((RELEASED / "policy.toml").read_text())
    assert (by_hand.fail_on, by_hand.severities) == ("warning", {"gpu.unused": Severity.ERROR})
    assert [(waiver.culprit, str(waiver.expires)) for waiver in by_hand.waivers] == [
        ("horovod", "2027-03-31")
    ]


def test_the_released_site_matrix_still_sets_its_limit():
    site_build = save("s.json", with_package(quick(HEALTHY), "tensorflow", "2.22.0+site"))
    report = invoke_check("--snapshot", site_build, "--matrix", RELEASED / "site-matrix.yaml")
    assert "We built it against NumPy 1." in " ".join(report.finding["evidence"])
