"""Package metadata, and what lies around a real environment."""

import pytest

from tests.support.patients import Patient
from tests.support.program import doctor


def test_cuda_libraries_are_found_where_the_loader_looks(patient, tmp_path):
    patient.add_tensorflow()
    from_pip, from_module = patient.site_packages / "nvidia/cudnn/lib", tmp_path / "cuda[12]"
    for folder, name in ((from_pip, "libcudnn.so.9"), (from_module, "libcublas.so.12")):
        folder.mkdir(parents=True)
        (folder / name).touch()
    (from_module / "libcufft.so.11").symlink_to("gone")
    outcome = doctor("snapshot", "--quick", "--python", patient.python, LD_LIBRARY_PATH=from_module)
    found = outcome.json["environment"]["cuda_libraries"]
    ours = [library for library in found if library["folder"].startswith(str(tmp_path))]
    assert [(library["name"], library["folder"], library["is_searched"]) for library in ours] == [
        ("libcublas.so.12", str(from_module), True),
        ("libcudnn.so.9", str(from_pip), False),  # No binary of this TensorFlow leads there.
    ]


def test_odd_package_metadata(patient):
    site = patient.site_packages
    (patient.add_metadata("Local.Build", "1.0+site") / "direct_url.json").write_text("{}")
    (patient.add_metadata("damaged", "2.0") / "METADATA").write_bytes(b"\xff\xfe\0")
    (patient.add_metadata("crlf", "3") / "METADATA").write_bytes(
        b"\xef\xbb\xbfname: CRLF\r\nVersion: 3.0\r\n\r\nVersion: in the description"
    )
    (site / "legacy-4.0-py3.7.egg-info").write_text("Name: legacy\nVersion: 4.0\n")
    (site / "nameless.egg-info").mkdir()
    patient.add_metadata("numpy", "2.0").rename(site / "~umpy-2.0.dist-info")
    packages = doctor("snapshot", "--python", patient.python).json["environment"]["packages"]
    assert {
        package["name"]: (package["version"], package["from_index"]) for package in packages
    } == {
        "local-build": ("1.0+site", False),
        "damaged": ("2.0", True),
        "crlf": ("3.0", True),
        "legacy": ("4.0", True),
        "nameless": ("unknown", True),
    }


def test_a_failure_that_nothing_knows_names_the_owner_of_the_failing_file(patient):
    patient.add_tensorflow("import helper")
    (patient.site_packages / "helper.py").write_text("1 / 0")
    (patient.add_metadata("odd-name", "1") / "RECORD").write_text("helper.py,,5\nnot a row\n")
    finding = doctor("check", "--format", "json", "--python", patient.python).finding
    assert (finding["rule"], finding["culprits"]) == ("import.failed", ["odd-name"])


@pytest.mark.parametrize("source", ["1 / 0", None], ids=["fails", "is-gone"])
def test_a_package_without_a_record_still_owns_its_module(patient, source):
    patient.add_tensorflow("import helper")
    (patient.add_metadata("odd-name", "1") / "top_level.txt").write_text("helper\n")
    if source:
        (patient.site_packages / "helper.py").write_text(source)
    finding = doctor("check", "--format", "json", "--python", patient.python).finding
    assert finding["culprits"][0] == "odd-name"


@pytest.mark.parametrize("old_record", [None, "tensorflow/__init__.py,,999\n"])
def test_of_two_listed_versions_the_files_decide(patient, old_record):
    patient.add_tensorflow("pass")
    (patient.site_packages / "tensorflow-2.22.0.dist-info/RECORD").write_text(
        "tensorflow/__init__.py,,4\n"
    )
    old = patient.add_metadata("tensorflow", "2.13.0")
    if old_record:
        (old / "RECORD").write_text(old_record)
    outcome = doctor("check", "--quick", "--format", "json", "--python", patient.python)
    assert (outcome.code, outcome.rules) == (0, ["packages.leftover-metadata"])
    assert outcome.finding["fix"]["commands"] == [f"rm -r {old}"]


def test_deleted_tests_are_not_blamed_for_a_failure(patient):
    patient.add_tensorflow("1 / 0")
    record = "tensorflow/__init__.py,,5\ntensorflow/tests/slow_test.py,,9\n"
    (patient.site_packages / "tensorflow-2.22.0.dist-info" / "RECORD").write_text(record)
    assert doctor("check", "--format", "json", "--python", patient.python).rules == [
        "import.failed"
    ]


def test_pip_and_python_of_different_environments(patient, tmp_path):
    other = Patient(tmp_path / "other")
    other.add_tensorflow()
    (other.folder / "bin" / "pip").symlink_to(other.python)
    path = f"{patient.python.parent}:{other.python.parent}"
    finding = doctor("check", "--format", "json", "--python", "python", PATH=path).finding
    assert finding["rule"] == "python.wrong-interpreter"
    assert finding["fix"]["commands"] == [f'export PATH={other.folder}/bin:"$PATH"']


def test_a_kernel_of_this_environments_name_that_starts_another_python(patient, tmp_path):
    patient.add_tensorflow()
    for name, text in (
        ("env", '{"argv": ["/gone/bin/python", "-m", "ipykernel_launcher"]}'),
        ("bad", "["),
    ):
        (tmp_path / "kernels" / name).mkdir(parents=True)
        (tmp_path / "kernels" / name / "kernel.json").write_text(text)
    arguments = ("check", "--quick", "--format", "json", "--python", patient.python)
    finding = doctor(*arguments, JUPYTER_DATA_DIR=tmp_path).finding
    assert (finding["rule"], finding["severity"]) == ("python.notebook-kernel", "warning")
