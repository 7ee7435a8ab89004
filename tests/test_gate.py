"""Policies, --require, --select, --ignore and --hardware."""

import datetime
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.machines import GPU_NODE, LOGIN_NODE, with_gpu
from tests.support.program import REPOSITORY, check_json, doctor
from tests.support.runs import measured, result_of, save
from tests.support.snapshots import FIXTURES, HEALTHY, edit, quick, with_package, with_variables
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.policy_file import first_policy, load_policy
from tfdoctor.diagnose.policy.gate import Gate, rule_ids
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.cuda import Library
from tfdoctor.model.facts import Unknown
from tfdoctor.model.findings import Severity
from tfdoctor.model.gpus import Driver
from tfdoctor.model.policy import Floor, Policy, Waiver, parse_requirement

BROKEN = FIXTURES / "tf2.10-numpy2.json"
POLICY = """\
# Our nodes.
fail_on = "warning"

[require]
gpus = 1
instructions = ["avx2"]

[require.packages]
tensorflow = ">=2.15"

[[waivers]]
rule = "gpu.hidden"
reason = "On purpose"
expires = 2030-01-31
"""


def policy_of(text, name="tfdoctor.toml", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))
    return load_policy(Path(name), rule_ids())


def judged(snapshot, *required, policy=None, timings=None, nodes=()):
    gate = Gate(policy or Policy(), also_required=list(map(parse_requirement, required)))
    return gate.judge(snapshot, shipped_matrix(), timings, nodes).findings


def errors(findings):
    return [finding.rule for finding in findings if finding.severity is Severity.ERROR]


def node_with_driver(version, cuda):
    return edit(GPU_NODE, machine__driver=Driver(version, cuda, version))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (POLICY, "utf-8-sig"),
        (POLICY.replace("\n", "\r\n"), "utf-16"),
        (POLICY.replace("\n", "\n\n"), "utf-8"),
        (POLICY.replace('fail_on = "warning', 'Fail-On = "WARNING').replace("avx", "AVX"), "utf-8"),
    ],
)
def test_a_policy_reads_the_same_however_it_was_saved(text, encoding):
    assert policy_of(text, encoding=encoding) == policy_of(POLICY)
    assert policy_of(POLICY).require.gpus == 1


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("gpus", "gpsu", 5, "nearest valid one is `gpus`"),
        ("[require]", "[requires]", 4, "`require`"),
        ("reason", "reasons", 13, "`reason`"),
        ("gpu.hidden", "gpu.hiden", 12, "`gpu.hidden`"),
        ('"On purpose"', '" "', 13, "reason"),
        ('reason = "On purpose"', "", 11, "reason"),
        ("gpus = 1", 'gpus = "one"', 5, "Expected `int"),
        ('">=2.15"', "2.20", 9, "in quotes"),
        ('">=2.15"', '"newest"', 9, "not a version range"),
        ('"avx2"', '"vax2"', 6, "`avx2`"),
        ('"warning"', '"warn"', 2, "fail_on"),
        ("gpus = 1", "gpus 1", 5, "not a TOML file"),
        ("# Our nodes.", "schema_version = 2", 1, "schema_version"),
    ],
)
def test_a_mistake_in_a_policy_is_named_with_its_line(old, new, line, words):
    with pytest.raises(BadInput, match=rf"line {line}\b") as error:
        policy_of(POLICY.replace(old, new))
    assert words in str(error.value)


@given(st.integers(0, len(POLICY)), st.integers(0, 12), st.text('[]{}="\n.#a1 -', max_size=6))
def test_an_edited_policy_is_read_or_refused(start, length, insert):
    try:
        policy = policy_of(POLICY[:start] + insert + POLICY[start + length :])
    except BadInput as error:
        refusal = str(error)
    else:
        refusal = None
        assert all(finding.severity in Severity for finding in judged(HEALTHY, policy=policy))
    assert refusal is None or "tfdoctor.toml" in refusal


def test_an_empty_policy_is_refused():
    with pytest.raises(BadInput, match="empty"):
        policy_of("# It was cut off here.")


def test_a_policy_in_the_current_folder_applies_and_is_named():
    Path("pyproject.toml").write_text('[project]\nname = "x"\n[tool.tfdoctor.require]\ngpus = 1\n')
    outcome = check_json("--snapshot", save("ok.json", HEALTHY))
    assert (outcome.code, outcome.rules) == (1, ["policy.unmet"])
    assert outcome.json["policy"] == "pyproject.toml"
    Path("pyproject.toml").write_text("[someone else's, and not even TOML")
    assert check_json("--snapshot", "ok.json").code == 0


