"""The real nvidia-ml-py, sent to a Python that lacks it, against a stand-in for the driver."""

from tests.support.program import doctor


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
