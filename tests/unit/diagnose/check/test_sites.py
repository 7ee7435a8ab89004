"""Storage, InfiniBand, modules and images."""

import pytest

from tests.support.judging import report_on
from tests.support.sites import MODULE, under_a_module, with_folder, with_ports, without_its_folder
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


def test_a_module_for_another_python_that_has_the_only_tensorflow_is_kept():
    snapshot = under_a_module(HEALTHY, "2.22.1", "3.11")
    (outside,) = snapshot.environment.outside_folders
    alone = edit(snapshot, environment__outside_folders=(edit(outside, hides=()),))
    (finding,) = report_on(with_failed_import(alone, Failure("raised", "ImportError"))).findings[:1]
    assert finding.fix.commands == ("python3.11 -m venv tf-env",)


@pytest.mark.parametrize(
    ("obstacle", "words"), [("missing", "does not exist"), ("forbidden", "may not read")]
)
def test_a_folder_out_of_reach_is_why_tensorflow_is_missing(obstacle, words):
    in_a_module = without_its_folder(obstacle, "/apps/ml", module="ml/1")
    for snapshot in (without_its_folder(obstacle), in_a_module):
        (finding,) = report_on(snapshot).findings
        assert words in finding.title


@pytest.mark.parametrize("name", ["TensorFlow/24.03", "TensorFlow-Datasets/2.1", "TensorFlow/2"])
def test_other_numbers_in_a_modules_name_are_not_tensorflows(name):
    assert report_on(edit(HEALTHY, module=name)).findings == ()


def test_a_modules_fault_is_mended_in_the_module():
    broken = without_its_folder(None, module="TensorFlow/2.15")
    (finding,) = report_on(edit(broken, environment__python__writable=False)).findings
    assert "Rebuild TensorFlow/2.15" in finding.fix.summary
    assert finding.fix.commands == ()


def test_bytecode_is_compiled_where_tensorflow_lies():
    snapshot = under_a_module(HEALTHY, HEALTHY.environment.versions["tensorflow"], "3.12")
    (finding,) = report_on(edit(snapshot, environment__tensorflow__lacks_bytecode=True)).findings
    assert finding.fix.commands[0].endswith(f" {MODULE}")


def test_a_stale_folder_of_something_else_is_not_blamed():
    (finding,) = report_on(without_its_folder("missing", "/home/me/old-project")).findings
    assert finding.rule == "packages.tensorflow-missing"
