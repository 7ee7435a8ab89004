"""Each rule has a snapshot that fires it alone, and a near miss on which it is silent."""

import pytest

from tests.support.in_process import listed_rules
from tests.support.judging import alarms, report_on, rules_fired
from tests.support.snapshots import (
    HEALTHY,
    edit,
    quick,
    saved,
    with_card,
    with_failed_import,
    with_package,
    with_variables,
)
from tests.unit.diagnose.check.cases import (
    CARD,
    CASES,
    CPU_BUILD,
    NO_AVX,
    NO_CUDNN,
    NO_TENSORFLOW,
    NUMPY_2,
    SIGILL,
    with_others,
    zoo,
)
from tfdoctor.model.allocation import Job
from tfdoctor.model.cuda import Library
from tfdoctor.model.environment import OtherPython
from tfdoctor.model.findings import Severity
from tfdoctor.model.live import Failure


@pytest.mark.parametrize("rule", CASES)
def test_every_rule_is_explained_and_has_a_firing_and_a_silent_case(rule):
    firing, silent = CASES[rule]
    (finding,) = report_on(firing).findings
    assert finding.rule == rule
    assert all([finding.title, finding.evidence, finding.culprits, finding.fix.summary])
    assert rules_fired(silent) == []
    assert listed_rules()[rule]["description"]


@pytest.mark.parametrize("name", ["tf2.4-healthy", "tf2.15-healthy", "tf2.22-healthy"])
def test_healthy_environments_are_silent_and_fully_checked(name):
    report = report_on(saved(name))
    assert (report.findings, report.unknown) == ((), ())
    assert rules_fired(quick(saved(name))) == []


def test_numpy_2_is_the_cause_and_the_failed_import_follows_from_it():
    (finding,) = report_on(NUMPY_2).findings
    assert finding.title == "tensorflow 2.10.1 cannot run with numpy 2.2.6"
    assert finding.culprits == ("numpy",)
    assert finding.consequences[0].startswith("`import tensorflow` fails with TypeError")
    assert rules_fired(quick(NUMPY_2)) == ["packages.numpy-abi"]


@pytest.mark.parametrize(
    ("tensorflow", "numpy", "fires"),
    [
        ("2.6.5", "1.24.0", True),
        ("2.6.5", "1.23.5", False),
        ("2.7.0", "1.24.0", False),
        ("2.16.2", "2.0.0rc1", True),
        ("2.15.0.dev20230901+site", "2.1.0", True),
        ("2.18.0", "2.0.2", False),
    ],
)
def test_numpy_limits(tensorflow, numpy, fires):
    snapshot = with_package(with_package(quick(HEALTHY), "tensorflow", tensorflow), "numpy", numpy)
    assert ("packages.numpy-abi" in rules_fired(snapshot)) is fires


def test_a_working_import_outranks_the_matrix():
    assert rules_fired(with_package(HEALTHY, "protobuf", "3.19.6")) == []


def test_a_release_newer_than_the_matrix_is_judged_from_its_own_metadata():
    future = with_package(quick(zoo("2.22")), "tensorflow", "2.99.0", requires=("numpy>=9",))
    assert rules_fired(future) == ["packages.numpy-abi", "packages.newer-than-matrix"]


def test_the_wheels_limits_do_not_apply_to_condas_builds():
    assert (
        rules_fired(with_package(quick(NUMPY_2), "tensorflow", "2.10.1", installer="conda")) == []
    )


def test_an_environment_whose_python_was_upgraded_under_it():
    stale = OtherPython(
        "this environment", "/env", True, "/env/lib/python3.1/site-packages/tensorflow"
    )
    (finding,) = report_on(with_others(NO_TENSORFLOW, stale)).findings
    assert finding.title == "TensorFlow was installed here for another version of Python"


def test_tf_keras_does_not_bring_a_second_tensorflow():
    snapshot = with_package(
        zoo("2.19-legacy-no-tf-keras"), "tensorflow-cpu", "2.19.1", "tensorflow"
    )
    (command,) = report_on(snapshot).findings[0].fix.commands
    assert command.endswith("pip install --no-deps 'tf-keras==2.19.*'")


