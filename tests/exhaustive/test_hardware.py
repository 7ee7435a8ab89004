"""Junk and damage in what the system says of its hardware and its binaries."""

import sys

from hypothesis import given
from hypothesis import strategies as st

from tests.support.driver import SMI_REPORT
from tests.support.probes import windows_records
from tfdoctor.collect.probes import linux, linux_cpu, macos, windows
from tfdoctor.collect.probes.machine import FILE_PATTERNS
from tfdoctor.collect.probes.nvidia_smi import read_report
from tfdoctor.collect.probes.text import parse_cpu_list
from tfdoctor.in_target.worker import binaries
from tfdoctor.model.facts import Unknown


@given(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 9)), min_size=1, max_size=8))
def test_cpu_lists(runs):
    text = ",".join(f"{first}-{first + more}" if more else str(first) for first, more in runs)
    expected = [cpu for first, more in runs for cpu in range(first, first + more + 1)]
    assert parse_cpu_list(text + "\n") == expected


def junk(*words):
    return st.lists(
        st.sampled_from([*words, ":", " ", "\n", "7", "0", "²"]) | st.text(max_size=3)
    ).map("".join)


PATHS = st.sampled_from([pattern.replace("[0-9]*", "0") for pattern in FILE_PATTERNS])


@given(
    st.dictionaries(
        PATHS,
        junk("flags: lm", "MemTotal", "processor", "cpu: POWER", "CPU implementer", "-", " kB"),
    )
)
def test_junk_gives_a_plausible_value_or_unknown(files):
    cpu, memory = linux_cpu.read_cpu(files), linux.read_memory(files)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0
    assert isinstance(memory.total_mib, Unknown) or memory.total_mib >= 0


@given(st.integers(0, 400), st.binary(max_size=60))
def test_damaged_windows_records(kept, more):
    cpu = windows.read_cpu(windows_records([0, 0], 1, [4])[:kept] + more, "AMD64", False)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0


@given(junk("hw.logicalcpu", "machdep.cpu.brand_string: Apple M", "machdep.cpu.features"))
def test_junk_from_sysctl(text):
    cpu, _, _ = macos.read_mac(text, "x86_64", True)
    assert isinstance(cpu.logical, Unknown) or cpu.logical > 0


@given(st.integers(0, len(SMI_REPORT)), st.integers(0, 40), junk("N/A", "<gpu>", "&a;"))
def test_a_damaged_nvidia_smi_report(start, length, text):
    answer = read_report(SMI_REPORT[:start] + text + SMI_REPORT[start + length :])
    assert isinstance(answer, Unknown) or all(gpu.index >= 0 for gpu in answer.gpus)


@given(st.integers(0, 1200), st.binary(min_size=1, max_size=16))
def test_damaged_binaries_are_read_without_a_crash(tmp_path_factory, start, damage):
    with open(sys.executable, "rb") as python:
        data = python.read(20_000)
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data[:start] + damage + data[start + len(damage) :])
    rpath, runpath = binaries.elf_search_paths(str(path))
    assert all(
        isinstance(entry, str) for entry in (*rpath, *runpath, *binaries.pe_imports(str(path))[0])
    )
