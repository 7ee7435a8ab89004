"""The printed steps, run for real in uv, Poetry and pixi projects and a conda environment."""

import difflib
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.environments.building import find_python, run
from tests.support.program import check_json
from tests.zoo.keeper import WORKLOAD

STANDARD = """
[project]
name = "paper"
version = "1"
requires-python = ">=3.10,<3.11"
dependencies = [
    "six>=1",
]

[project.optional-dependencies]
train = [
{packages}]
plots = [
    "cycler>=0.10",
]
unused = [
    "iniconfig>=1",
]

[dependency-groups]
lab = [
    "toml>=0.10",
]
"""
UV = (
    STANDARD
    + """
[tool.uv]
environments = ["sys_platform == 'linux'"]
"""
)
POETRY = (
    STANDARD
    + """
[tool.poetry]
package-mode = false

[tool.poetry.group.lab]
optional = true
"""
)
POETRYS_OWN_FORM = """
[tool.poetry]
package-mode = false

[tool.poetry.dependencies]
python = ">=3.10,<3.11"
six = ">=1"
cycler = {{version = ">=0.10", optional = true}}

[tool.poetry.extras]
plots = ["cycler"]

[tool.poetry.group.train]
optional = true

[tool.poetry.group.train.dependencies]
toml = ">=0.10"
{packages}"""
PIXI = """
[workspace]
channels = ["conda-forge"]
platforms = ["linux-64"]
conda-pypi-map = {{}}

[dependencies]
python = "3.10.*"

[feature.train.pypi-dependencies]
cycler = ">=0.10"
toml = ">=0.10"
{packages}
[environments]
lab = ["train"]
"""
# The tool, its manifest, the command that makes the environment, and where that lies.
PROJECTS = {
    "uv": ("pyproject.toml", UV, "uv sync --extra train --extra plots --group lab", ".venv"),
    "poetry": ("pyproject.toml", POETRY, "poetry install -E train -E plots --with lab", ".venv"),
    "poetry-1": (
        "pyproject.toml",
        POETRYS_OWN_FORM,
        "poetry install -E plots --with train",
        ".venv",
    ),
    "pixi": ("pixi.toml", PIXI, "pixi install -e lab", ".pixi/envs/lab"),
}


