"""Promises about the code and the docs that no other tool checks."""

import ast
import subprocess
import sys

import pytest

from tests.support.program import REPOSITORY, doctor
from tests.support.snapshots import FIXTURES
from tfdoctor.cli.main import COMMANDS
from tfdoctor.knowledge.matrix.load import load_matrix

WORKER_FILES = sorted(
    path
    for part in ("worker", "sampler")
    for path in (REPOSITORY / "tfdoctor" / "in_target" / part).rglob("*.py")
)


@pytest.mark.parametrize("path", WORKER_FILES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_what_runs_in_the_target_is_python_3_7_and_imports_only_the_standard_library(path):
    imported = set()
    for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 7))):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            imported.add(node.module)
    assert {name.partition(".")[0] for name in imported} <= sys.stdlib_module_names


def test_the_rule_reference_is_current():
    generator = REPOSITORY / "scripts" / "rule_reference.py"
    generated = subprocess.run([sys.executable, generator], capture_output=True, text=True).stdout
    assert (REPOSITORY / "docs" / "rules.md").read_text() == generated


def test_the_readme_shows_real_output():
    shown = doctor("check", "--snapshot", FIXTURES / "tf2.10-numpy2.json").stdout
    assert shown in (REPOSITORY / "README.md").read_text()


def test_the_documented_site_matrix_loads(tmp_path):
    page = (REPOSITORY / "docs" / "matrix.md").read_text()
    (tmp_path / "site.yaml").write_text(page.split("```yaml")[1].split("```")[0])
    assert str(load_matrix(tmp_path / "site.yaml").releases[0].version) == "2.22.0+site"


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_has_an_example(command):
    assert f"Example: tfdoctor {command} " in doctor(command, "--help").words
