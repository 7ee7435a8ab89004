"""Every command in the README and the docs is run here, or says what it needs."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.docs import lines
from tests.support.logs import TRAINING_LOG
from tests.support.machines import GPU_NODE
from tests.support.program import REPOSITORY, clean_variables
from tests.support.runs import save
from tests.support.snapshots import FIXTURES, HEALTHY, saved

NEEDS = re.compile(r"# needs \w")
# What these do is done by the suite's own start, or by tests/environments/test_installs.py.
SETS_UP = ("scripts/test", "python3 -m venv", "pipx install")


def can_run_here(block, line):
    return not NEEDS.search(block[0]) and not NEEDS.search(line) and not line.startswith(SETS_UP)


@pytest.fixture
def users_folder(tmp_path):
    (tmp_path / "envs").mkdir()
    (tmp_path / "envs" / "bayes").symlink_to(sys.prefix)
    Path(".venv").symlink_to(sys.prefix)
    Path("nodes").mkdir()
    for name in ("node17", "last-week", "today", "nodes/n1", "nodes/n2"):
        save(f"{name}.json", HEALTHY)
    save("h100.json", GPU_NODE)
    save("server.json", saved("tf2.15-healthy"))  # BayesFlow 1 needs its older Python.
    for name in ("laptop.json", "cluster.json"):
        shutil.copy(next(FIXTURES.glob("*bench*.json")), name)
    Path("node17/proc").mkdir(parents=True)
    shutil.copy("/proc/cpuinfo", "node17/proc")
    Path("requirements.txt").write_text("tensorflow\nnumpy\n")
    Path("train.log").write_text(TRAINING_LOG)
    Path("slurm-1234.out").write_text("oneDNN custom operations are on.\n")
    cell = (
        '{"cell_type": "code", "source": "", "outputs": [{"output_type": "stream", "text": "4"}]}'
    )
    Path("analysis.ipynb").write_text(f'{{"cells": [{cell}], "nbformat": 4}}')
    Path("train.py").write_text("import time; time.sleep(0.3); print('250 images/s')")
    path = f"{Path(sys.executable).parent}:{clean_variables()['PATH']}"
    variables = clean_variables(HOME=tmp_path, PATH=path)
    subprocess.run(["tfdoctor", "watch", "--output", "trace.json", "true"], env=variables)
    return variables


@pytest.mark.docs
@pytest.mark.parametrize("line", lines(can_run_here))
def test_each_command_runs(line, users_folder, request):
    if "../shared" in line:
        request.getfixturevalue("shared")
    folder = REPOSITORY if re.search(r"benchmarks|scripts/", line) else None
    done = subprocess.run(
        ["bash", "-c", line],
        env=users_folder,
        cwd=folder,
        input="y\n",
        capture_output=True,
        text=True,
    )
    assert done.returncode in ((0, 1) if "compare" in line else (0,)), done.stdout + done.stderr
