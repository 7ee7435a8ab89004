"""Logs as people really have them, of any size, and what must never come out of one."""

import itertools
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.judging import explained
from tests.support.logs import LOGS, OOM, PROGRESS, SAVED_AS, first, folded, verdicts
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.saved_files import to_json
from tfdoctor.report import ci
from tfdoctor.report.explain import explanation_screen


def every_form(explanation):
    screen = explanation_screen(explanation)
    others = (
        ci.render(form, explanation, screen, "error") for form in ("markdown", "junit", "github")
    )
    return "\n".join([screen.plain_text(), to_json(explanation), *others])


def notebook(*cells):
    return json.dumps({"cells": list(cells), "nbformat": 4}, indent=1)


def cell(*outputs, source="pass"):
    return {"cell_type": "code", "source": [source], "outputs": list(outputs)}


def stream(text):
    return {"output_type": "stream", "name": "stderr", "text": text.splitlines(keepends=True)}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_log_reads_like_a_clean_one(way):
    differing = [
        name for name, log in LOGS.items() if verdicts(SAVED_AS[way](log)) != verdicts(log)
    ]
    assert differing == []


@pytest.mark.parametrize("way", SAVED_AS)
def test_public_reports_read_like_clean_ones(shared, way):
    for report in json.loads((shared / "reports" / "reports.json").read_text()):
        clean, dirty = (verdicts(log)[:1] for log in (report["log"], SAVED_AS[way](report["log"])))
        assert [verdict[:2] for verdict in dirty] == [verdict[:2] for verdict in clean], report[
            "id"
        ]


@given(st.integers(40, 130))
def test_a_version_that_is_wrapped_anywhere_is_read_whole(width):
    finding = first(folded(width)(LOGS["driver-versions-differ"]))
    assert finding.title.endswith("is 535.104.5, but its libraries are 535.129.3")


def test_a_wrapped_message_is_quoted_in_whole_words():
    log = "x" * 60 + " Cannot dlopen some\nGPU lib\nraries"
    assert first(log).evidence[0] == "Line 1: Cannot dlopen some GPU libraries"


def test_the_end_of_a_flood_of_different_errors_is_read():
    names = ("".join(letters) for letters in itertools.product("ghijklmn", repeat=5))
    log = "".join(f"Error: cannot read {name}\n" for name in names) + "KeyError: 'label'\n"
    assert first(log).evidence[0] == "The likeliest is line 32,769: KeyError: 'label'"


def test_a_redrawn_progress_bar_is_one_line():
    log = "Epoch 1/2\n" + PROGRESS.replace("\n", "\b" * 60 + "\r") * 9000 + OOM
    assert first(log).evidence[0].startswith("Line 2: OOM when allocating")


PIECES = st.sampled_from(
    [*LOGS.values(), "\x1b[", "\x1b]0;", "\x9b", "\u202e", "\n", "ValueError: "]
)


@given(st.lists(st.binary(max_size=30) | PIECES.map(str.encode), max_size=8))
def test_no_bytes_break_it_or_reach_the_terminal(pieces):
    shown = every_form(explained(b"start\nValueError: " + b"".join(pieces)))
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]|\\\\u001b|\\\\x1b", shown)


SECRETS = [
    "HF_TOKEN={}",
    "https://ada:{}@example.org/simple",
    "Authorization: Bearer {}",
    "--api-key {}",
    "password: {}",
    '{{"secret": "{}"}}',
    "https://example.org/a?X-Amz-Signature={}",
    "hf_{}",
    "ghp_{}",
    "the environment's own: {}",
]
LEAKS = [
    "ValueError: {} was refused",
    "ERROR: {} was refused",
    "sending {}\nSegmentation fault",
    "n1:1:2 [0] NCCL WARN {}",
    "Illegal instruction (core dumped) python a.py {}",
    f"{OOM}job.sh: line 1: 2 Aborted (core dumped) python a.py {{}}",
    "ImportError: cannot import name 'a' from 'random' (/a/{}/random.py)",
    "Traceback (most recent call last):\nOdd: {}",
    "UnknownError: Graph execution error:\n{}\n[[{{{{node a}}}}]]",
]


@given(
    st.sampled_from(SECRETS),
    st.sampled_from(LEAKS),
    st.text("QXZ", min_size=20, max_size=90),
    st.none() | st.integers(40, 100),
)
def test_no_secret_reaches_any_output(form, leak, secret, width):
    log = leak.format(form.format(secret))
    with pytest.MonkeyPatch.context() as patch:
        if "environment" in form:
            patch.setenv("SOME_PASSWORD", secret)
        shown = every_form(explained(folded(width)(log) if width else log))
    assert not re.search("[QXZ]{3}", shown)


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


@given(st.lists(st.text(max_size=20), max_size=5), st.integers(0, 5))
def test_a_message_is_placed_in_its_cell(texts, position):
    cells = [cell(stream(text)) for text in texts]
    cells.insert(position, cell(stream(OOM)))
    finding = first(notebook(*cells))
    assert finding.evidence[0].startswith(f"Cell {min(position, len(texts)) + 1}: ")


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["outputs", "text", "data", "text/plain", "traceback"]), inner
        )
    ),
)


@given(JSON)
def test_a_notebook_of_any_shape_is_read_or_refused(cells):
    try:
        outcome = explained(json.dumps({"cells": cells}), name="a.ipynb").findings
    except BadInput as error:
        outcome = str(error)
    assert outcome == () or outcome.startswith("a.ipynb is damaged")


@pytest.mark.parametrize(
    ("data", "name", "words"),
    [
        (b"", "a.log", "is empty. TensorFlow logs to standard error"),
        (b"\xef\xbb\xbf \r\n", "a.log", "is empty"),
        (b"\x1f\x8b\x08\x00", "a.gz", "zcat FILE"),
        (b"\x89PNG\r\n\x1a\n", "a.png", "is a picture"),
        (b'{"cells": [', "a.ipynb", "is damaged"),
        (b"[" * 100_000, "a.ipynb", "is damaged"),
    ],
    ids=["empty", "blank", "gzip", "picture", "cut short", "nested"],
)
def test_what_is_no_log_is_refused_with_the_reason(data, name, words):
    with pytest.raises(BadInput, match=words):
        explained(data, name=name)
