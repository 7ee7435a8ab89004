"""What `explain` concludes from a log, alone and against an environment."""

import json
import re
import shlex

import pytest

from tests.support.judging import explained, report_on
from tests.support.logs import LOGS, OWN_BUG, SITE, explanation_of, first, log_alarms, traceback
from tests.support.report_families import ONCE_MISSED, WITHOUT_ITS_CAUSE, is_right
from tests.support.snapshots import (
    HEALTHY,
    quick,
    saved,
    with_card,
    with_failed_import,
    with_gpu_device,
    with_package,
)
from tests.unit.diagnose.check.cases import CASES
from tfdoctor.model.findings import Severity
from tfdoctor.model.live import Failure
from tfdoctor.report.explain import explanation_screen


def test_public_reports(shared):
    reports = json.loads((shared / "reports" / "reports.json").read_text())
    missed = [
        report["id"]
        for report in reports
        if not is_right(report, explained(report["log"]).findings)
    ]
    assert missed == [WITHOUT_ITS_CAUSE]


def test_public_reports_that_no_signature_of_a_message_covers(shared):
    for report in json.loads((shared / "reports" / "missed.json").read_text()):
        finding, (rule, words) = first(report["log"]), ONCE_MISSED[report["id"]]
        assert finding.rule == rule, report["id"]
        assert words in " ".join([finding.title, *finding.evidence, *finding.fix.commands])


def test_a_published_training_log_raises_no_alarm(shared):
    assert log_alarms((shared / "logs" / "train_log.txt").read_bytes()) == []


@pytest.mark.parametrize(
    "name", ["tf2.4-healthy", "tf2.15-healthy", "tf2.22-healthy", "tf2.22-cuda"]
)
def test_what_a_real_tensorflow_prints_on_a_cpu_is_harmless(name):
    explanation = explained(saved(name).environment.live.output)
    assert {finding.severity for finding in explanation.findings} == {Severity.INFO}
    assert explanation.unknown == ()


@pytest.mark.parametrize(
    ("name", "consequence"),
    [
        ("cudnn-version", "DNN library initialization failed"),
        ("driver-versions-differ", "CUDA_ERROR_NO_DEVICE"),
        ("cudnn-handle", "Failed to get convolution algorithm"),
        ("compiled-to-use", "Aborted (core dumped)"),
        ("libdevice-folder", "JIT compilation failed"),
        ("nccl-shared-memory", "ncclCommInitRank failed"),
        ("qemu", "compiled to use AVX"),
    ],
)
def test_what_follows_from_a_cause_stands_under_it(name, consequence):
    finding = first(LOGS[name])
    assert finding.severity is Severity.ERROR
    assert consequence in finding.consequences[0]


def test_a_known_version_mismatch_outranks_the_guess_at_memory():
    assert log_alarms(LOGS["cudnn-handle"] + LOGS["cudnn-version"]) == ["gpu.cudnn-mismatch"]


def test_what_ended_the_run_comes_before_what_it_survived():
    log = LOGS["retracing"] + LOGS["library-named"] + LOGS["slurm-oom"]
    assert log_alarms(log) == ["allocation.out-of-memory", "gpu.library-missing", "run.retracing"]


