"""A real Horovod, compiled against TensorFlow 2.12 and Open MPI."""

import os
import shutil

import pytest

from tests.environments.building import run
from tests.support.program import check_json, doctor

BUILD = {
    "HOROVOD_WITH_TENSORFLOW": "1",
    "HOROVOD_WITH_MPI": "1",
    "HOROVOD_WITHOUT_PYTORCH": "1",
    "HOROVOD_WITHOUT_MXNET": "1",
}


def test_it_trains_and_a_later_change_of_tensorflow_is_named(new_environment):
    if not shutil.which("mpicxx") or not shutil.which("g++"):
        pytest.skip("needs g++ and libopenmpi-dev")
    environment = new_environment("3.10")
    environment.install("tensorflow-cpu==2.12.1", "wheel", "setuptools<70", "cmake<4")
    path = f"{environment.python.parent}:{os.environ['PATH']}"
    install = [environment.python, "-m", "pip", "install", "--no-build-isolation"]
    run(*install, "horovod==0.28.1", env={**os.environ, **BUILD, "PATH": path})
    target = ("--python", environment.python)
    assert check_json(*target).rules == []

    outcome = doctor("scale", *target, "--workers", 2, "--strategy", "horovod", "--format", "json")
    assert [(timed["source"], timed["workers"]) for timed in outcome.json["runs"]] == [
        ("Horovod", 1),
        ("Horovod", 2),
    ]

    environment.install("tensorflow-cpu==2.11.1")
    assert check_json(*target).rules[0] == "distributed.horovod-tensorflow"
    assert "distributed.horovod-tensorflow" in check_json(*target, "--quick").rules
