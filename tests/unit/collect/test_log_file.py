"""A log's stream, as UTF-8 pieces."""

import bz2
import gzip
import io
import json
import lzma

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.log_file import read_log

TEXT = "Caf\xe9 \U0001f600\nKeyError: 'label'\n"


def text_of(data):
    return b"".join(read_log(io.BufferedReader(io.BytesIO(data)), "log").pieces).decode()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_marked_text_is_exact_wherever_a_read_ends(encoding):
    assert text_of(f"\ufeff{TEXT * 30_000}".encode(encoding)) == TEXT * 30_000


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_compressed_log_is_read(module):
    halves = (module.compress((TEXT * 30_000).encode()) for _ in range(2))
    assert text_of(b"".join(halves)) == TEXT * 60_000


def test_utf_16_that_was_appended_or_follows_zero_bytes_keeps_its_messages():
    assert text_of(b"\0\0\0Start\n" + "Error\n".encode("utf-16-le")) == "Start\nError\n"


def test_a_log_is_read_only_as_far_as_it_is_used():
    stream = io.BytesIO(b"a line\n" * 1_000_000)
    log = read_log(io.BufferedReader(stream), "log")
    assert (log.name, log.cell_starts) == ("log", None)
    assert stream.tell() < 1_000_000


def test_a_notebook_gives_its_outputs_and_where_each_cell_starts():
    cells = [{"outputs": [{"text": ["a\n", "b"]}]}, {"source": "x"}, {"outputs": [{"text": "c"}]}]
    log = read_log(
        io.BufferedReader(io.BytesIO(json.dumps({"cells": cells}).encode("utf-16"))), "pasted"
    )
    assert (b"".join(log.pieces), log.cell_starts) == (b"a\nb\nc\n", [1, 3, 3])


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("log", b"", "log is empty. TensorFlow logs to standard error"),
        ("log", " \n".encode("utf-16"), "log is empty"),
        ("log", gzip.compress(b"a", mtime=0)[:-6], "log is compressed, and cannot be unpacked"),
        ("log", b"\x28\xb5\x2f\xfd....", "log is compressed.*zstdcat"),
        ("a.IPYNB", b"a line", "a.IPYNB is damaged, or is not a Jupyter notebook"),
    ],
)
def test_what_is_no_log_is_refused(name, data, message):
    with pytest.raises(BadInput, match=message):
        read_log(io.BufferedReader(io.BytesIO(data)), name)
