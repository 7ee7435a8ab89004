"""A broken TensorFlow passes a gate only if the user muted that very failure."""

import json
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.in_process import invoke_check
from tests.support.judging import report_on
from tests.support.machines import GPU_NODE
from tests.support.runs import save
from tests.support.snapshots import (
    FIXTURES,
    HEALTHY,
    edit,
    saved,
    trained,
    with_failed_import,
    with_gpu_device,
    without_library,
)
from tfdoctor.model.facts import Unknown
from tfdoctor.model.live import Failure

DIED = Failure("crashed", "it died of SIGSEGV", signal="SIGSEGV")
RULE_OF_A_FAILED_IMPORT = {
    "raised": "import.failed",
    "crashed": "import.crashed",
    "timed-out": "import.timed-out",
}


def failures_of(snapshot):
    """The rule of each thing that failed, read from the facts and not from the findings."""
    live = snapshot.environment.live
    if snapshot.environment.tensorflow.location is None:
        return {"packages.tensorflow-missing"}
    if failure := live.imports[0].failure:
        return {RULE_OF_A_FAILED_IMPORT[failure.how]}
    if live.start_failure:
        return {"runtime.start-failed"}
    rules = {"import.companion-failed"} if "keras" in live.failed_imports else set()
    return rules | {"runtime.op-failed" for device in live.devices if device.failed_ops}


ZOO = [saved(f"zoo/{file.stem}") for file in sorted((FIXTURES / "zoo").glob("*.json"))]
BROKEN = [
    *filter(failures_of, ZOO),
    saved("tf2.22-sigill"),
    trained(HEALTHY, DIED),
    with_failed_import(HEALTHY, Failure("timed-out", "no answer within 120 s")),
    with_gpu_device(GPU_NODE, DIED),
    without_library(with_gpu_device(GPU_NODE, convolution=DIED), "libcudnn_ops.so.9"),
    edit(HEALTHY, environment__live__start_failure=DIED, environment__live__devices=Unknown("no")),
]


@st.composite
def gates(draw):
    """The rules to mute are those that matter: the snapshot's causes, its effects and policy's."""
    snapshot = draw(st.sampled_from(BROKEN))
    findings = report_on(snapshot).findings
    own = [entry.rule for finding in findings for entry in (finding, *finding.effects)]
    rules = st.sampled_from([*dict.fromkeys(own), "policy.unmet", "policy.unverified"])
    some = st.lists(rules, max_size=2, unique=True)
    fail_on = st.sampled_from([None, None, None, "error", "warning", "never"])
    culprits = st.sampled_from([None, *(name for finding in findings for name in finding.culprits)])
    return {
        "snapshot": snapshot,
        "ignored": draw(some),
        "selected": draw(st.just([]) | st.lists(st.sampled_from(own), max_size=2)),
        "severities": draw(
            st.dictionaries(rules, st.sampled_from(["info", "warning"]), max_size=2)
        ),
        "waivers": draw(st.lists(st.tuples(rules, culprits), max_size=2)),
        "fail_on": draw(fail_on),
        "policys_fail_on": draw(fail_on),
        "names_the_policy": draw(st.booleans()),
        "requires_works": draw(st.booleans()),
        "has_hardware": draw(st.booleans()),
    }


def options_of(gate):
    lines = ["schema_version = 1"]
    if gate["policys_fail_on"]:
        lines.append(f'fail_on = "{gate["policys_fail_on"]}"')
    lines += [f'severities."{rule}" = "{level}"' for rule, level in gate["severities"].items()]
    for rule, culprit in gate["waivers"]:
        lines += ["[[waivers]]", f'rule = "{rule}"', 'reason = "Ticket 7"']
        if culprit:
            lines.append(f"culprit = {json.dumps(culprit)}")
    Path("tfdoctor.toml").write_text("\n".join(lines))
    values = {
        "--snapshot": save("broken.json", gate["snapshot"]),
        "--ignore": ",".join(gate["ignored"]),
        "--select": ",".join(gate["selected"]),
        "--fail-on": gate["fail_on"],
        "--policy": gate["names_the_policy"] and "tfdoctor.toml",
        "--require": gate["requires_works"] and "works",
        "--hardware": gate["has_hardware"] and save("node.json", GPU_NODE),
    }
    return [word for option, value in values.items() if value for word in (option, value)]


def may_pass(gate):
    if gate["requires_works"]:
        return gate["fail_on"] == "never"
    if (gate["fail_on"] or gate["policys_fail_on"]) == "never":
        return True
    muted = {*gate["ignored"], *gate["severities"], *(rule for rule, _ in gate["waivers"])}
    return all(
        rule in muted or (gate["selected"] and rule not in gate["selected"])
        for rule in failures_of(gate["snapshot"])
    )


@settings(max_examples=500)
@given(gates())
def test_a_broken_tensorflow_passes_only_by_the_users_own_choice(gate):
    outcome = invoke_check(*options_of(gate))
    assert outcome.code in ((0, 1) if may_pass(gate) else (1,)), outcome.stderr
