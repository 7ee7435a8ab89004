"""Any text in a cgroup or in a scheduler's variables."""

from hypothesis import given
from hypothesis import strategies as st

from tests.support.probes import SERVER, V2, cgroup
from tfdoctor.collect.probes import schedulers
from tfdoctor.collect.probes.allocation import read_allocation
from tfdoctor.model.facts import Unknown

JUNK = st.lists(
    st.sampled_from(["0", "1", "-1", " ", ",", "(x", ")", "max", "/", "::", "\n", "²"])
).map("".join)


@given(JUNK, JUNK, JUNK)
def test_junk_in_a_cgroup(membership, quota, memory):
    found = cgroup(membership, V2, **{"cpu.max": quota, "memory.max": memory})
    assert not isinstance(found.cpu_quota, float) or found.cpu_quota > 0


@given(st.lists(st.tuples(st.integers(1, 99), st.integers(1, 5)), min_size=1))
def test_slurms_compressed_counts(runs):
    text = ",".join(f"{value}(x{times})" if times > 1 else str(value) for value, times in runs)
    assert schedulers.expand_counts(text) == [value for value, times in runs for _ in range(times)]


@given(st.dictionaries(st.sampled_from(schedulers.VARIABLES), JUNK))
def test_junk_in_a_schedulers_variables(variables):
    share = read_allocation(SERVER, 64, variables)
    assert 1 <= share.cpus <= 64
    assert isinstance(share.ranks_on_node, Unknown) or share.ranks_on_node >= 1
