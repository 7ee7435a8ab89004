"""Whole machines: the healthy ones raise no alarm, and those of the stories get their advice."""

import pytest

from tests.support import machines
from tests.support.judging import alarms, report_on
from tests.support.machines import BARE, MAC, MAC_WITH_METAL, windows_server, with_cpus, with_gpu
from tests.support.snapshots import (
    A100,
    HEALTHY,
    edit,
    quick,
    with_failed_import,
    with_gpu_device,
    with_library,
    with_package,
    with_variables,
)
from tests.unit.diagnose.check.machine_cases import CARD, FAILED, with_horovod, with_windows
from tfdoctor.model.allocation import Job
from tfdoctor.model.cuda import Library, XlaTool
from tfdoctor.model.environment import Dll
from tfdoctor.model.live import Failure

HEALTHY_MACHINES = (
    "LAPTOP MAC MAC_WITH_METAL WSL2 SLURM_JOB GPU_NODE CONTAINER LOGIN_NODE WINDOWS_2_10"
)


def by_rule(snapshot):
    return {finding.rule: finding for finding in report_on(snapshot).findings}


@pytest.mark.parametrize("name", HEALTHY_MACHINES.split())
def test_a_healthy_machine_has_no_error_and_no_warning(name):
    snapshot = getattr(machines, name)
    assert (alarms(snapshot), alarms(quick(snapshot))) == ([], [])


def test_story_a_on_server_2022():
    found = by_rule(windows_server(20348))
    assert list(found) == ["cpu.processor-groups", "cpu.many-cores", "cpu.rebuild-notice"]
    assert found["cpu.processor-groups"].title == "TensorFlow uses 64 of these 192 CPUs"
    assert found["cpu.processor-groups"].fix.commands == ('set "TF_NUM_INTRAOP_THREADS=192"',)
    assert alarms(with_variables(windows_server(20348), TF_NUM_INTRAOP_THREADS="192")) == []


def test_story_a_on_server_2019_where_more_threads_do_not_help():
    server = with_variables(windows_server(17763), TF_NUM_INTRAOP_THREADS="192")
    fix = by_rule(server)["cpu.processor-groups"].fix
    assert (fix.commands, "one process in each group" in fix.summary) == ((), True)


def test_story_a_with_a_card_gets_wsl2_and_the_native_pins():
    finding = by_rule(with_gpu(windows_server(20348)))["platform.windows-no-gpu"]
    assert finding.fix.commands == ("wsl --install",)
    assert finding.evidence[1] == (
        "To stay native: Python 3.10, CUDA 11.2, cuDNN 8.1, tensorflow==2.10.1 "
        "tensorflow-probability==0.18.* bayesflow==1.1.* numpy<2 protobuf<3.21"
    )


def test_story_a_on_a_mac():
    assert "'tensorflow-metal==1.1.*'" in by_rule(MAC)["gpu.metal"].fix.commands[0]
    assert by_rule(MAC_WITH_METAL)["gpu.metal"].fix.commands[0].startswith("tfdoctor bench")
    newest = with_package(with_package(MAC, "tensorflow", "2.22.0"), "keras", "3.12.0")
    assert by_rule(newest)["gpu.metal"].fix.commands[0].startswith("tfdoctor plan tensorflow-metal")
    assert alarms(with_package(MAC, "tensorflow-metal", "1.1.0")) == ["gpu.metal"]


@pytest.mark.parametrize(
    ("allocation", "title", "threads"),
    [
        ({"cpus": 2, "cpu_quota": 1.5}, "its cgroup's CPU quota is 1.5", 2),
        ({"launcher": "MPICH", "ranks_on_node": 8}, "8 ranks share 128 CPUs", 16),
        ({"cpus": 4, "job": Job("PBS", 4)}, "the job has 4 CPUs", 4),
    ],
)
def test_story_e_default_pools_on_a_share_of_128_cpus(allocation, title, threads):
    snapshot = with_cpus(BARE, 128, **allocation)
    (finding,) = report_on(snapshot).findings
    assert finding.title == f"TensorFlow starts 128 threads, but {title}"
    assert finding.fix.commands[0] == f"export TF_NUM_INTRAOP_THREADS={threads}"
    fixed = with_variables(snapshot, **dict.fromkeys(finding.culprits, str(threads)))
    assert report_on(fixed).findings == ()


