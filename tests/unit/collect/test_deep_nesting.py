"""However deep a file is nested, it is refused with a message."""

import sys

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.collect.policy_file import load_policy
from tfdoctor.collect.saved_files import load_snapshot


@pytest.mark.parametrize(
    ("load", "start", "message"),
    [
        (load_snapshot, "", "nested more than 32 levels"),
        (lambda path: load_policy(path, ()), "a = ", "nested too deep"),
        (lambda path: load_yaml(path, dict), "", "line 1: .*nest(ed|ing)"),
    ],
)
def test_a_mebibyte_of_brackets(load, start, message, tmp_path):
    (tmp_path / "deep").write_text(start.ljust(1 << 20, "["))
    with pytest.raises(BadInput, match=message):
        load(tmp_path / "deep")


@pytest.mark.parametrize(
    "template", ['{"schema_version": 1, "kind": %s}', '{"kind": "snapshot", "schema_version": %s}']
)
def test_json_that_is_just_shallow_enough_to_parse(template, tmp_path):
    for depth in range(sys.getrecursionlimit() - 100, sys.getrecursionlimit()):
        (tmp_path / "deep").write_text(template % ("[" * depth + "]" * depth))
        with pytest.raises(BadInput):
            load_snapshot(tmp_path / "deep")