def test_the_documented_policy_loads():
    page = (REPOSITORY / "docs" / "gates.md").read_text()
    policy = policy_of(page.split("```toml")[1].split("```")[0])
    assert all([policy.floors, policy.waivers, policy.severities, policy.require.packages])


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
    assert errors(judged(GPU_NODE, met)) == []
    assert errors(judged(GPU_NODE, unmet)) == ["policy.unmet"]


@pytest.mark.parametrize("text", ["", "gpus>=x", "gpus<2", "driver", "a b c", "x @ file:///y"])
def test_a_requirement_that_makes_no_sense(text):
    outcome = doctor("check", "--snapshot", BROKEN, "--require", text)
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
    assert errors(judged(snapshot, required)) == ["policy.unverified"]


def test_floors():
    timings = result_of(measured(100, workload="matmul", size=1024))

    def with_floor(*floor, timings=timings):
        return errors(judged(HEALTHY, policy=Policy(floors=(Floor(*floor),)), timings=timings))

    assert with_floor("matmul", 90) == with_floor("matmul", 90, "cpu", "eager") == []
    assert with_floor("matmul", 120) == ["policy.unmet"]
    assert with_floor("matmul", 1, "GPU") == ["policy.unverified"]
    assert with_floor("matmul", 1, timings=None) == ["policy.unverified"]


@pytest.mark.parametrize(("command", "shown"), [("check", "no error"), ("policy", "[[floors]]")])
def test_a_bench_result_may_come_through_a_pipe(command, shown):
    Path("tfdoctor.toml").write_text('[[floors]]\nworkload = "matmul"\nat_least = 0.001\n')
    with subprocess.Popen(["cat", FIXTURES / "bench-tf2.15.json"], stdout=subprocess.PIPE) as cat:
        outcome = doctor(command, "--snapshot", "/dev/stdin", stdin=cat.stdout)
    assert (outcome.code, shown in outcome.stdout) == (0, True)


def test_a_floor_is_timed_on_the_real_tensorflow():
    floors = "".join(f'[[floors]]\nworkload = "matmul"\nat_least = {n}\n' for n in (0.001, 1e9))
    Path("tfdoctor.toml").write_text(floors)
    outcome = check_json()
    assert outcome.code == 1
    assert "1,000,000,000 GFLOP/s in matmul" in outcome.finding["title"]


def test_a_waiver_holds_to_its_last_day_and_only_for_its_culprit():
    today = datetime.date.today()

    def with_waiver(*details):
        waiver = Waiver("policy.unmet", "Ticket 7", *details)
        return judged(HEALTHY, "gpu", policy=Policy(waivers=(waiver,)))[0]

    assert with_waiver("gpu", today).severity is Severity.INFO
    assert with_waiver().evidence[-1] == "Waived: Ticket 7"
    assert with_waiver("avx2").severity is Severity.ERROR
    lapsed = with_waiver(None, today - datetime.timedelta(days=1))
    assert lapsed.severity is Severity.ERROR
    assert "expired" in lapsed.evidence[-1]


def test_severities_and_the_policys_own_fail_on():
    file = save("threads.json", with_variables(HEALTHY, TF_NUM_INTRAOP_THREADS="80"))
    (rule,) = check_json("--snapshot", file).rules
    for text in (f'[severities]\n{rule} = "error"', 'fail_on = "warning"'):
        Path("tfdoctor.toml").write_text(text)
        assert check_json("--snapshot", file).code == 1
        assert check_json("--snapshot", file, "--fail-on", "never").code == 0


def test_select_and_ignore():
    assert check_json("--snapshot", BROKEN, "--select", "gpu,threads.*").rules == []
    assert check_json("--snapshot", BROKEN, "--ignore", "Packages.NumPy-ABI").code == 0
    typo = doctor("check", "--snapshot", BROKEN, "--ignore", "packages.numpy-api")
    assert typo.code == 2
    assert "`packages.numpy-abi`" in typo.stderr


def test_a_pass_that_leaves_out_the_fault_says_so():
    shown = doctor("check", "--snapshot", BROKEN, "--select", "gpu").words
    assert shown.endswith("no warning. The rule for that was left out, waived or made milder.")
    assert "environment." not in shown