def test_a_metal_plug_in_for_another_tensorflow():
    failure = Failure("raised", "NotFoundError: Symbol not found", named=("tensorflow-metal",))
    mac = edit(
        zoo("2.19-legacy-keras"),
        environment__os__family="Darwin",
        machine__cpu__architecture="arm64",
    )
    (finding,) = report_on(
        with_failed_import(with_package(mac, "tensorflow-metal", "1.1.0"), failure)
    ).findings
    assert "'tensorflow-metal==1.2.*'" in finding.fix.commands[0]


@pytest.mark.parametrize(
    ("snapshot", "why"),
    [
        (with_package(HEALTHY, "tensorflow", "banana"), "not a version number"),
        (with_package(HEALTHY, "ml-dtypes", "0.2.0"), "only an import shows"),
        (with_package(HEALTHY, "tensorflow-text", "2.21.1"), "only an import shows"),
    ],
)
def test_versions_that_cannot_be_judged_are_unknown(snapshot, why):
    report = report_on(quick(snapshot))
    assert report.findings == ()
    assert any(entry.what == "package versions" and why in entry.why for entry in report.unknown)


@pytest.mark.parametrize("details", [{"installer": "conda"}, {"from_index": False}])
def test_another_build_may_not_need_avx(details):
    def built(snapshot):
        return with_package(edit(snapshot, **NO_AVX), "tensorflow", "2.22.0", **details)

    assert rules_fired(built(quick(HEALTHY))) == []
    assert rules_fired(built(SIGILL)) == ["cpu.missing-instructions"]


def test_arm_has_no_avx_to_miss():
    assert rules_fired(quick(edit(HEALTHY, machine__cpu__architecture="aarch64", **NO_AVX))) == []


def test_wsl2_takes_the_windows_driver_floor():
    linux = quick(with_card(HEALTHY, driver="527.41"))
    wsl = edit(linux, machine__kernel__wsl=2)
    assert (rules_fired(linux), rules_fired(wsl)) == ([], ["gpu.driver-too-old"])
    assert "528.33 or later in Windows" in report_on(wsl).findings[0].fix.summary


def test_an_old_driver_is_not_judged_beside_cuda_compat():
    compat = (
        Library("libcuda.so.1", "/usr/local/cuda-12.5/compat"),
        *CARD.environment.cuda_libraries,
    )
    report = report_on(
        quick(edit(with_card(HEALTHY, "470.57.02"), environment__cuda_libraries=compat))
    )
    assert report.findings == ()
    assert any("cuda-compat" in entry.why for entry in report.unknown)


@pytest.mark.parametrize(
    ("version", "asked_for"),
    [("2.22.0", "tensorflow[and-cuda]==2.22.0"), ("2.21.0", "nvidia-cudnn-cu12")],
)
def test_the_cuda_extra_is_offered_only_where_it_works(version, asked_for):
    requires = HEALTHY.environment.package("tensorflow").requires
    snapshot = with_package(edit(CARD, **NO_CUDNN), "tensorflow", version, requires=requires)
    (finding,) = report_on(snapshot).findings
    assert finding.culprits == ("libcudnn.so.9", "nvidia-cudnn-cu12")
    assert asked_for in finding.fix.commands[0]


def test_a_cpu_wheel_is_removed_before_the_cuda_one_takes_its_folder():
    snapshot = with_package(edit(CARD, **CPU_BUILD), "tensorflow-cpu", "2.22.0", "tensorflow")
    uninstall, install = report_on(snapshot).findings[0].fix.commands
    assert uninstall.endswith("pip uninstall --yes tensorflow-cpu")
    assert install.endswith("pip install 'tensorflow[and-cuda]==2.22.0'")


def test_a_job_is_not_told_to_take_a_gpu_that_it_was_not_given():
    job = edit(CARD, allocation__job=Job("Slurm"))
    (finding,) = report_on(with_variables(job, CUDA_VISIBLE_DEVICES="")).findings
    assert (finding.severity, finding.fix.commands) == (Severity.INFO, ())


@pytest.mark.parametrize("value", ["", "0", "-8", "many", "8.5", "٨", "9" * 5000])
def test_junk_in_a_thread_variable_is_no_oversubscription(value):
    assert alarms(with_variables(HEALTHY, OMP_NUM_THREADS=value)) == []
