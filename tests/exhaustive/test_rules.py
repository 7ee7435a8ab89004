"""What holds of the findings for any variables, facts, packages, nodes or spots."""

import json
import shlex

from hypothesis import given
from hypothesis import strategies as st

from tests.support.judging import merged, plan, report_on
from tests.support.snapshots import (
    HEALTHY,
    edit,
    with_card,
    with_variables,
)
from tests.support.strategies import HOST, REQUIREMENTS, mixtures
from tests.support.traces import judged
from tfdoctor.base.errors import BadInput
from tfdoctor.diagnose.check.distributed import fault_in
from tfdoctor.diagnose.remedies import Run
from tfdoctor.knowledge.variables import RECORDED_VARIABLES
from tfdoctor.model.facts import Record, Unknown
from tfdoctor.model.trace import Spot
from tfdoctor.report.check import check_screen
from tfdoctor.report.cluster import cluster_screen
from tfdoctor.report.watch import ACTIVITIES


def fact_paths(record, prefix=""):
    for name, annotation in type(record).__annotations__.items():
        if Unknown in getattr(annotation, "__args__", ()):
            yield prefix + name
        elif isinstance(value := getattr(record, name), Record):
            yield from fact_paths(value, f"{prefix}{name}__")


@given(st.sets(st.sampled_from(list(fact_paths(HEALTHY))), min_size=1), st.booleans())
def test_any_facts_may_be_unknown_without_a_crash_or_an_error(paths, has_card):
    snapshot = with_card(HEALTHY) if has_card else HEALTHY
    report = report_on(edit(snapshot, **dict.fromkeys(paths, Unknown("it was not readable"))))
    assert {finding.rule for finding in report.findings} <= {"gpu.unused"}
    assert "it was not readable" in " ".join(check_screen(report).plain_text().split())


JSON = st.recursive(
    st.none() | st.integers(-1, 2) | st.sampled_from(["worker", "a:1", "b:2", "evaluator"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["cluster", "task", "worker", "type", "index"]), inner)
    ),
)


@given(st.lists(HOST, min_size=1, max_size=5, unique=True), st.integers(-2, 6))
def test_tf_config_is_sound_exactly_where_its_index_is(hosts, index):
    cluster = {"worker": [f"{host}:2222" for host in hosts]}
    config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
    assert (fault_in(config) is None) == (0 <= index < len(hosts))


@given(JSON)
def test_tf_config_of_any_shape_is_judged(config):
    assert fault_in(json.dumps(config)) or isinstance(config, dict)


@given(
    st.dictionaries(
        st.sampled_from(RECORDED_VARIABLES),
        mixtures("-1", "4", ",", ":", "/", "GPU-", "AVX2", "openmpi", "{}", "9" * 30),
        max_size=6,
    )
)
def test_any_values_of_variables_are_judged_and_blame_no_package(variables):
    report = report_on(with_variables(with_card(HEALTHY), **variables))
    assert not [
        finding.rule
        for finding in report.findings
        if finding.rule.startswith(("packages", "import"))
    ]


def test_the_screen_fits_when_every_node_is_different():
    report = merged([edit(HEALTHY, machine__cpu__microcode=hex(n)) for n in range(200)])
    lines = cluster_screen(report).plain_text().splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80


@given(st.lists(REQUIREMENTS, max_size=2))
def test_any_packages_give_a_plan_a_reason_or_a_refusal(asked):
    try:
        chosen = plan(HEALTHY, *asked)
    except BadInput:
        return
    assert bool(chosen.requirements) != any(
        finding.rule == "plan.no-fit" for finding in chosen.findings
    )


@given(st.lists(st.text(), min_size=1))
def test_any_text_stays_one_word_in_a_command(words):
    assert shlex.split(Run("", words).as_fix(HEALTHY).commands[0]) == words


@given(
    st.lists(
        st.builds(
            Spot,
            st.sampled_from([activity for group in ACTIVITIES.values() for activity in group]),
            st.sampled_from([None, "a:1", "b:2"]),
            st.floats(0.01, 100),
            st.sampled_from([None, "fit", "predict"]),
            calls=st.integers(0, 99),
            traces=st.integers(0, 99),
            returns=st.integers(0, 99),
            rows=st.none() | st.integers(0, 9),
            largest_op=st.sampled_from([None, 1, 1e9]),
        ),
        min_size=1,
        max_size=8,
    )
)
def test_no_second_is_blamed_twice(spots):
    assert sum(finding.share for finding in judged(*spots).findings) <= 1.01
