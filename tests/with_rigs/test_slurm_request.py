"""The corrected request of `watch`, under a real Slurm that shares its nodes."""

import json
import os

import pytest

from tests.support.rigs import new_rig
from tests.support.watching import SPIN

pytestmark = [pytest.mark.cluster, pytest.mark.slow]


@pytest.fixture(scope="module")
def rig():
    if not os.path.exists("/usr/sbin/slurmd"):
        pytest.skip("needs Debian's slurmctld, slurmd and slurm-client")
    with new_rig() as rig, rig.site():
        yield rig


def corrections(rig, lines):
    (rig.work / "job.py").write_text(f"{SPIN}spin(5)")
    (rig.work / "trace.json").unlink(missing_ok=True)
    command = f"{rig.folder}/env/bin/tfdoctor watch --output trace.json -- /usr/bin/python3 job.py"
    (rig.work / "job.sh").write_text("\n".join(["#!/bin/sh", *lines, command, ""]))
    assert "Submitted" in rig.ask("sbatch", "--wait", "--partition=cpu", "job.sh")
    findings = json.loads((rig.work / "trace.json").read_text())["findings"]
    return [own["fix"]["commands"] for own in findings if own["rule"] == "run.over-requested"]


@pytest.mark.parametrize(
    ("asked", "corrected"),
    [
        (["--cpus-per-task=16", "--mem=64G"], ["--cpus-per-task=1", "--mem=512M"]),
        (
            ["--ntasks=8", "--mem-per-cpu=2G"],
            ["--ntasks=1", "--cpus-per-task=1", "--mem-per-cpu=512M"],
        ),
    ],
)
def test_slurm_takes_the_corrected_lines_and_they_end_the_finding(rig, asked, corrected):
    (lines,) = corrections(rig, [f"#SBATCH {option}" for option in asked])
    assert lines == [f"#SBATCH {option}" for option in corrected]
    assert corrections(rig, lines) == []
