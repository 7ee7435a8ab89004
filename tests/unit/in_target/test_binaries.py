"""The readers of ELF and PE files."""

import sys

from hypothesis import given
from hypothesis import strategies as st

from tfdoctor.in_target.worker import binaries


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
