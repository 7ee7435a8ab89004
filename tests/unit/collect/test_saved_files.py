"""Reading snapshots and results, sound or damaged."""

from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.snapshots import FIXTURES, HEALTHY
from tfdoctor.collect.saved_files import MAX_FILE_MIB, load_run, load_snapshot

SNAPSHOT = FIXTURES / "tf2.22-healthy.json"
BENCH = FIXTURES / "bench-tf2.15.json"
TEXT = SNAPSHOT.read_text()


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
    outcome = invoke("check", "--snapshot", "bad.json")
    assert (outcome.code, outcome.stdout) == (2, "")
    assert "bad.json" in outcome.stderr
    assert message in outcome.stderr


@pytest.mark.parametrize("path", ["missing.json", ".", "/dev/zero"])
def test_what_is_no_file(path):
    assert invoke("check", "--snapshot", path).code == 2
