"""Reading and writing snapshots and results."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import check_json, doctor
from tests.support.snapshots import FIXTURES, HEALTHY, report_on
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.saved_files import MAX_FILE_MIB, load_run, load_snapshot, load_trace, to_json
from tfdoctor.diagnose.compare.comparison import compare_runs
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.report.bench import comparison_screen
from tfdoctor.report.check import check_screen
from tfdoctor.report.pages import comparison_page

SNAPSHOT = FIXTURES / "tf2.22-healthy.json"
BENCH = FIXTURES / "bench-tf2.15.json"
TEXT = SNAPSHOT.read_text()


def holds_all_of(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds_all_of(whole[key], part[key]) for key in part)
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds_all_of, whole, part))
    return whole == part


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*.json")), ids=lambda path: path.name)
def test_stored_files_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_run(path))), json.loads(path.read_text()))


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("traces/*")), ids=lambda path: path.name)
def test_stored_traces_open_whole(path):
    assert holds_all_of(json.loads(to_json(load_trace(path))), json.loads(path.read_text()))


def test_a_check_a_policy_and_a_matrix_of_format_1_still_serve():
    """These files are never rewritten."""
    folder = FIXTURES / "format-1"
    stored = json.loads((folder / "check.json").read_text())
    files = ("--policy", folder / "policy.toml", "--matrix", folder / "site-matrix.yaml")
    report = check_json("--snapshot", folder / "check.json", *files).json
    assert holds_all_of(report["snapshot"], stored["snapshot"])
    assert "site-matrix.yaml of 2027-01-10" in report["matrix_date"]
    before, now = (
        {(finding["rule"], *finding["culprits"]) for finding in each["findings"]}
        for each in (stored, report)
    )
    assert before <= now


def test_a_bench_result_serves_as_a_snapshot():
    assert load_snapshot(BENCH) == load_run(BENCH).snapshot


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_files_as_windows_saves_them(encoding):
    Path("a.json").write_bytes(("\r\n" + TEXT.replace("\n", "\r\n\r\n")).encode(encoding))
    assert load_snapshot(Path("a.json")) == HEALTHY


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (TEXT[:500], "damaged or is not JSON"),
        ("tfdoctor check: ok", "damaged or is not JSON"),
        (b"\x89PNG\xff\xff", "not UTF-8 or UTF-16"),
        ("[1]", "not a tfdoctor file"),
        (TEXT.replace('"schema_version": 1', '"schema_version": 2'), "saved by a newer tfdoctor"),
        (TEXT.replace('"schema_version": 1', '"schema_version": true'), "not a `schema_version`"),
        (TEXT.replace('"kind": "snapshot"', '"kind": "cake"'), "of kind 'cake', not a snapshot"),
        (TEXT.replace('"logical": 2', '"logical": "two"'), "$.machine.cpu.logical"),
        (TEXT.replace('"allocation"', '"lost"'), "missing required field `allocation`"),
        (TEXT.replace("AMD", "\\ud800"), "damaged"),
        ("[" * 40 + "]" * 40, "nested more than 32"),
        ("[" * 1_000_000, "nested more than 32"),
        (" " * (MAX_FILE_MIB << 20) + "{}", "larger than 16 MiB"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_names_itself_and_the_cause(content, message):
    Path("bad.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    outcome = doctor("check", "--snapshot", "bad.json")
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "bad.json" in outcome.stderr
    assert message in outcome.stderr


@pytest.mark.parametrize("path", ["missing.json", ".", "/dev/zero"])
def test_what_is_no_file(path):
    assert doctor("check", "--snapshot", path).code == 2


def leaves(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value[:2])
    for key, child in children:
        yield (*path, key)
        if isinstance(child, dict | list):
            yield from leaves(child, (*path, key))


DAMAGE = st.sampled_from(
    [None, True, 0, -1, 10**400, 1e308, float("nan"), "", "\x1b[2J", [], {}, {"unknown": "x"}]
)


@given(st.sampled_from(list(leaves(json.loads(BENCH.read_text())))), DAMAGE)
def test_a_damaged_field_is_refused_or_shown_safely(tmp_path_factory, path, damage):
    fields = parent = json.loads(BENCH.read_text())
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = damage
    file = tmp_path_factory.getbasetemp() / "damaged.json"
    file.write_text(json.dumps(fields))
    try:
        result = load_run(file)
    except BadInput as error:
        shown = ascii(str(error))
    else:
        comparison = compare_runs(
            [("a", load_run(BENCH)), (file.name, result)], shipped_matrix(), 10
        )
        shown = comparison_screen(comparison).plain_text() + comparison_page(comparison)
        shown += check_screen(report_on(result.snapshot)).plain_text()
    assert "damaged.json" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("options", "saved_as_json", "shown"),
    [
        (["--output", "out.json"], True, True),
        (["--output", "out"], True, True),
        (["--output", "out.TXT"], False, True),
        (["--output", "out.txt", "--format", "JSON"], True, False),
        (["--output", "out.json", "--format", "text"], False, False),
    ],
)
def test_output_and_format(options, saved_as_json, shown):
    outcome = doctor("check", "--snapshot", SNAPSHOT, *options)
    assert Path(options[1]).read_text().startswith("{" if saved_as_json else "tfdoctor check:")
    assert outcome.stdout.startswith("tfdoctor check:") is shown
    assert os.listdir() == [options[1]]


def test_snapshot_prints_json_or_saves_it(patient):
    assert doctor("snapshot", "--python", patient.python).json["kind"] == "snapshot"
    outcome = doctor("snapshot", "--python", patient.python, "--output", "s.json")
    assert (outcome.code, outcome.stdout[:18]) == (0, "tfdoctor snapshot:")
    assert "not installed" in doctor("check", "--snapshot", "s.json").stdout


@pytest.mark.parametrize(
    ("output", "message"),
    [(".", "is a folder"), ("no/a.json", "no folder"), ("a.HTML", "with --html")],
)
def test_a_bad_output_is_refused_before_the_work(patient, output, message):
    patient.add_tensorflow("open('imported', 'w')")
    outcome = doctor("bench", "--python", patient.python, "--output", output)
    assert (outcome.code, os.listdir()) == (2, [])
    assert message in outcome.stderr


def test_an_input_is_never_overwritten():
    Path("a.json").write_text(BENCH.read_text())
    assert doctor("compare", BENCH, "a.json", "--output", "./a.json").code == 2
    assert Path("a.json").read_text() == BENCH.read_text()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_on_a_full_disk_the_result_is_still_shown():
    outcome = doctor("check", "--snapshot", SNAPSHOT, "--output", "/dev/full", "--format", "json")
    assert outcome.code == 2
    assert "No space left" in outcome.stderr
    assert "TensorFlow works" in outcome.stdout
