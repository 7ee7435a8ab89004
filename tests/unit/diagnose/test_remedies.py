"""How a remedy is spelled for each installer and shell."""

import pytest

from tests.support.snapshots import HEALTHY, WINDOWS, edit, with_package
from tfdoctor.diagnose.installers import Change
from tfdoctor.diagnose.remedies import Install, SetVariables
from tfdoctor.model.packages import Package
from tfdoctor.model.projects import Project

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
