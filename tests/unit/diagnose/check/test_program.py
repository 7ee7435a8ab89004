"""How a run of the user's command is judged, and what the verdict then says."""

import pytest

from tests.support.judging import report_on
from tests.support.programs import PASSED, failed, with_dependent, with_program
from tests.support.snapshots import HEALTHY, edit, quick, trained, with_package
from tfdoctor.knowledge.warnings import is_a_reinterpretation
from tfdoctor.model.live import Failure
from tfdoctor.report.check import check_screen

SEGFAULT = Failure("crashed", "the process died of SIGSEGV", signal="SIGSEGV")
NUMPY_1 = with_package(HEALTHY, "numpy", "1.26.4")


def verdict(snapshot):
    return " ".join(check_screen(report_on(snapshot)).plain_text().split())


def test_a_numpy_below_the_binaries_floor_is_the_one_cause_of_both_crashes():
    crashed = edit(PASSED, ending="failed", failure=SEGFAULT)
    (finding,) = report_on(with_program(crashed, trained(NUMPY_1, SEGFAULT))).findings
    assert (finding.rule, finding.culprits) == ("packages.numpy-abi", ("numpy",))
    assert {effect.rule for effect in finding.effects} == {"runtime.op-failed", "program.failed"}


def test_that_floor_holds_without_an_import_and_yields_to_a_step_that_trained():
    assert [finding.rule for finding in report_on(quick(NUMPY_1)).findings] == [
        "packages.numpy-abi"
    ]
    assert report_on(trained(NUMPY_1)).findings == ()


@pytest.mark.parametrize(
    ("run", "rule"),
    [
        (failed("KeyError: 'acc'", uses=("keras",)), "program.failed"),
        (failed("KeyError: 'acc'"), "program.own-mistake"),
        (failed("ImportError: libcudnn.so.8: No such file or directory", "lab"), "program.failed"),
        (failed("FileNotFoundError: /e/site-packages/lab/words.txt", "lab"), "program.failed"),
        (failed("EOFError: Ran out of input", "lab"), "program.failed"),
        (failed("Exception: URL fetch failure on https://h/w.h5", "keras"), "program.lacks-input"),
    ],
)
def test_whose_fault_it_is(run, rule):
    assert [finding.rule for finding in report_on(with_program(run)).findings] == [rule]


def test_a_package_that_fails_as_the_command_does_is_not_a_second_finding():
    run = failed("KeyError: 'x'", "lab")
    (finding,) = report_on(with_program(run, with_dependent(run))).findings
    assert (finding.rule, finding.effects[0].rule) == ("program.failed", "import.package-failed")


@pytest.mark.parametrize(
    ("snapshot", "words"),
    [
        (HEALTHY, "`tfdoctor check -- CMD` tries your own program. TensorFlow works, on the CPU"),
        (with_program(PASSED), "only; your command exited with 0: no error"),
        (with_program(failed("KeyError: 'x'", "lab")), "only; your command failed: 1 error"),
        (with_program(edit(PASSED, ending="computing")), "your command was still computing: no"),
        (with_dependent(failed("KeyError: 'x'", "lab")), "lab cannot be imported: 1 warning"),
        (with_dependent(edit(PASSED, keras_backend="jax")), "Keras runs on jax for lab: no error"),
    ],
)
def test_the_verdict_says_what_was_run(snapshot, words):
    assert words in verdict(trained(snapshot))


@pytest.mark.parametrize(
    ("line", "counts"),
    [
        (
            "WARNING:absl:`lr` is deprecated in Keras optimizer, please use "
            "`learning_rate` or use the legacy optimizer",
            True,
        ),
        ("UserWarning: Argument `decay` is no longer supported and will be ignored.", True),
        ("UserWarning: The `lr` argument is deprecated, use `learning_rate` instead.", False),
        ("UserWarning: `shuffle=True` was passed, but will be ignored", False),
        ("W0000 gpu_device.cc:2 Ignoring visible gpu device with `cuda` option; warning", False),
    ],
)
def test_which_warnings_change_the_science(line, counts):
    assert is_a_reinterpretation(line) is counts


def test_an_error_that_tensorflow_prints_itself_is_not_blamed_on_each_importer():
    error = "ImportError: numpy.core.multiarray failed to import"
    snapshot = with_dependent(edit(PASSED, printed_errors=(error,)))

    def rules(snapshot):
        return [finding.rule for finding in report_on(snapshot).findings]

    assert "import.package-failed" in rules(snapshot)
    assert "import.package-failed" not in rules(edit(snapshot, environment__live__output=error))


def test_a_carriage_return_in_a_files_name_is_no_missing_file():
    run = failed(r"FileNotFoundError: [Errno 2] No such file or directory: 'data.csv\r'")
    (finding,) = report_on(with_program(run)).findings
    assert "dos2unix" in finding.fix.summary