@pytest.mark.parametrize(("limit", "has_commands"), [(256, True), (20, False)])
def test_the_fix_for_a_process_limit_clears_it_or_offers_no_threads(limit, has_commands):
    limited = with_cpus(BARE, 128, processes=limit)
    (finding,) = report_on(limited).findings
    settings = dict(line.removeprefix("export ").split("=") for line in finding.fix.commands)
    assert bool(settings) is has_commands
    assert not settings or report_on(with_variables(limited, **settings)).findings == ()


def test_srun_that_was_not_told_the_jobs_cpus_per_task():
    step = with_cpus(BARE, 80, allowed=1, node_cpus=8, job=Job("Slurm", 8, 8), launcher="srun")
    assert "--cpus-per-task=8" in by_rule(step)["cpu.narrow-binding"].fix.summary


def test_an_old_runtime_is_blamed_in_any_language():
    failure = Failure(
        "raised", "ImportError: DLL load failed while importing x: Error en una rutina"
    )
    old = Dll("msvcp140.dll", r"C:\Windows\System32\msvcp140.dll", "14.16.27012")
    snapshot = with_windows(with_failed_import(machines.WINDOWS_2_10, failure), dlls=(old,))
    assert by_rule(snapshot)["platform.windows-dll"].culprits == ("msvcp140.dll",)


def test_a_modules_old_cudnn_is_taken_off_the_path_and_not_reinstalled():
    old = Library("libcudnn.so.9", "/apps/cudnn/lib", version="9.1.0")
    libraries = (old, *machines.LOGIN_NODE.environment.cuda_libraries)
    snapshot = edit(machines.LOGIN_NODE, environment__cuda_libraries=libraries)
    (finding,) = report_on(with_variables(snapshot, LD_LIBRARY_PATH="/apps/cudnn/lib/:/x")).findings
    assert finding.fix.commands == ("export LD_LIBRARY_PATH=/x",)


def test_a_new_cudnn_on_an_old_card_is_blamed_only_for_a_failure():
    pascal = with_library(
        with_gpu(CARD, compute_capability="6.1"), "libcudnn.so.9", version="9.20.0"
    )
    assert alarms(quick(pascal)) == []
    assert any("need a newer card" in entry.why for entry in report_on(quick(pascal)).unknown)
    (finding,) = report_on(with_gpu_device(pascal, convolution=FAILED)).findings
    assert "'nvidia-cudnn-cu12>=9.10.0,<9.11'" in finding.fix.commands[0]


def test_xla_is_shown_a_toolkit_that_it_does_not_search():
    tools = (XlaTool("ptxas", "/conda", False), XlaTool("libdevice", "/conda", False))
    snapshot = edit(with_gpu_device(CARD, XLA=FAILED), environment__xla_tools=tools)
    (finding,) = report_on(with_variables(snapshot, XLA_FLAGS="--a")).findings
    assert finding.fix.commands == ("export XLA_FLAGS='--a --xla_gpu_cuda_data_dir=/conda'",)


def test_an_old_display_card_beside_a_working_one_is_no_alarm():
    gpus = (A100, edit(A100, index=1, compute_capability="3.5"))
    assert alarms(edit(with_gpu_device(CARD), machine__gpus=gpus)) == []


@pytest.mark.parametrize("has_nccl", [True, False])
def test_a_rebuild_of_horovod_keeps_its_nccl(has_nccl):
    (finding,) = report_on(with_horovod(HEALTHY, tensorflow="2.12.1", has_nccl=has_nccl)).findings
    assert ("HOROVOD_GPU_OPERATIONS=NCCL" in finding.fix.commands[0]) is has_nccl
