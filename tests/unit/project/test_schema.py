"""The published JSON schema, read by someone else's validator."""

import json
import runpy

import pytest

from tests.support.docs import SCHEMA, assert_fits_the_schema
from tests.support.in_process import invoke
from tests.support.program import REPOSITORY
from tests.support.runs import measured, result_of, save
from tests.support.snapshots import FIXTURES

BROKEN = FIXTURES / "tf2.10-numpy2.json"


def test_the_published_schema_is_current(capsys):
    runpy.run_path(str(REPOSITORY / "scripts" / "json_schema.py"), run_name="__main__")
    assert json.loads(capsys.readouterr().out) == json.loads(SCHEMA.read_text())


@pytest.mark.parametrize(
    "command",
    [
        ("check", "--snapshot", BROKEN),
        ("plan", "--offline", "--snapshot", BROKEN),
        ("compare", "a.json", "a.json"),
        ("cluster", "--from", "."),
    ],
    ids=lambda command: command[0],
)
def test_documents_fit_the_published_schema(command):
    save("a.json", result_of(measured(100)))
    assert_fits_the_schema(invoke(*command, "--format", "json").json)
