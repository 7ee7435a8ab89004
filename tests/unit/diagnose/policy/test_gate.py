"""Policies, --require, --select and --ignore."""

import datetime
from pathlib import Path

import pytest

from tests.support.in_process import invoke, invoke_check
from tests.support.judging import errors, gated, policy_of
from tests.support.machines import GPU_NODE, with_gpu
from tests.support.runs import measured, result_of, save
from tests.support.snapshots import FIXTURES, HEALTHY, edit, quick, with_package, with_variables
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Severity
from tfdoctor.model.policy import Floor, Policy, Waiver
from tfdoctor.report.policy import first_policy

BROKEN = FIXTURES / "tf2.10-numpy2.json"


@pytest.mark.parametrize(
    ("met", "unmet"),
    [
        ("gpu", "gpus>=2"),
        ("GPU-memory>=40", "gpu-memory>=80"),
        ("AVX2", "sve"),
        ("cpus>=128", "cpus>=129"),
        ("memory>=20", "memory>=64"),
        ("driver>=535", "driver>=560"),
        ("compute-capability>=8.0", "compute-capability>=9"),
        ("python=3.12", "python<3.12"),
        ("tensorflow=2", "tensorflow=2.2"),
        ("cpu>=128", "ram>=64"),
        ("TensorFlow>=2.15,<3", "tensorflow==2.15.*"),
        ("numpy", "horovod"),
    ],
)
def test_requirements(met, unmet):
    assert errors(gated(GPU_NODE, met)) == []
    assert errors(gated(GPU_NODE, unmet)) == ["policy.unmet"]


@pytest.mark.parametrize("text", ["", "gpus>=x", "gpus<2", "driver", "a b c", "x @ file:///y"])
def test_a_requirement_that_makes_no_sense(text):
    outcome = invoke("check", "--snapshot", BROKEN, "--require", text)
    assert outcome.code == 2
    assert "--require" in outcome.stderr


@pytest.mark.parametrize(
    ("snapshot", "required"),
    [
        (quick(GPU_NODE), "gpu"),
        (edit(HEALTHY, machine__cpu__flags=Unknown("no /proc")), "avx2"),
        (edit(HEALTHY, environment__packages=Unknown("it timed out")), "tensorflow"),
        (with_gpu(GPU_NODE, memory_mib=Unknown("[N/A]")), "gpu-memory>=8"),
    ],
)
def test_what_cannot_be_verified_fails(snapshot, required):
    assert errors(gated(snapshot, required)) == ["policy.unverified"]


def test_floors():
    timings = result_of(measured(100, workload="matmul", size=1024))

    def with_floor(*floor, timings=timings):
        return errors(gated(HEALTHY, policy=Policy(floors=(Floor(*floor),)), timings=timings))

    assert with_floor("matmul", 90) == with_floor("matmul", 90, "cpu", "eager") == []
    assert with_floor("matmul", 120) == ["policy.unmet"]
    assert with_floor("matmul", 1, "GPU") == ["policy.unverified"]
    assert with_floor("matmul", 1, timings=None) == ["policy.unverified"]


def test_a_waiver_holds_to_its_last_day_and_only_for_its_culprit():
    today = datetime.date.today()

    def with_waiver(*details):
        waiver = Waiver("policy.unmet", "Ticket 7", *details)
        return gated(HEALTHY, "gpu", policy=Policy(waivers=(waiver,)))[0]

    assert with_waiver("gpu", today).severity is Severity.INFO
    assert with_waiver().evidence[-1] == "Waived: Ticket 7"
    assert with_waiver("avx2").severity is Severity.ERROR
    lapsed = with_waiver(None, today - datetime.timedelta(days=1))
    assert lapsed.severity is Severity.ERROR
    assert "expired" in lapsed.evidence[-1]


def test_severities_and_the_policys_own_fail_on():
    file = save("threads.json", with_variables(HEALTHY, TF_NUM_INTRAOP_THREADS="80"))
    (rule,) = invoke_check("--snapshot", file).rules
    for text in (f'[severities]\n{rule} = "error"', 'fail_on = "warning"'):
        Path("tfdoctor.toml").write_text(text)
        assert invoke_check("--snapshot", file).code == 1
        assert invoke_check("--snapshot", file, "--fail-on", "never").code == 0


def test_select_and_ignore():
    assert invoke_check("--snapshot", BROKEN, "--select", "gpu,threads.*").rules == []
    assert invoke_check("--snapshot", BROKEN, "--ignore", "Packages.NumPy-ABI,import").code == 0
    typo = invoke("check", "--snapshot", BROKEN, "--ignore", "packages.numpy-api")
    assert typo.code == 2
    assert "`packages.numpy-abi`" in typo.stderr


def test_a_pass_that_leaves_out_the_fault_says_so():
    shown = invoke("check", "--snapshot", BROKEN, "--select", "gpu").words
    assert shown.endswith("not counted: its rule was ignored, waived or made milder.")
    assert "environment." not in shown


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (("--select", "run.eager"), "no rule would run"),
        (("--select", "cluster"), "no rule would run"),
        (("--select", "hardware"), "no rule would run"),
        (("--select", "policy"), "no rule would run"),
        (("--require", "works>=2"), "with no value"),
        (("--select", "pakages"), "is `packages`."),
        (("--require", "cuda>=12"), "each TensorFlow needs its own"),
    ],
)
def test_what_could_check_nothing_is_refused(option, words):
    outcome = invoke("check", "--snapshot", BROKEN, *option)
    assert (outcome.code, words in outcome.stderr) == (2, True)


def test_no_policy_is_drawn_from_a_broken_node_in_silence():
    assert "cannot run with numpy" in invoke("policy", "--snapshot", BROKEN).stderr


def test_a_first_policy_passes_its_node_and_fails_a_worse_one():
    product = measured(9000, "GPU:0", "graph", 1024, workload="matmul")
    good = result_of(product, snapshot=GPU_NODE)
    policy = policy_of(first_policy(good))
    assert errors(gated(GPU_NODE, policy=policy, timings=good)) == []
    slow = result_of(edit(product, low=5000, value=5000, high=5000), snapshot=GPU_NODE)
    assert errors(gated(GPU_NODE, policy=policy, timings=slow)) == ["policy.unmet"]
    older = with_package(HEALTHY, "tensorflow", "2.21.0")
    unmet = {name for finding in gated(older, policy=policy) for name in finding.culprits}
    assert {"gpu", "tensorflow", "nvidia-driver"} <= unmet


def test_a_first_policy_never_replaces_a_file():
    command = ("policy", "--snapshot", save("good.json", HEALTHY), "--output", "tfdoctor.toml")
    assert invoke(*command).code == 0
    assert invoke_check("--snapshot", "good.json").code == 0
    Path("tfdoctor.toml").write_text("# mine")
    assert invoke(*command).code == 2
    assert Path("tfdoctor.toml").read_text() == "# mine"


@pytest.mark.parametrize("spelling", ["avx512vnni", "avx512_vnni", "AVX-512_VNNI", "avx512_bw"])
def test_an_instruction_set_is_found_with_or_without_its_underscore(spelling):
    flags = (*HEALTHY.machine.cpu.flags, "avx512_vnni", "avx512bw")
    assert gated(edit(HEALTHY, machine__cpu__flags=flags), spelling) == ()