@pytest.mark.parametrize(
    ("log", "command"),
    [
        (LOGS["cudnn-version"], 'pip install "nvidia-cudnn-cu12==9.10.*"'),
        (LOGS["cudnn-version"].replace("9.10.2", "8.1.0"), '"cudnn>=8.1,<9" cudatoolkit=11.2'),
        (LOGS["tfp-too-new"], 'pip install "tensorflow-probability==0.23.*"'),
        (LOGS["tfp-too-new"].replace("2.15.1", "2.17.0"), '==0.24.*" "tf-keras==2.17.*"'),
        (LOGS["addons-unsupported"], '"tensorflow-addons==0.18.*"'),
        (LOGS["protobuf-old-code"], '"protobuf<3.21"'),
        (LOGS["protobuf-runtime-version"], '"protobuf>=5.27"'),
        (LOGS["protobuf-builder"], '"protobuf>=3.20,<3.21"'),
        ("TensorFlow version: 2.15.1\n" + LOGS["protobuf-builder"], '"protobuf>=3.20,<5.0.0dev"'),
        (LOGS["protobuf-code-too-old"], '"protobuf>=6.31.1,<7"'),
        (LOGS["numpy-1-binary"], '"numpy<2"'),
        (LOGS["numpy-1-binary"].replace("tensorflow", "pyarrow"), "--upgrade pyarrow"),
        (LOGS["undeclared-need"], '"setuptools"'),
        (LOGS["old-library"], "/opt/miniconda3/envs/a --channel conda-forge libstdcxx-ng"),
        (LOGS["xla-flags"], "unset XLA_FLAGS"),
        (LOGS["cudnn-handle"] + "cudart64_110.dll\n", 'set "TF_FORCE_GPU_ALLOW_GROWTH=true"'),
        (
            "TensorFlow version: 2.19.1\n" + LOGS["library-unnamed"],
            '"tensorflow[and-cuda]==2.19.1"',
        ),
        ("TensorFlow version: 2.15.1\n" + LOGS["ml-dtypes-too-old"], '"jax!=0.4.29,<0.4.35"'),
        ("TensorFlow version: 2.16.2\n" + LOGS["libdevice"], '"nvidia-cuda-nvcc-cu12"'),
    ],
    ids=lambda value: value[-30:],
)
def test_the_fix_draws_on_the_message_and_the_matrix(log, command):
    assert first(log).fix.commands[0].endswith(command)


def test_names_and_versions_come_from_the_message():
    assert first(LOGS["library-named"]).culprits == ("cublas64_11.dll", "cudnn64_8.dll")
    assert "CUDA 11.2 and cuDNN 8.1 for 2.5 to 2.11" in first(LOGS["library-named"]).evidence[-1]
    needs_another = LOGS["library-named"].replace(
        "dlerror: cudnn64_8.dll", "dlerror: libz.so.1: cannot open"
    )
    assert first(needs_another).culprits == ("cublas64_11.dll", "libz.so.1")
    assert first(LOGS["companion-symbol"]).culprits == ("tensorflow-addons",)
    assert "TensorFlow 2.10 is for Python 3.7 to 3.10." in first(LOGS["no-wheel"]).evidence


@pytest.mark.parametrize(
    ("library", "words"),
    [
        ("cudart64_101.dll", "CUDA 10.1 and its cuDNN, not the newest, and put them on PATH."),
        ("cudart64_90.dll", "CUDA 9.0 and"),
        ("libcudart.so.10.0", "CUDA 10.0 and"),
        ("libcudart.so.11.0", "CUDA 11 and its cuDNN, not the newest, and put them on LD_"),
    ],
)
def test_the_cuda_to_install_is_as_exact_as_the_librarys_name(library, words):
    log = f"Could not load dynamic library '{library}'\nCannot dlopen some GPU libraries."
    assert words in first(log).fix.summary


def test_a_consequence_is_kept_where_lines_end_in_a_carriage_return():
    log = LOGS["cudnn-version"] + "DNN library initialization failed\n"
    assert first(log.replace("\n", "\r")).consequences == first(log).consequences != ()


def test_no_fix_installs_what_this_tensorflow_forbids():
    fix = first("TensorFlow version: 2.19.1\n" + LOGS["protobuf-old-code"]).fix
    assert fix.commands == ('python -m pip install "protobuf<3.21"',)
    fix = first("TensorFlow version: 2.22.0\n" + LOGS["protobuf-old-code"]).fix
    assert (fix.summary, fix.commands) == (
        "Install a newer release of the package that raised it. This searches for one. Put the "
        "command that fails in place of CMD.",
        ("tfdoctor fix -- CMD",),
    )


def test_a_path_from_the_log_cannot_add_to_a_command():
    log = LOGS["old-library"].replace("/envs/a/", "/$(touch x); y/")
    assert shlex.split(first(log).fix.commands[0])[3] == "/opt/miniconda3/$(touch x); y"


def test_no_fix_gives_popular_advice_that_is_wrong():
    fixes = [explanation_of(name).findings[0].fix for name in LOGS]
    lines = "\n".join(line for fix in fixes for line in (*fix.commands, *fix.code))
    assert not re.search(
        r"KMP_DUPLICATE|pip install .?tensorflow-gpu|CUDA_DIR|/path/to|ONEDNN_OPTS", lines
    )
    assert "and-cuda" not in repr(first(LOGS["library-unnamed"] + "nvcuda.dll\n").fix)
    assert "a smaller batch size changes nothing" in first(LOGS["data-does-not-fit"]).evidence[1]


