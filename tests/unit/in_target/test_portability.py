"""What is sent to the target must run on any Python that it may have."""

import ast
import sys

import pytest

from tests.support.program import REPOSITORY

WORKER_FILES = sorted(
    path
    for part in ("worker", "sampler")
    for path in (REPOSITORY / "tfdoctor" / "in_target" / part).rglob("*.py")
)

assert WORKER_FILES, "They have moved, and the test below would pass on nothing."


@pytest.mark.parametrize("path", WORKER_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_runs_in_the_target_is_python_3_7_and_imports_only_the_standard_library(path):
    imported = set()
    for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 7))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names
