"""Plans followed for real, and a real conda environment."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.environments.building import run
from tests.support.program import check_json, doctor
from tests.zoo.keeper import WORKLOAD


@pytest.mark.parametrize("python", ["3.9", "3.11", "3.13"])
def test_a_plan_gives_an_environment_that_samples_a_chain(new_environment, python):
    environment = new_environment(python)
    arguments = ("tensorflow-probability", "--python", environment.folder, "--format", "json")
    for command in doctor("plan", *arguments).json["commands"]:
        subprocess.run(command, shell=True, check=True, capture_output=True)
    run(environment.python, WORKLOAD, "tensorflow_probability")
    assert check_json("--python", environment.folder).rules == []


@pytest.mark.skipif(not shutil.which("micromamba"), reason="needs micromamba")
def test_conda_forges_tensorflow_is_checked_broken_by_pip_and_repaired():
    prefix = Path("conda").absolute()
    python = prefix / "bin" / "python"
    packages = ("python=3.11", "tensorflow=2.19=cpu*", "pip")
    try:
        run("micromamba", "create", "--yes", "--prefix", prefix, "-c", "conda-forge", *packages)
        assert check_json("--python", prefix).rules == []

        run(python, "-m", "pip", "install", "protobuf==4.25.3")
        broken = check_json("--python", prefix).finding
        assert (broken["rule"], broken["culprits"]) == ("packages.pip-over-conda", ["protobuf"])

        repair = doctor("fix", "--yes", "--python", prefix, "--format", "json")
        assert (repair.json["outcome"], repair.rules) == ("repaired", [])
        run(python, WORKLOAD)
    finally:
        shutil.rmtree(prefix, ignore_errors=True)