@pytest.mark.parametrize(
    ("name", "rule"),
    [("windows-runtime", "platform.windows-dll"), ("long-path", "platform.windows-long-paths")],
)
def test_a_signature_gives_the_command_that_its_rule_gives(name, rule):
    theirs = report_on(CASES[rule][0]).findings[0].fix.commands
    assert len(theirs) == 1
    assert [command.replace('"', "") for command in first(LOGS[name]).fix.commands] == [
        theirs[0].replace('"', "")
    ]


@pytest.mark.parametrize(
    ("log", "line"),
    [
        (OWN_BUG, "line 4: ValueError: Shapes (None, 1) and (None, 10) are incompatible"),
        (LOGS["numa"] + "Segmentation fault (core dumped)\n", "line 2: Segmentation fault"),
        ("F tensorflow/core/a.cc:4] Check failed: 1 == 2\nAborted\n", "Check failed: 1 == 2"),
        ("MeanError: 0.1\n" + traceback(("a.py", "go()"), ending="queue.Empty"), "queue.Empty"),
        ("OutOfRangeError: OUT_OF_RANGE: End of sequence\n", "OutOfRangeError"),
        ("`NotFoundError (see above for traceback): Key a not found`\n", "Key a not found"),
        (
            "ImportError: cannot import name 'a' from 'app.logging' (/app/logging.py)\n",
            "app.logging",
        ),
        ("ImportError: cannot import name 'a' from 'utils' (/app/utils.py)\n", "utils"),
        (traceback(("/app/random.py", "go()"), ending="KeyError: 3"), "KeyError: 3"),
        (
            traceback(("a.py", "import code"), ("/app/code.py", "go()"), ending="KeyError: 3"),
            "KeyError: 3",
        ),
        (
            "InvalidArgumentError: Graph execution error:\n\nDetected at node a\n"
            "indices[3] = 9 is not in [0, 5)\n\t [[{{node a}}]]\n",
            "indices[3] = 9 is not in [0, 5)",
        ),
        (
            "ValueError: Exception encountered when calling Sequential.call().\n\n"
            "expected axis -1 of input shape to have value 4\n",
            "expected axis -1",
        ),
        (
            traceback(("a.py", "name = names[0]"), ending="IndexError: list index out of range"),
            "list index out of range",
        ),
    ],
    ids=lambda value: value[-25:],
)
def test_an_unknown_failure_is_an_error_that_shows_its_line_and_blames_nothing(log, line):
    explanation = explained(log)
    assert log_alarms(log) == ["log.unknown-failure"]
    assert line in explanation.findings[0].evidence[0]
    assert explanation.findings[0].culprits == ()
    assert explanation.unknown


@pytest.mark.parametrize(
    "log",
    [
        "Epoch 1/2\nMeanSquaredError: 0.12\nError: 0.5\nprocesses killed: 0\nAborted runs: 0\n",
        traceback(("a.py", "model.fit(x)"), ending="KeyboardInterrupt"),
        "Process finished with exit code 0\n",
        "libcuda reported version is: 470.82.0\nkernel reported version is: 470.82\n",
        '"OOMKilled": false,\nexit code 1370\n',
        "n1:1:2 [0] NCCL WARN Failed to open libibverbs.so[.1]\n",
        'raise ImportError("Keras cannot be imported. Check that it is installed.")\n',
    ],
)
def test_near_misses_raise_no_alarm_and_do_not_read_as_fine(log):
    explanation = explained(log)
    assert explanation.findings == ()
    assert "does not show that all is well" in explanation_screen(explanation).plain_text()
    assert explanation.unknown


def test_a_line_that_only_speaks_of_an_error_is_shown_and_is_no_finding():
    explanation = explained(LOGS["registered-twice"] + "ERROR: the data set has no labels\n")
    assert [finding.severity for finding in explanation.findings] == [Severity.INFO]
    assert explanation.unknown[0].what == "Line 2: ERROR: the data set has no labels"


def test_source_code_in_a_notebooks_traceback_is_not_what_happened():
    log = (
        f"File {SITE}/tensorflow/python/util/lazy_loader.py:140, in _initialize(self)\n"
        '    139   "Your environment has TF_USE_LEGACY_KERAS set to True, but you "\n'
        "--> 140   go()\n\nKeyError: 'a'\n"
    )
    assert log_alarms(log) == ["log.unknown-failure"]


