"""How a remedy is spelled for each installer and shell."""

import pytest
from packaging.specifiers import SpecifierSet

from tests.support.machines import GPU_NODE
from tests.support.snapshots import HEALTHY, WINDOWS, edit, with_package
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.installers.pip import horovod_build
from tfdoctor.diagnose.remedies import Install, SetVariables
from tfdoctor.diagnose.safe_install import install_keeping_tensorflow
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.packages import Package
from tfdoctor.model.projects import Dependency, Place, Project

PYTHON = HEALTHY.environment.python.executable
NO_PIP = with_package(HEALTHY, "pip", None)


@pytest.mark.parametrize(
    ("snapshot", "installer", "commands"),
    [
        (HEALTHY, "pip", [f"{PYTHON} -m pip install 'numpy<2' tensorflow==2.15.1"]),
        (
            edit(NO_PIP, environment__python__layout="uv", environment__python__tools=("uv",)),
            "uv",
            [f"uv pip install --python {PYTHON} 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__layout="conda", environment__python__tools=()),
            "conda",
            ["conda install --yes --prefix /opt/envs/tf222-tfp 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("uv", "/p")),
            "uv",
            ["uv add --project /p 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("poetry", None)),
            "Poetry",
            ["poetry add 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__project=Project("pixi", "/p")),
            "uv-pixi",
            ["pixi add --manifest-path /p --pypi 'numpy<2' tensorflow==2.15.1"],
        ),
        (
            edit(HEALTHY, environment__python__externally_managed=True),
            "pip",
            [
                f"{PYTHON} -m venv tf-env",
                "tf-env/bin/python -m pip install 'numpy<2' tensorflow==2.15.1",
            ],
        ),
        (
            edit(
                HEALTHY, environment__os=WINDOWS, environment__python__executable=r"C:\a b\py.exe"
            ),
            "pip",
            [r'"C:\a b\py.exe" -m pip install "numpy<2" "tensorflow==2.15.1"'],
        ),
    ],
)
def test_an_install_uses_the_targets_own_installer(snapshot, installer, commands):
    keep = Package("tensorflow", "2.15.1+site", "", installer)
    assert list(Install("", Change(["numpy<2"], keep=[keep])).as_fix(snapshot).commands) == commands


def test_variables_use_the_targets_own_shell():
    remedy = SetVariables("", {"A": "x y", "B": None})
    assert remedy.as_fix(HEALTHY).commands == ("export A='x y'", "unset B")
    windows = edit(HEALTHY, environment__os=WINDOWS)
    assert remedy.as_fix(windows).commands == ('set "A=x y"', 'set "B="')


def commands(change, snapshot):
    return list(Install("", change).as_fix(snapshot).commands)


def test_a_new_environment_gets_cuda_where_there_is_a_card():
    read_only = edit(GPU_NODE, environment__python__writable=False)
    assert commands(Change(["numpy<3"]), read_only)[1].endswith("'tensorflow[and-cuda]==2.22.0'")


def test_micromamba_is_used_where_there_is_no_conda():
    python = edit(HEALTHY.environment.python, layout="conda", tools=("micromamba",))
    change = Change(["numpy<2"], [Package("tensorflow", "2.17.0", "", "conda")])
    (line,) = commands(change, edit(HEALTHY, environment__python=python))
    assert line.startswith("micromamba install")


def test_horovod_is_built_with_uv_where_there_is_no_pip():
    environment = edit(NO_PIP, environment__python__tools=("uv",)).environment
    assert horovod_build("horovod", [], environment)[2:5] == ["uv", "pip", "install"]


@pytest.mark.parametrize(
    ("declared", "words"),
    [("pandas<1", "But old 1 declares pandas<1"), ("pandas<3", "'pandas<3,>=2'")],
)
def test_another_packages_range_is_kept_or_its_breach_is_said(declared, words):
    snapshot = with_package(HEALTHY, "old", "1", requires=(declared,))
    wanted = {"pandas": SpecifierSet(">=2")}
    fix = install_keeping_tensorflow("", wanted, snapshot, shipped_matrix()).as_fix(snapshot)
    assert words in f"{fix.summary} {fix.commands[0]}"


def removal_from_an_extra(manager, *, is_standard):
    entry = Dependency("tensorflow-cpu", Place("extra", "cpu"), is_standard=is_standard)
    project = Project(manager, None, dependencies=(entry,))
    change = Change(remove=(Package("tensorflow-cpu", "2.15.1", "site-packages"),))
    return Install("Remove it.", change).as_fix(edit(HEALTHY, environment__python__project=project))


def test_a_removal_by_uv_leaves_the_extras_installed():
    remove, uninstall = removal_from_an_extra("uv", is_standard=True).commands
    assert remove == "uv remove --no-sync --optional cpu tensorflow-cpu"
    assert uninstall.startswith("uv pip uninstall ")


def test_poetry_removes_an_extra_from_its_own_table():
    fix = removal_from_an_extra("poetry", is_standard=False)
    assert fix.summary == "Remove it."
    assert list(fix.commands) == [
        "poetry remove tensorflow-cpu",
        "poetry install --no-root --extras cpu",
    ]


def test_an_extra_that_poetry_cannot_remove_is_named_for_the_user():
    fix = removal_from_an_extra("poetry", is_standard=True)
    assert "First delete tensorflow-cpu from the extra `cpu`" in fix.summary
    assert list(fix.commands) == [
        "poetry lock",
        "poetry run pip uninstall --yes tensorflow-cpu",
        "poetry install --no-root --extras cpu",
    ]
