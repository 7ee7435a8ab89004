"""A real root file system that has only Python and a CUDA 12 TensorFlow."""

import os
import shutil

import pytest

from tests.support.images import make_root
from tests.support.machines import GPU_NODE
from tests.support.program import check_json
from tests.support.runs import save
from tests.support.snapshots import edit
from tfdoctor.model.gpus import Driver


@pytest.fixture(scope="module")
def via(tmp_path_factory):
    if os.geteuid() or not all(map(shutil.which, ("debootstrap", "bwrap", "apt-get"))):
        pytest.skip("needs root on Debian, with debootstrap and bubblewrap")
    root = tmp_path_factory.mktemp("image")
    make_root(root, "tensorflow[and-cuda]==2.22.0")
    mounts = "--proc /proc --dev /dev --ro-bind /sys /sys --tmpfs /tmp"
    yield f"bwrap --ro-bind {root} / {mounts} --clearenv --setenv PATH /usr/bin --chdir /"
    shutil.rmtree(root)


def test_the_image_is_gated(via):
    passed = check_json("--via", via, "--require", "tensorflow==2.22.*")
    assert passed.code == 0, passed.findings
    assert passed.json["snapshot"]["environment"]["live"]["devices"][0]["failure"] is None
    assert check_json("--via", via, "--require", "tfdoctor").code == 1


@pytest.mark.parametrize(
    ("driver", "cuda", "errors"),
    [("470.57.02", "11.4", ["gpu.driver-too-old", "policy.unmet"]), ("580.65.06", "13.0", [])],
)
def test_the_image_against_a_nodes_driver(via, driver, cuda, errors):
    node = save("node.json", edit(GPU_NODE, machine__driver=Driver(driver, cuda, driver)))
    outcome = check_json("--via", via, "--hardware", node, "--require", "gpu")
    assert [
        finding["rule"] for finding in outcome.findings if finding["severity"] == "error"
    ] == errors
    assert outcome.code == bool(errors)