def test_a_known_message_does_not_account_for_an_unrelated_failure():
    assert log_alarms(LOGS["retracing"] + OWN_BUG) == ["log.unknown-failure", "run.retracing"]
    assert log_alarms(LOGS["library-named"] + OWN_BUG) == [
        "gpu.library-missing",
        "log.unknown-failure",
    ]
    much_later = LOGS["gpu-oom"] + "loss: 0.5\n" * 500 + OWN_BUG
    assert log_alarms(much_later) == ["gpu.out-of-memory", "log.unknown-failure"]
    beside = explained(LOGS["gpu-oom"] + OWN_BUG)
    assert [finding.rule for finding in beside.findings] == ["gpu.out-of-memory"]
    assert "ValueError: Shapes" in beside.unknown[0].what


@pytest.mark.parametrize("module", ["keras.src.engine", "tf_keras", "tensorflow.contrib"])
@pytest.mark.parametrize(
    ("form", "severity"),
    [
        ("Optional plug-in not loaded: {}", "warning"),
        ("Skipping the export ({})", "warning"),
        ("{}", "error"),
        ("ModuleNotFoundError: {}", "error"),
        ("The job failed with an error: {}", "error"),
    ],
)
def test_a_failed_import_that_the_program_caught_is_only_a_warning(module, form, severity):
    (finding,) = explained(form.format(f"No module named '{module}'")).findings
    assert finding.severity.value == severity


def test_a_warning_is_an_error_once_it_is_raised():
    log = LOGS["protobuf-removed-api"]
    assert first(log).severity is Severity.WARNING
    assert first(traceback((f"{SITE}/a/b.py", "go()"), ending=log)).severity is Severity.ERROR


@pytest.mark.parametrize(
    ("frames", "ending", "culprit"),
    [
        (
            [(f"{SITE}/numpy/core/a.py", "import numbers"), ("/app/numbers.py", "go()")],
            "NameError: name 'go' is not defined",
            "numbers.py",
        ),
        (
            [("/app/a.py", "import keras"), (r"C:\app\keras.py", "from keras import layers")],
            "ImportError: cannot import name 'layers'",
            "keras.py",
        ),
        (
            [("code.py", "import tensorflow as tf"), (f"{SITE}/tensorflow/__init__.py", "go()")],
            "ModuleNotFoundError: No module named 'tensorflow.python.tools'; 'a' is not a package",
            "code.py",
        ),
    ],
)
def test_a_stray_file_is_found_from_the_frames(frames, ending, culprit):
    (finding,) = explained(traceback(*frames, ending=ending)).findings
    assert (finding.rule, finding.culprits) == ("python.shadowing-file", (culprit,))


def test_a_stray_file_is_found_from_frames_without_their_source():
    frames = [(f"{SITE}/numpy/a.py", ""), ("/app/random.py", "")]
    assert first(traceback(*frames, ending="KeyError: 3")).culprits == ("random.py",)


def test_an_environment_confirms_the_cause_and_gives_its_own_fix():
    snapshot = saved("tf2.10-numpy2")
    finding, theirs = first(LOGS["unconvertible-type"], snapshot), report_on(snapshot).findings[0]
    assert (finding.title, finding.culprits, finding.fix) == (theirs.title, ("numpy",), theirs.fix)
    assert "Confirmed in that environment." in finding.evidence


def test_an_environment_finds_a_deeper_cause_of_the_same_message():
    finding = first("ImportError: numpy.core.umath failed to import", saved("zoo/2.15-pythonpath"))
    assert finding.rule == "python.shadowing-path"


@pytest.mark.parametrize(
    ("snapshot", "words"),
    [
        (HEALTHY, "`check` does not find this"),
        (quick(HEALTHY), "TensorFlow was not run there"),
        (saved("zoo/2.19-text-2.15"), "`check` finds there: tensorflow-text"),
    ],
    ids=["healthy", "quick", "another fault"],
)
def test_what_an_environment_does_not_show_is_not_confirmed(snapshot, words):
    finding = first(LOGS["tfp-too-new"], snapshot)
    assert finding.severity is Severity.ERROR
    assert "Not confirmed" in " ".join(finding.evidence)
    assert words in " ".join(finding.evidence)


def test_a_machine_without_a_card_confirms_that_no_driver_is_harmless():
    assert "Confirmed as harmless" in first(LOGS["no-driver"], HEALTHY).evidence[-1]


