"""Properties of the small parsers. The larger ones have theirs beside their other tests."""

import json
import os
import shlex
import signal
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.snapshots import HEALTHY, with_card, with_variables
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.cluster import launchers
from tfdoctor.collect.probes import cuda, packages
from tfdoctor.collect.probes.interpreter import ALLOWED_VARIABLES
from tfdoctor.collect.target.crashes import describe_crash
from tfdoctor.collect.target.locate import find_target
from tfdoctor.diagnose.check.distributed import fault_in
from tfdoctor.diagnose.engine import diagnose
from tfdoctor.diagnose.plan.choice import make_plan
from tfdoctor.knowledge.matrix.load import shipped_matrix
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import selected_gpus
from tfdoctor.model.packages import Package
from tfdoctor.model.policy import Requirements, parse_requirement
from tfdoctor.model.requirements import declared

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
HOST = st.builds("n{}{}".format, st.integers(0, 99), st.sampled_from(["", "-ib", ".example.org"]))
JSON = st.recursive(
    st.none() | st.integers(-1, 2) | st.sampled_from(["worker", "a:1", "b:2", "evaluator"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["cluster", "task", "worker", "type", "index"]), inner)
    ),
)


def mixtures(*words):
    """Near misses, which reach further into a parser than random text does."""
    return st.lists(st.sampled_from(words) | TEXT, max_size=5).map("".join)


REQUIREMENTS = mixtures(
    *("tensorflow", "bayesflow", "gpus", "python", "driver", "avx"),
    *(">=", "==", "===", "=", "~=", "<", ",", "2.15", "1", ".*", "+a", "[x]", ";", "@", " "),
)


@given(REQUIREMENTS)
def test_a_requirement_asks_for_something_or_is_refused(text):
    try:
        assert parse_requirement(text) != Requirements()
    except BadInput as error:
        refusal = str(error)
    else:
        refusal = repr(text)
    assert repr(text) in refusal


@given(st.lists(REQUIREMENTS, max_size=2))
def test_any_packages_give_a_plan_a_reason_or_a_refusal(asked):
    try:
        plan = make_plan(asked, HEALTHY, shipped_matrix())
    except BadInput:
        return
    assert bool(plan.requirements) != any(
        finding.rule == "plan.no-fit" for finding in plan.findings
    )


@given(REQUIREMENTS)
def test_an_unreadable_declaration_costs_no_other(text):
    package = Package("a", "1", "/site", requires=(text, "numpy<2"))
    assert "2.0" not in declared(package, HEALTHY)["numpy"]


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
    report = diagnose(with_variables(with_card(HEALTHY), **variables), shipped_matrix())
    assert not [
        finding.rule
        for finding in report.findings
        if finding.rule.startswith(("packages", "import"))
    ]


@given(st.permutations(range(4)), st.integers(0, 4), st.sampled_from(["-1", "7", "x", ""]))
def test_cuda_visible_devices_counts_up_to_its_first_bad_entry(order, good, bad):
    (card,) = with_card(HEALTHY).machine.gpus
    gpus = tuple(replace(card, index=index) for index in range(4))
    selection = ",".join(map(str, [*order[:good], bad, *order[good:]]))
    assert [gpu.index for gpu in selected_gpus(gpus, selection)] == order[:good]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(HOST, min_size=1, max_size=5, unique=True),
    st.sampled_from(["", " slots=4", ":2", "\t# spare"]),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n", "\n# n9\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_hostfile_names_its_hosts_however_it_is_saved(hosts, ending, newline, encoding):
    Path("hosts").write_bytes("".join(host + ending + newline for host in hosts).encode(encoding))
    assert list(launchers.Mpirun(Path("hosts"), []).nodes(None)) == hosts


@given(st.lists(TEXT.filter(lambda word: not word.startswith("~")), max_size=4))
def test_a_prefix_keeps_its_words(words):
    assert find_target("python", shlex.join(["env", *words])).via == ("env", *words)


@given(mixtures('#define TF_CUDA_VERSION "', '#define TF_CUDNN_VERSION "', "64_112", "12", '"\n'))
def test_a_damaged_header_gives_a_whole_build_or_none(header):
    build = cuda.read_build("tf", {cuda.CUDA_CONFIG: header}, ["cudnn"])
    assert isinstance(build.cuda, Unknown | None) or len(build.cuda_libraries) == 1


@given(
    st.sampled_from([signal.SIGILL, signal.SIGSEGV, signal.SIGABRT]),
    mixtures("Fatal Python error: ", "Aborted", '\n  File "a.py", line 1 in f', "\n"),
)
def test_a_crash_is_named_by_its_status_whatever_it_printed(number, output):
    for status in (-number, 128 + number):
        assert describe_crash(status, output).signal == number.name


@given(
    st.dictionaries(HOST, st.sampled_from(["idle", "mixed", "down*", "drained"]), max_size=5),
    st.sampled_from(["", "\n", "CLUSTER: other\n"]),
)
def test_sinfo_gives_each_node_once_in_its_first_partition(states, noise):
    rows = (f"{name} {state} {part}\n" for name, state in states.items() for part in ("a*", "b"))
    with patch.dict(os.environ, clear=True), patch.object(launchers, "_ask") as ask:
        ask.return_value = noise + "".join(rows)
        found = launchers.Slurm(None, []).nodes(None)
    assert found == {name: f"{state} a" for name, state in states.items()}


@given(st.lists(mixtures("Name:", "Requires-Dist: ", "@", "https://me:pw@host"), max_size=4))
def test_metadata_without_a_version_takes_its_folders_and_keeps_no_credential(headers):
    found = packages._Distribution("/site", "a_b-1.2.dist-info", "", tuple(headers), None, False)
    package = packages._package(found)
    assert package.version == "1.2"
    assert "me:pw" not in "".join(package.requires)
