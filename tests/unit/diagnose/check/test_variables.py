"""Environment variables may hold anything."""

import json

from hypothesis import given
from hypothesis import strategies as st

from tests.support.judging import report_on
from tests.support.snapshots import HEALTHY, with_card, with_variables
from tests.support.strategies import HOST, mixtures
from tfdoctor.collect.probes.interpreter import ALLOWED_VARIABLES
from tfdoctor.diagnose.check.distributed import fault_in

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
        st.sampled_from(ALLOWED_VARIABLES),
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