def test_the_environment_gives_the_version_that_the_log_lacks():
    (install, _) = first(LOGS["keras-2-object"], HEALTHY).fix.commands[-2:]
    assert HEALTHY.environment.python.executable in install
    assert "'tf-keras==2.22.*' 'numpy<2.6,>=2' tensorflow==2.22.0" in install


def test_check_gives_an_unexplained_import_failure_a_signatures_meaning():
    failure = Failure("raised", LOGS["library-at-import"].strip(), output=LOGS["gpu-oom"])
    (finding,) = report_on(with_failed_import(HEALTHY, failure)).findings
    assert (finding.rule, finding.culprits[0]) == ("import.failed", "libcublas.so.9.0")
    assert "does not know the cause" not in finding.fix.summary


def test_check_gives_an_unexplained_op_failure_a_signatures_fix():
    printed, raised = LOGS["cudnn-handle"].splitlines()
    failure = Failure("raised", raised, output=printed)
    (finding,) = report_on(with_gpu_device(with_card(HEALTHY), convolution=failure)).findings
    assert finding.rule == "runtime.op-failed"
    assert finding.fix.commands == ("export TF_FORCE_GPU_ALLOW_GROWTH=true",)


@pytest.mark.parametrize(
    "line",
    [
        "ERROR: the data set has no labels",
        "I gpu_device.cc:1] Ignoring visible gpu device (device: 0) for a new reason",
        "export failure: the converter gave up",
        "Could not load the plug-in",
        "W loader.cc:1] Skipping registering the plug-in's devices",
        "worker 3 failed",
    ],
)
def test_there_is_no_all_clear_over_a_line_that_complains(line):
    explanation = explained(LOGS["numa"] + line + "\n")
    assert line in explanation.unknown[0].what
    screen = " ".join(explanation_screen(explanation).plain_text().split())
    assert "no error" not in screen
    assert "tfdoctor fix -- CMD" in screen


def test_the_next_step_after_an_unknown_failure_is_a_search():
    assert first(OWN_BUG).fix.commands == ("tfdoctor fix -- python train.py",)
    python = HEALTHY.environment.python.executable
    assert first(OWN_BUG, HEALTHY).fix.commands == (
        f"tfdoctor fix --python {python} -- python train.py",
    )
    hostile = OWN_BUG.replace("train.py", "$(touch x).py")
    assert first(hostile).fix.commands == ("tfdoctor fix -- CMD",)


@pytest.mark.parametrize("name", ["numpy-alias", "numpy-dropped", "quota", "name-unreachable"])
def test_a_fix_is_spelled_for_the_target_even_if_it_is_not_confirmed(name):
    commands = " ".join(first(LOGS[name], HEALTHY).fix.commands)
    assert HEALTHY.environment.python.executable in commands


def test_an_illegal_instruction_in_a_packages_ops_is_not_blamed_on_tensorflow():
    log = """Fatal Python error: Illegal instruction

Current thread 0x00007f0000000000 (most recent call first):
  File "/env/site-packages/tensorflow/python/framework/load_library.py", line 58 in load_op_library
  File "/env/site-packages/fastops/ops.py", line 9 in <module>
"""
    assert first(log).culprits == ("fastops", "cpu")


def test_a_fix_keeps_to_the_distribution_of_tensorflow_that_is_installed():
    snapshot = with_package(quick(HEALTHY), "tensorflow-cpu", "2.15.1", replacing="tensorflow")
    commands = " ".join(first(LOGS["saved-by-keras-3"], snapshot).fix.commands)
    assert re.findall(r"tensorflow[\w-]*>=", commands) == ["tensorflow-cpu>="]


@pytest.mark.parametrize(("python", "release"), [("3.11", "1.1"), ("3.12", "1.2")])
def test_a_companions_release_suits_the_logs_python(python, release):
    log = "numpy==1.26.4\ntensorflow==2.17.0\n" + LOGS["metal-plugin"].replace(
        "python3.12", f"python{python}"
    )
    assert f"tensorflow-metal=={release}.*" in " ".join(first(log).fix.commands)


def test_a_shuffle_buffer_is_not_called_harmless_in_a_job_that_ran_out_of_memory():
    findings = explained(LOGS["shuffle-buffer"] + LOGS["slurm-oom"]).findings
    assert not [finding for finding in findings if finding.is_harmless]
