"""The real nvidia-ml-py, sent to a Python that lacks it, against a stand-in for the driver."""

import os

import pytest

from tests.support.program import check_json, doctor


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
        "mig_slices": None,
        "has_other_users": False,
    }


def test_an_unsupported_field_is_unknown_and_the_card_stays(patient, driver):
    card = machine(patient, NVML_PLAYS="unsupported", **driver)["gpus"][0]
    assert card["memory_mib"] == {"unknown": "NVIDIA's driver answered NotSupported"}
    assert card["name"] == "NVIDIA A100-SXM4-40GB"


def test_a_name_that_is_no_text_costs_no_other_fact(patient, driver):
    card = machine(patient, NVML_PLAYS="no-text", **driver)["gpus"][0]
    assert "no text" in card["name"]["unknown"]
    assert (card["memory_mib"], card["compute_capability"]) == (40960, "8.0")


def test_an_unsupported_reading_costs_no_other_of_the_load(patient, driver):
    load = machine(patient, NVML_PLAYS="no-link", **driver)["gpus"][0]["load"]
    assert (load["utilization"], load["mhz"], load["link_width"]) == (99, 1410, None)


def test_an_mps_server_does_not_hold_its_card(patient, driver, tmp_path):
    def is_held(plays):
        pipes = {"CUDA_MPS_PIPE_DIRECTORY": tmp_path}
        return machine(patient, NVML_PLAYS=plays, **pipes, **driver)["gpus"][0]["held_exclusively"]

    assert (is_held("exclusive"), is_held("mps")) == (True, False)
    os.mkfifo(tmp_path / "control")
    assert not is_held("exclusive")


def test_whose_processes_are_on_a_card(patient, driver):
    own = machine(patient, NVML_PROCESS=os.getpid(), **driver)["gpus"][0]
    unseen = machine(patient, NVML_PROCESS=1 << 30, **driver)["gpus"][0]
    assert (own["has_other_users"], unseen["has_other_users"]) == (False, None)


@pytest.mark.parametrize(
    ("device", "gib", "is_met"),
    [
        ("MIG-10", 20, True),
        ("MIG-10", 40, False),
        ("MIG-11", 10, True),
        ("MIG-11", 20, False),
        (None, 20, False),
    ],
)
def test_under_mig_a_requirement_is_held_against_the_slice(patient, driver, device, gib, is_met):
    variables = {**driver, "NVML_PLAYS": "mig", "CUDA_VISIBLE_DEVICES": device}
    arguments = ("--python", patient.python, "--quick", "--require", f"gpu-memory>={gib}")
    about_it = [rule for rule in check_json(*arguments, **variables).rules if "policy" in rule]
    assert about_it == ([] if is_met else ["policy.unmet"])