@pytest.mark.parametrize(
    ("option", "words"),
    [
        (("--select", "run.eager"), "no rule would run"),
        (("--select", "pakages"), "is `packages`."),
        (("--require", "cuda>=12"), "each TensorFlow has its own"),
    ],
)
def test_what_could_check_nothing_is_refused(option, words):
    outcome = doctor("check", "--snapshot", BROKEN, *option)
    assert (outcome.code, words in outcome.stderr) == (2, True)


def test_no_policy_is_drawn_from_a_broken_node_in_silence():
    assert "cannot run with numpy" in doctor("policy", "--snapshot", BROKEN).stderr


def test_a_first_policy_passes_its_node_and_fails_a_worse_one():
    product = measured(9000, "GPU:0", "graph", 1024, workload="matmul")
    good = result_of(product, snapshot=GPU_NODE)
    policy = policy_of(first_policy(good))
    assert errors(judged(GPU_NODE, policy=policy, timings=good)) == []
    slow = result_of(edit(product, low=5000, value=5000, high=5000), snapshot=GPU_NODE)
    assert errors(judged(GPU_NODE, policy=policy, timings=slow)) == ["policy.unmet"]
    older = with_package(HEALTHY, "tensorflow", "2.21.0")
    unmet = {name for finding in judged(older, policy=policy) for name in finding.culprits}
    assert {"gpu", "tensorflow", "nvidia-driver"} <= unmet


def test_a_first_policy_never_replaces_a_file():
    command = ("policy", "--snapshot", save("good.json", HEALTHY), "--output", "tfdoctor.toml")
    assert doctor(*command).code == 0
    assert check_json("--snapshot", "good.json").code == 0
    Path("tfdoctor.toml").write_text("# mine")
    assert doctor(*command).code == 2
    assert Path("tfdoctor.toml").read_text() == "# mine"


def test_an_image_against_several_nodes():
    old, new = node_with_driver("470.57.02", "11.4"), node_with_driver("580.65.06", "13.0")
    image = ("--snapshot", save("image.json", LOGIN_NODE), "--require", "gpu")
    assert check_json(*image, "--hardware", save("new.json", new)).code == 0
    both = check_json(*image, "--hardware", "new.json", "--hardware", save("old.json", old))
    assert [
        (finding["rule"], finding["nodes"])
        for finding in both.findings
        if finding["severity"] == "error"
    ] == [
        ("gpu.driver-too-old", ["old"]),
        ("policy.unmet", ["old"]),
    ]


@pytest.mark.parametrize(
    ("node", "rule"),
    [
        (edit(GPU_NODE, machine__cpu__flags=("sse4_2",)), "cpu.missing-instructions"),
        (edit(GPU_NODE, machine__cpu__architecture="aarch64"), "hardware.architecture"),
        (edit(GPU_NODE, machine__kernel__release="2.6.32-754.el6"), "hardware.kernel-too-old"),
        (with_gpu(GPU_NODE, compute_capability="3.0"), "gpu.compute-capability"),
    ],
)
def test_what_stops_an_image_on_a_node(node, rule):
    assert errors(judged(LOGIN_NODE, nodes=[("n", node)])) == [rule]


def test_cuda_compat_carries_an_old_driver_but_not_on_a_desktop_card():
    compat = Library("libcuda.so.1", "/usr/local/cuda-12.5/compat")
    libraries = (compat, *LOGIN_NODE.environment.cuda_libraries)
    image = edit(LOGIN_NODE, environment__cuda_libraries=libraries)
    node = node_with_driver("470.57.02", "11.4")
    findings = judged(image, "gpu", nodes=[("n", node)])
    assert errors(findings) == []
    assert "hardware.cuda-compat" in [finding.rule for finding in findings]
    desktop = with_gpu(node, name="NVIDIA GeForce RTX 3090")
    assert errors(judged(image, nodes=[("n", desktop)])) == ["gpu.driver-too-old"]


def test_a_node_whose_driver_is_unknown_does_not_pass_a_gpu_requirement():
    node = edit(GPU_NODE, machine__gpus=Unknown("NVML hung"))
    assert errors(judged(LOGIN_NODE, "gpu", nodes=[("n", node)])) == ["policy.unverified"]
