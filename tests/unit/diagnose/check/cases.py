"""For each rule of `check`: a snapshot that fires it alone, and a near miss.

A new rule needs one entry in CASES, at the end of this file.
"""

from tests.support.judging import report_on
from tests.support.programs import PASSED, failed, with_dependent, with_program
from tests.support.snapshots import (
    HEALTHY,
    WINDOWS,
    edit,
    quick,
    saved,
    with_card,
    with_failed_import,
    with_gpu_device,
    with_package,
    with_variables,
)
from tests.unit.diagnose.check.machine_cases import MACHINE_CASES
from tfdoctor.model.cuda import TensorFlowBuild
from tfdoctor.model.environment import OtherPython, StrayFile
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import Driver
from tfdoctor.model.live import Failure, Import
from tfdoctor.model.machine import Kernel
from tfdoctor.model.packages import CondaPackage, Leftover

NUMPY_2 = saved("tf2.10-numpy2")
SIGILL = saved("tf2.22-sigill")
RAISED = Failure("raised", "ImportError: oops", "/site/a.py:1")
CARD = with_card(HEALTHY)
AVX = {"machine__cpu__flags": ("avx",)}
NO_AVX = {"machine__cpu__flags": ("sse4_2",)}
CPU_BUILD = {"environment__tensorflow": TensorFlowBuild("/site/tensorflow", None, None, ())}
MISMATCH = Driver(Unknown("no"), Unknown("no"), "535.54.03", "LibRmVersionMismatch")
NO_CUDNN = {"environment__cuda_libraries": CARD.environment.cuda_libraries[:-1]}


def with_stray(name):
    return edit(HEALTHY, environment__stray_files=(StrayFile(name, f"/project/{name}.py"),))


def with_imports(*imports):
    return edit(HEALTHY, environment__live__imports=imports)


def zoo(name):
    return saved(f"zoo/{name}")


def with_others(snapshot, *others):
    return edit(snapshot, environment__other_pythons=others)


def without_host_site(failure):
    return edit(
        HEALTHY,
        via="apptainer exec tf.sif",
        environment__python__host_site="/home/me/.local/lib/python3.12/site-packages",
        environment__live__without_host_site=Import("tensorflow", 3, failure=failure),
    )


def with_kernel(tensorflow):
    return edit(
        HEALTHY, environment__kernels=(OtherPython("/k/python3", "/usr", False, tensorflow),)
    )


def in_conda(snapshot, numpy):
    records = (CondaPackage("numpy", numpy),)
    return edit(snapshot, environment__python__layout="conda", environment__conda_packages=records)


NO_TENSORFLOW = quick(
    edit(with_package(HEALTHY, "tensorflow", None), environment__tensorflow__location=None)
)
TYPED = OtherPython("`python` on PATH", "/usr", True, None)
PIP_ELSEWHERE = OtherPython("`pip` on PATH", "/conda", False, "/conda/lib/tensorflow")

