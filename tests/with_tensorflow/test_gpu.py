"""The real TensorFlow beside a stand-in for NVIDIA's driver."""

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
        "element-wise": None,
        "convolution": None,
        "XLA": None,
        "training": None,
    }
    wrong = disguise + "    tf.nn.conv2d = lambda image, *_: image + 0"
    finding = check_json(**tampering(tmp_path / "wrong", wrong)).finding
    assert finding["title"] == "TensorFlow lists GPU:0, but cannot convolve on it"
