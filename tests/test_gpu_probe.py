"""The real nvidia-ml-py, sent to a Python that lacks it, against a stand-in for the driver."""

from pathlib import Path

import pytest

from tests.support.host import (
    IGNORING_THIS_MACHINE,
    needs_no_nvidia_card,
    needs_x86,
    skip_if_installed,
)
from tests.support.patients import tampering
from tests.support.program import check_json, doctor
from tests.support.snapshots import A100, edit
from tfdoctor.collect.probes.live import gpus_to_touch
from tfdoctor.model.gpus import selected_gpus


def machine(patient, *arguments, **variables):
    return doctor("snapshot", "--python", patient.python, *arguments, **variables).json["machine"]


def test_cards_and_driver(patient, driver):
    found = machine(patient, **driver)
    assert (found["driver"]["version"], found["driver"]["highest_cuda"]) == ("550.54.15", "12.4")
    assert found["gpus"][1] == {
        "index": 1,
        "uuid": "GPU-2000",
        "name": "NVIDIA A100-SXM4-40GB",
        "memory_mib": 40960,
        "compute_capability": "8.0",
        "held_exclusively": False,
        "free_mib": 39936,
        "is_prohibited": False,
        "is_lost": False,
        "mig_devices": None,
        "ecc_errors": 0,
        "has_failed_memory": False,
        "load": {
            "utilization": 0,
            "mhz": 210,
            "max_mhz": 1410,
            "link_generation": 1,
            "max_link_generation": 4,
            "link_width": 8,
            "max_link_width": 16,
            "slowdowns": [],
        },
    }


def test_an_unsupported_field_is_unknown_and_the_card_stays(patient, driver):
    card = machine(patient, NVML_PLAYS="unsupported", **driver)["gpus"][0]
    assert card["memory_mib"] == {"unknown": "NVIDIA's driver answered NotSupported"}
    assert card["name"] == "NVIDIA A100-SXM4-40GB"


@needs_no_nvidia_card
def test_a_login_node_with_the_libraries_but_no_card_is_no_fault(driver):
    outcome = check_json("--quick", NVML_PLAYS="not-loaded", **driver)
    assert (outcome.rules, outcome.json["snapshot"]["machine"]["gpus"]) == ([], [])


@pytest.mark.parametrize("via", [[], ["--via", "env"]], ids=["direct", "via"])
@pytest.mark.parametrize(("fault", "why"), [("hang", "no answer within 3 s"), ("crash", "SIGSEGV")])
def test_a_driver_that_hangs_or_crashes_is_unknown_and_the_rest_stands(driver, via, fault, why):
    options = ("--quick", "--timeout", 3, *IGNORING_THIS_MACHINE, *via)
    outcome = doctor("check", *options, NVML_PLAYS=fault, **driver)
    assert outcome.code == 0
    assert "unknown GPU reading NVIDIA's driver failed" in outcome.words
    assert why in outcome.words
    assert "ok CPU" in outcome.words


@needs_x86  # The wheel for Arm has no CUDA.
def test_the_real_tensorflow_without_cuda_skips_the_cards_and_a_held_one_is_left_alone(
    driver, tmp_path
):
    skip_if_installed("libcudnn.so.9")
    record_selection = """
        import os
        real = tf.config.list_logical_devices
        def spy(*kind):
            open("selection", "w").write(os.environ["CUDA_VISIBLE_DEVICES"])
            return real(*kind)
        tf.config.list_logical_devices = spy
    """
    spying = tampering(tmp_path / "site", record_selection)
    outcome = check_json(NVML_PLAYS="exclusive", **driver, **spying)
    assert outcome.rules == ["gpu.library-missing", "gpu.exclusive-mode"]
    assert "libcudnn.so.9" in outcome.findings[0]["culprits"]
    assert "'tensorflow[and-cuda]==" in outcome.findings[0]["fix"]["commands"][-1]
    assert Path("selection").read_text() == "GPU-2000"


def test_a_gpu_gets_a_convolution_and_a_compiled_op(tmp_path):
    """The real ops, on a second CPU device that goes by a GPU's name."""
    disguise = """
        import sys, types
        cpu = tf.config.list_physical_devices("CPU")[0]
        two = [tf.config.LogicalDeviceConfiguration()] * 2
        tf.config.set_logical_device_configuration(cpu, two)
        worker, place = sys.modules["_tfdoctor_worker.live"], tf.device
        name = worker.short_name
        worker.short_name = lambda device: name(device).replace("CPU:1", "GPU:0")
        worker._description = lambda *_: None
        tf.device = lambda device: place(device.replace("GPU:0", "CPU:1"))
    """
    devices = check_json(**tampering(tmp_path / "sound", disguise)).json["snapshot"]
    assert devices["environment"]["live"]["devices"][1]["further_ops"] == {
        "convolution": None,
        "XLA": None,
    }
    wrong = disguise + "    tf.nn.conv2d = lambda image, *_: image + 0"
    finding = check_json(**tampering(tmp_path / "wrong", wrong)).finding
    assert finding["title"] == "TensorFlow lists GPU:0, but cannot convolve on it"


CARDS = (A100, edit(A100, index=1, uuid="GPU-bbbb"))


@pytest.mark.parametrize(
    ("selection", "indices"),
    [
        (None, [0, 1]),
        ("", []),
        ("-1", []),
        ("NoDevFiles", []),
        ("1, 0", [1, 0]),
        ("0,7,1", [0]),
        ("GPU-bb", [1]),
        ("MIG-1234", [0, 1]),
    ],
)
def test_cuda_visible_devices(selection, indices):
    assert [gpu.index for gpu in selected_gpus(CARDS, selection)] == indices


def test_leaving_a_card_alone_never_reveals_one_that_the_user_hid():
    cards = (edit(CARDS[0], held_exclusively=True), CARDS[1])
    assert gpus_to_touch(cards, "0") == []
    assert gpus_to_touch(cards, "1") is None