# The rule: (it fires, it does not).
CASES = {
    **MACHINE_CASES,
    "python.shadowing-file": (with_stray("random"), with_stray("this")),
    "python.shadowing-path": (
        zoo("2.15-pythonpath"),
        edit(
            HEALTHY, environment__outside_folders=zoo("2.15-pythonpath").environment.outside_folders
        ),
    ),
    "python.wrong-interpreter": (
        with_others(NO_TENSORFLOW, TYPED, PIP_ELSEWHERE),
        with_others(HEALTHY, edit(TYPED, is_target=False), PIP_ELSEWHERE),
    ),
    "python.notebook-kernel": (with_kernel(None), with_kernel("/usr/lib/tensorflow")),
    "python.unfinished-repair": (
        edit(HEALTHY, environment__python__has_unfinished_repair=True),
        HEALTHY,
    ),
    "packages.overlapping-tensorflows": (
        zoo("2.15-cpu-2.19-on-top"),
        with_package(
            with_package(HEALTHY, "tensorflow-intel", "2.22.0"),
            "tensorflow",
            "2.22.0",
            requires=("tensorflow-intel==2.22.0",),
        ),
    ),
    "packages.newer-than-matrix": (
        with_package(HEALTHY, "tensorflow", "2.99.0"),
        with_package(HEALTHY, "tensorflow", "2.22.9"),
    ),
    "packages.pip-over-conda": (in_conda(NUMPY_2, "1.26.4"), in_conda(HEALTHY, "1.26.4")),
    "packages.damaged-files": (
        zoo("2.19-library-cut-short"),
        edit(
            HEALTHY, environment__live__damage=zoo("2.19-library-cut-short").environment.live.damage
        ),
    ),
    "packages.leftover-metadata": (
        edit(HEALTHY, environment__leftovers=(Leftover("numpy", "1.0", "/site/numpy-1.0"),)),
        HEALTHY,
    ),
    "runtime.bad-variable": (
        zoo("further-cpp-protobuf"),
        with_variables(HEALTHY, PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION="cpp"),
    ),
    "packages.protobuf-mismatch": (zoo("2.8-protobuf-4"), quick(zoo("2.10-protobuf-3.20"))),
    "packages.outside-limit": (zoo("2.19-typing-extensions"), quick(zoo("2.19-typing-extensions"))),
    "packages.keras-mismatch": (
        zoo("2.19-keras-2.15"),
        quick(with_package(zoo("2.19-legacy-keras"), "keras", "2.15.0")),
    ),
    "packages.legacy-keras-missing": (
        zoo("2.19-legacy-no-tf-keras"),
        quick(with_variables(zoo("2.15-tfp-0.23"), TF_USE_LEGACY_KERAS="1")),
    ),
    "packages.keras-backend": (
        zoo("2.19-backend-file"),
        quick(with_package(zoo("2.19-backend-file"), "torch", "2.9.0")),
    ),
    "packages.companion-mismatch": (
        zoo("2.19-text-2.15"),
        with_package(HEALTHY, "tensorflow-probability", "0.24.0"),
    ),
    "packages.companion-needs": (zoo("2.22-tfp-no-setuptools"), quick(HEALTHY)),
    "packages.missing-dependency": (
        zoo("2.19-no-absl"),
        quick(with_package(HEALTHY, "libclang", None)),
    ),
    "packages.unmet-requirement": (
        zoo("further-old-flatbuffers"),
        with_package(HEALTHY, "ml-dtypes", "0.2.0"),
    ),
    "platform.old-library": (zoo("2.22-old-libstdc++"), quick(zoo("2.22-old-libstdc++"))),
    "packages.tensorflow-missing": (
        quick(edit(HEALTHY, environment__tensorflow__location=None)),
        with_package(HEALTHY, "tensorflow", None),
    ),
    "packages.tensorflow-too-old": (
        with_package(HEALTHY, "tensorflow", "2.3.4"),
        with_package(saved("tf2.4-healthy"), "tensorflow", "2.4.0rc1"),
    ),
    "packages.numpy-abi": (NUMPY_2, quick(with_package(NUMPY_2, "numpy", "1.26.4"))),
    "cpu.missing-instructions": (edit(SIGILL, **NO_AVX), edit(HEALTHY, **NO_AVX)),
    "platform.windows-no-gpu": (
        edit(CARD, environment__os=WINDOWS, **CPU_BUILD),
        edit(HEALTHY, environment__os=WINDOWS, **CPU_BUILD),
    ),
    "platform.wsl1": (
        edit(HEALTHY, machine__kernel=Kernel("4.4.0-19041-Microsoft", 1)),
        edit(HEALTHY, machine__kernel=Kernel("5.15.153.1-microsoft-standard-WSL2", 2)),
    ),
    "import.failed": (with_failed_import(HEALTHY, RAISED), quick(HEALTHY)),
    "import.crashed": (edit(SIGILL, **AVX), quick(edit(SIGILL, **AVX))),
    "import.timed-out": (
        with_failed_import(HEALTHY, Failure("timed-out", "no answer within 120 s")),
        with_imports(Import("tensorflow", 119)),
    ),
    "import.noisy": (
        with_imports(Import("tensorflow", 3, printed_bytes=2_000_000)),
        with_imports(Import("tensorflow", 3, printed_bytes=20_000)),
    ),
    "import.companion-failed": (
        with_imports(Import("tensorflow", 3), Import("tensorflow_probability", 1, failure=RAISED)),
        HEALTHY,
    ),
    "runtime.start-failed": (
        edit(
            HEALTHY, environment__live__start_failure=RAISED, environment__live__devices=Unknown("")
        ),
        HEALTHY,
    ),
    "python.host-site-needed": (without_host_site(RAISED), without_host_site(None)),
    "runtime.op-failed": (with_gpu_device(CARD, RAISED), with_gpu_device(CARD)),
    "gpu.driver-mismatch": (
        edit(HEALTHY, machine__driver=MISMATCH, machine__gpus=Unknown("no")),
        with_gpu_device(edit(HEALTHY, machine__driver=MISMATCH, machine__gpus=Unknown("no"))),
    ),
    "gpu.hidden": (
        with_variables(CARD, CUDA_VISIBLE_DEVICES="-1"),
        with_variables(HEALTHY, CUDA_VISIBLE_DEVICES="-1"),
    ),
    "gpu.cpu-only-build": (edit(CARD, **CPU_BUILD), edit(HEALTHY, **CPU_BUILD)),
    "gpu.driver-too-old": (
        with_card(HEALTHY, driver="525.60.12"),
        quick(with_card(HEALTHY, driver="525.60.13")),
    ),
    "gpu.library-missing": (edit(CARD, **NO_CUDNN), with_gpu_device(edit(CARD, **NO_CUDNN))),
    "gpu.unused": (CARD, quick(CARD)),
    "threads.oversubscribed": (
        with_variables(HEALTHY, OMP_NUM_THREADS="3"),
        with_variables(
            HEALTHY, OMP_NUM_THREADS="2,8", TF_NUM_INTRAOP_THREADS="2", TF_NUM_INTEROP_THREADS="8"
        ),
    ),
    "program.failed": (with_program(failed("KeyError: 'x'", "lab")), with_program(PASSED)),
    "program.own-mistake": (with_program(failed("NameError: name 'x'")), with_program(PASSED)),
    "program.lacks-input": (with_program(failed("FileNotFoundError: x.csv")), with_program(PASSED)),
    "program.unfinished": (with_program(edit(PASSED, ending="computing")), with_program(PASSED)),
    "program.hidden-error": (
        with_program(edit(PASSED, hidden_errors=("It printed a traceback: KeyError: 1",))),
        with_program(PASSED),
    ),
    "program.reinterpreted": (
        with_program(edit(PASSED, reinterpretations=("`decay` will be ignored",))),
        with_program(PASSED),
    ),
    "program.other-backend": (
        with_program(edit(PASSED, keras_backend="jax")),
        with_program(edit(PASSED, keras_backend="tensorflow")),
    ),
    "import.package-failed": (
        with_dependent(failed("KeyError: 'x'", "lab")),
        with_dependent(PASSED),
    ),
}


def findings_of(case):
    firing, _ = case
    return report_on(firing).findings