def in_a_shell(line):
    """With the tests' own uv, and no environment of theirs."""
    variables = {name: value for name, value in os.environ.items() if name != "VIRTUAL_ENV"}
    variables["PATH"] += os.pathsep + os.path.dirname(find_uv_bin())
    done = subprocess.run(line, shell=True, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, f"{line}\n{done.stdout}{done.stderr}"


def follow_the_steps(python, rule, *modules):
    finding = check_json("--python", python).findings[0]
    assert finding["rule"] == rule
    for package in re.findall(r"First delete (\S+) from the extra", finding["fix"]["summary"]):
        manifest = Path("pyproject.toml")
        manifest.write_text(re.sub(rf' *"{package}(?![\w-]).*\n', "", manifest.read_text()))
    for command in finding["fix"]["commands"]:
        in_a_shell(command)
    run(python, WORKLOAD, *modules)


class Project:
    def __init__(self, kind, *packages):
        name, self._template, self._install, folder = PROJECTS[kind]
        tool = self._install.split()[0]
        if tool != "uv" and not shutil.which(tool):
            pytest.skip(f"needs {tool}")
        self.manifest, self.folder = Path(name), Path(folder).absolute()
        self.python = self.folder / "bin" / "python"
        self.manifest.write_text(self._template.format(packages="".join(map(self._line, packages))))
        if tool != "pixi":
            run(find_python("3.10"), "-m", "venv", self.folder)
        in_a_shell(self._install)

    def _line(self, requirement):
        if "[project]" in self._template:
            return f'    "{requirement}",\n'
        name, extra, versions = re.fullmatch(r"([\w-]+)(?:\[(.*)\])?(.*)", requirement).groups()
        if extra:
            return f'{name} = {{version = "{versions}", extras = ["{extra}"]}}\n'
        return f'{name} = "{versions}"\n'

    def repair(self, rule, changing=(), modules=()):
        """Only lines that name one of `changing` may differ, and no other package may go."""
        before = self.manifest.read_text().splitlines()
        follow_the_steps(self.python, rule, *modules)
        after = self.manifest.read_text().splitlines()
        changed = [line for line in difflib.ndiff(before, after) if line[0] in "+-"]
        assert [line for line in changed if not any(name in line for name in changing)] == []
        run(self.python, "-c", "import cycler, toml")
        assert not list(self.folder.glob("lib/*/site-packages/iniconfig"))

    def list_of(self, package):
        """The name of the table or the array that holds it."""
        above = re.split(rf'(?m)^\s*"?{package}(?![\w-])', self.manifest.read_text())
        assert len(above) == 2, self.manifest.read_text()
        return re.findall(r"(?m)^(?:\[.*\]|\w+ = \[)$", above[0])[-1]


@pytest.fixture(autouse=True)
def _without_leftovers(tmp_path):
    yield
    shutil.rmtree(tmp_path / "cwd")


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_pin_and_a_reinstall(kind):
    project = Project(kind, "tensorflow-cpu>=2.10,<2.11")
    project.repair("packages.numpy-abi", changing=["numpy", "tensorflow-cpu"])
    assert "train" in project.list_of("tensorflow-cpu")
    assert "train" in project.list_of("numpy")

    next(project.folder.glob("lib/*/site-packages/tensorflow/python/eager/context.py")).unlink()
    project.repair("packages.damaged-files")


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_pin_keeps_its_extras_and_brings_no_second_tensorflow(kind):
    packages = ("tensorflow-cpu[gcs-filesystem]>=2.20,<2.21", "tensorflow-probability==0.25.0")
    project = Project(kind, *packages)
    changing = ["tensorflow", "tf-keras", "setuptools"]
    project.repair("packages.companion-needs", changing, ["tensorflow_probability"])
    assert "gcs-filesystem" in project.manifest.read_text()
    assert "train" in project.list_of("tensorflow")
    assert check_json("--python", project.python).rules in ([], ["import.no-bytecode"])


@pytest.mark.parametrize("kind", ["uv", "poetry", "pixi"])
def test_one_of_two_tensorflows_is_removed(kind):
    project = Project(kind, "tensorflow-cpu==2.10.1", "tensorflow==2.10.0", "numpy<2")
    (folder,) = project.folder.glob("lib/python3.10/site-packages")
    (folder / "tensorflow" / "python" / "eager" / "context.py").unlink()  # A mix may work by luck.
    project.repair("packages.overlapping-tensorflows", changing=["tensorflow"])
    assert len(list(folder.glob("tensorflow*-2.10.?.dist-info"))) == 2  # With its estimator.
    assert project.manifest.read_text().count("tensorflow") == 1


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_conda_forges_tensorflow_is_judged_by_condas_records(monkeypatch):
    monkeypatch.setenv("CONDA_ENVS_DIRS", str(Path("envs").absolute()))
    packages = ("python=3.11", "tensorflow=2.17=cpu*", "pip")
    run("micromamba", "create", "--yes", "--name", "paper", "-c", "conda-forge", *packages)
    prefix = Path("envs", "paper").absolute()
    python = prefix / "bin" / "python"
    records = sorted(os.listdir(prefix / "conda-meta"))
    assert (
        check_json("--python", prefix).rules
        == check_json("--python", prefix, "--quick").rules
        == []
    )
    for harm, rule in [
        (("install", "numpy>=2"), "packages.pip-over-conda"),
        (("uninstall", "--yes", "numpy"), "packages.missing-dependency"),
    ]:
        run(python, "-m", "pip", *harm)
        quick = check_json("--python", prefix, "--quick")
        assert (quick.code, quick.findings[0]["culprits"]) == (1, ["numpy"])
        follow_the_steps(python, rule)
        assert sorted(os.listdir(prefix / "conda-meta")) == records
