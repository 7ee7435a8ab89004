"""Properties of the small parsers."""

import shlex
import signal
from pathlib import Path
from unittest.mock import patch

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.snapshots import HEALTHY, with_card
from tests.support.strategies import HOST, REQUIREMENTS, TEXT, mixtures
from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.collect.cluster import slurm_state
from tfdoctor.collect.cluster.mpirun import Mpirun
from tfdoctor.collect.probes import cuda, packages
from tfdoctor.collect.target.crashes import describe_crash
from tfdoctor.collect.target.locate import find_target
from tfdoctor.model.facts import Unknown
from tfdoctor.model.gpus import selected_gpus
from tfdoctor.model.packages import Package
from tfdoctor.model.policy import Requirements, parse_requirement
from tfdoctor.model.requirements import declared


@given(st.text("abc019:%@!", min_size=1), st.sampled_from(["", "see ", "url='"]))
def test_any_credential_in_a_url_is_hidden(credential, before):
    assert scrub(f"{before}https://{credential}@host/path") == f"{before}https://***@host/path"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(HOST, min_size=1, max_size=5, unique=True),
    st.sampled_from(["", " slots=4", ":2", "\t# spare"]),
    st.sampled_from(["\n", "\r\n", "\r\n\r\n", "\n# n9\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_a_hostfile_names_its_hosts_however_it_is_saved(hosts, ending, newline, encoding):
    Path("hosts").write_bytes("".join(host + ending + newline for host in hosts).encode(encoding))
    assert [node.name for node in Mpirun(Path("hosts"), []).nodes(None)] == hosts


@given(
    st.dictionaries(HOST, st.sampled_from(["idle", "mixed", "down*", "drained"]), max_size=5),
    st.sampled_from(["", "\n", "CLUSTER: other\n"]),
)
def test_sinfo_gives_each_node_once_in_its_first_open_partition(states, noise):
    rows = (
        f"{name}|8|(null)|1000|{state}|{partition}|infinite|{access}|a | b\n"
        for name, state in states.items()
        for partition, access in (("closed", "down"), ("a*", "up"), ("b", "up"))
    )
    with patch.object(slurm_state, "_ask") as ask:
        ask.return_value = noise + "".join(rows)
        found = slurm_state.listed_nodes(None)
    assert [(node.name, node.state, node.partition, node.reason) for node in found] == [
        (name, state, "a", "a | b") for name, state in states.items()
    ]


@given(mixtures('#define TF_CUDA_VERSION "', '#define TF_CUDNN_VERSION "', "64_112", "12", '"\n'))
def test_a_damaged_header_gives_a_whole_build_or_none(header):
    build = cuda.read_build("tf", {cuda.CUDA_CONFIG: header}, ["cudnn"])
    assert isinstance(build.cuda, Unknown | None) or len(build.cuda_libraries) == 1


@given(st.lists(mixtures("Name:", "Requires-Dist: ", "@", "https://me:pw@host"), max_size=4))
def test_metadata_without_a_version_takes_its_folders_and_keeps_no_credential(headers):
    found = packages._Distribution("/site", "a_b-1.2.dist-info", "", tuple(headers), None, False)
    package = packages._package(found)
    assert package.version == "1.2"
    assert "me:pw" not in "".join(package.requires)


@given(st.lists(TEXT.filter(lambda word: not word.startswith("~")), max_size=4))
def test_a_prefix_keeps_its_words(words):
    assert find_target("python", shlex.join(["env", *words])).via == ("env", *words)


@given(
    st.sampled_from([signal.SIGILL, signal.SIGSEGV, signal.SIGABRT]),
    mixtures("Fatal Python error: ", "Aborted", '\n  File "a.py", line 1 in f', "\n"),
)
def test_a_crash_is_named_by_its_status_whatever_it_printed(number, output):
    for status in (-number, 128 + number):
        assert describe_crash(status, output).signal == number.name


@given(st.permutations(range(4)), st.integers(0, 4), st.sampled_from(["-1", "7", "x", ""]))
def test_cuda_visible_devices_counts_up_to_its_first_bad_entry(order, good, bad):
    (card,) = with_card(HEALTHY).machine.gpus
    gpus = tuple(replace(card, index=index) for index in range(4))
    selection = ",".join(map(str, [*order[:good], bad, *order[good:]]))
    assert [gpu.index for gpu in selected_gpus(gpus, {"CUDA_VISIBLE_DEVICES": selection})] == order[
        :good
    ]


@given(REQUIREMENTS)
def test_a_requirement_asks_for_something_or_is_refused(text):
    try:
        assert parse_requirement(text) != Requirements()
    except BadInput as error:
        refusal = str(error)
    else:
        refusal = repr(text)
    assert repr(text) in refusal


@given(REQUIREMENTS)
def test_an_unreadable_declaration_costs_no_other(text):
    package = Package("a", "1", "/site", requires=(text, "numpy<2"))
    assert "2.0" not in declared(package, HEALTHY)["numpy"]
