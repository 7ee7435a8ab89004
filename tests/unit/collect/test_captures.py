"""The captures in ../shared/captures give the figures in their truth file; and `--sysroot`."""

import os

import msgspec
import pytest

from tests.support.captures import assert_truth, captures
from tests.support.in_process import invoke
from tests.support.judging import rules_fired
from tests.support.snapshots import HEALTHY, edit, with_card, with_gpu_device
from tfdoctor.collect.probes import macos
from tfdoctor.collect.probes.nvidia_smi import read_report


def test_cpuinfo(shared, tmp_path):
    (tmp_path / "proc").mkdir()
    for path, truth in captures(shared, "cpuinfo/"):
        (tmp_path / "proc/cpuinfo").write_bytes(path.read_bytes())
        cpu = invoke("snapshot", "--sysroot", tmp_path).json["machine"]["cpu"]
        assert_truth({**cpu, "machine": cpu["architecture"]}, truth, path)


def test_sysctl(shared):
    for path, truth in captures(shared, "sysctl/"):
        cpu, _, _ = macos.read_mac(path.read_text(), "arm64", is_translated=False)
        assert_truth(msgspec.to_builtins(cpu), truth, path)


def test_nvidia_smi(shared):
    for path, truth in captures(shared, "nvidia-smi/"):
        answer = read_report(path.read_text())
        for gpu in msgspec.to_builtins(answer.gpus):
            assert_truth({**gpu, "driver": answer.version, "count": len(answer.gpus)}, truth, path)
        healthy = edit(with_gpu_device(with_card(HEALTHY)), machine__gpus=answer.gpus)
        assert rules_fired(healthy) == (["gpu.mig"] if "mig_devices" in truth else [])


def test_a_sysroot_takes_nothing_from_this_machine(tmp_path):
    root = tmp_path / "root"
    (root / "proc").mkdir(parents=True)
    (root / "proc/meminfo").write_text("MemTotal: 2048000 kB\n")
    (root / "proc/cpuinfo").symlink_to("/proc/cpuinfo")
    (root / "etc").symlink_to("/etc")
    os.mkfifo(root / "proc/version")
    outcome = invoke("snapshot", "--sysroot", root, SLURM_JOB_ID=1, OMP_NUM_THREADS=99)
    snapshot = outcome.json
    assert snapshot["machine"]["memory"]["total_mib"] == 2000
    facts = (snapshot["machine"]["cpu"]["model"], snapshot["environment"]["os"]["name"])
    assert all("unknown" in fact for fact in (*facts, snapshot["machine"]["gpus"]))
    assert (snapshot["allocation"]["job"], snapshot["environment"]["variables"]) == (None, {})
    (tmp_path / "s.json").write_text(outcome.stdout)
    assert (
        "Judged from a captured machine" in invoke("check", "--snapshot", tmp_path / "s.json").words
    )
    assert invoke("plan", "--snapshot", tmp_path / "s.json").code == 3


@pytest.mark.parametrize("arguments", [["."], ["absent"], ["/", "--via", "env"]])
def test_what_is_no_sysroot(arguments):
    outcome = invoke("snapshot", "--sysroot", *arguments)
    assert (outcome.code, "--sysroot" in outcome.stderr) == (2, True)
