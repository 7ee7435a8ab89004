"""Storage, InfiniBand, modules and images."""

import pytest

from tests.support.judging import report_on
from tests.support.sites import under_a_module, with_folder, with_ports
from tests.support.snapshots import HEALTHY, edit, saved, with_failed_import, with_variables
from tests.unit.diagnose.check.machine_cases import WORKING
from tfdoctor.collect.probes.fabric import read_ports
from tfdoctor.collect.probes.storage import mount_under
from tfdoctor.model.fabric import Port
from tfdoctor.model.live import Failure


@pytest.mark.parametrize(
    ("state", "titles"),
    [
        ({"free_mib": 3}, ["The disk is full under the current folder"]),
        ({"free_inodes": 0}, ["There is no room for more files under the current folder"]),
        ({"write_error": "EDQUOT"}, ["Your quota is used up under the current folder"]),
        ({"free_mib": 64, "total_mib": 64}, []),
        ({"free_inodes": None, "total_inodes": None}, []),
        ({"write_error": "EACCES"}, []),
    ],
)
def test_no_room(state, titles):
    findings = report_on(with_folder("current folder", **state)).findings
    assert [finding.title for finding in findings] == titles


def test_the_nearest_and_latest_mount_counts():
    mounted = "a / ext4 rw 0 0\nb /home autofs rw 0 0\nc /home nfs4 rw,hard 0 0\nd /ho xfs rw 0 0"
    assert mount_under("/home/me", mounted) == ("nfs4", ["rw", "hard"])
    assert mount_under("/house", mounted)[0] == "ext4"
    assert mount_under("/home", "") == (None, [])


def test_ports_are_read_from_sys_without_those_of_ethernet():
    listed = {
        "mlx5_0": ("4: ACTIVE", "100 Gb/sec (4X EDR)", "InfiniBand"),
        "mlx5_1": ("1: DOWN", "2.5 Gb/sec (1X SDR)", "InfiniBand"),
        "mlx5_2": ("4: ACTIVE", "25 Gb/sec (1X EDR)", "Ethernet"),
    }
    files = {
        f"sys/class/infiniband/{card}/ports/1/{name}": f"{text}\n"
        for card, texts in listed.items()
        for name, text in zip(("state", "rate", "link_layer"), texts, strict=True)
    }
    assert read_ports(files) == (Port("mlx5_0:1", "ACTIVE", 100), Port("mlx5_1:1", "DOWN", 2.5))


def test_a_variable_that_keeps_nccl_off_infiniband_is_unset():
    node = with_ports(100, snapshot=with_variables(WORKING, NCCL_IB_DISABLE="1"))
    (finding,) = report_on(node).findings
    assert finding.fix.commands == ("unset NCCL_IB_DISABLE",)


def test_a_module_for_another_python_is_the_cause_of_the_failed_import():
    snapshot = under_a_module(HEALTHY, "2.22.1", "3.11")
    file = f"{snapshot.environment.tensorflow.location}/python/pywrap_tensorflow.py"
    failure = Failure("raised", "ImportError: undefined symbol: _PyUnicode_Ready", files=(file,))
    (finding,) = report_on(with_failed_import(snapshot, failure)).findings
    assert finding.title == "PYTHONPATH leads to packages for Python 3.11, and this is 3.12"
    assert finding.fix.commands == ("unset PYTHONPATH",)


@pytest.mark.parametrize(
    ("place", "recipe", "start"),
    [
        ({"via": "apptainer exec --nv tf.sif"}, "%post", "/usr/bin/python3 -m pip install"),
        ({"environment__os__container": "Apptainer"}, "%post", "/usr/bin/python3 -m pip install"),
        ({"via": "docker run -i --rm tf"}, "Dockerfile", "RUN /usr/bin/python3 -m pip install"),
        ({"via": "ch-run /images/tf --"}, "Dockerfile", "RUN /usr/bin/python3 -m pip install"),
    ],
)
def test_a_fault_in_an_image_gets_the_line_for_its_recipe(place, recipe, start):
    image = edit(
        saved("tf2.10-numpy2"),
        environment__python__executable="/usr/bin/python3",
        environment__python__layout="system",
        environment__python__externally_managed=True,
        environment__python__tools=(),
        **place,
    )
    fix = report_on(image).findings[0].fix
    assert recipe in fix.summary
    assert fix.commands[-1].startswith(start)
    assert fix.commands[-1].endswith("--break-system-packages")
