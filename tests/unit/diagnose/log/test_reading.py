"""Logs as people really have them, of any size, and what must never come out of one."""

import re

import pytest

from tests.support.judging import explained
from tests.support.logs import LOGS, OOM, PROGRESS, cell, first, notebook, stream
from tfdoctor.base.errors import BadInput
from tfdoctor.report import ci
from tfdoctor.report.explain import explanation_screen


def test_a_wrapped_message_is_quoted_in_whole_words():
    log = "x" * 60 + " Cannot dlopen some\nGPU lib\nraries"
    assert first(log).evidence[0] == "Line 1: Cannot dlopen some GPU libraries"


def test_a_redrawn_progress_bar_is_one_line():
    log = "Epoch 1/2\n" + PROGRESS.replace("\n", "\b" * 60 + "\r") * 9000 + OOM
    assert first(log).evidence[0].startswith("Line 2: OOM when allocating")


def test_the_shared_form_hides_users_and_hosts():
    log = (
        "I a.cc:1] kernel driver does not appear to be running on this host (orion7): no\n"
        "ImportError: /home/ada/lib/libstdc++.so.6: version `GLIBCXX_3.4.29' not found\n"
    )
    explanation = explained(log)
    shown = ci.render("markdown", explanation, explanation_screen(explanation), "error")
    assert "GLIBCXX" in shown
    assert not re.search(r"orion7|\bada\b", shown)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.ipynb", "standard input"])
def test_a_notebooks_outputs_count_and_its_source_does_not(encoding, name):
    error = {
        "output_type": "error",
        "ename": "ModuleNotFoundError",
        "evalue": "No module named 'tf_keras'",
        "traceback": ["\x1b[0;31mModuleNotFoundError\x1b[0m: No module named 'tf_keras'"],
    }
    picture = {"output_type": "display_data", "data": {"image/png": "QUJD", "text/plain": ["<a>"]}}
    text = notebook(
        {"cell_type": "markdown", "source": [OOM]},
        cell(stream(LOGS["numa"].strip()), source=f"# {LOGS['no-device']}"),
        cell(picture),
        cell(error),
    )
    findings = explained(text.replace("\n", "\r\n").encode(encoding), name=name).findings
    assert [(finding.rule, finding.evidence[0][:6]) for finding in findings] == [
        ("packages.companion-needs", "Cell 4"),
        ("log.harmless", "Cell 2"),
    ]


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (b"", "a.log", "is empty. TensorFlow logs to standard error"),
        (b"\xef\xbb\xbf \r\n", "a.log", "is empty"),
        (b"\x1f\x8b\x08\x00", "a.gz", "cannot be unpacked"),
        (b"\x89PNG\r\n\x1a\n", "a.png", "is a picture"),
        (b'{"cells": [', "a.ipynb", "is damaged"),
        (b"[" * 100_000, "a.ipynb", "is damaged"),
    ],
    ids=["empty", "blank", "gzip", "picture", "cut short", "nested"],
)
def test_what_is_no_log_is_refused_with_the_reason(data, name, words):
    with pytest.raises(BadInput, match=words):
        explained(data, name=name)


@pytest.mark.parametrize("others", [1, 300, 20_000])
def test_a_line_that_differs_from_earlier_ones_only_in_its_figures(others):
    lines = [f"worker-{number} exited with code 0\n" for number in range(others)]
    log = "".join([*lines, "worker-7 exited with code 137\n", *lines[:500]])
    finding = explained(log).findings[0]
    assert (finding.rule, finding.log_place) == ("allocation.out-of-memory", f"Line {others + 1:,}")
