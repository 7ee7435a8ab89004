"""Every stored log in every way that it may be saved, and any bytes at all."""

import functools
import itertools
import json
import math
import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from tests.support.judging import explained
from tests.support.logs import (
    LOGS,
    OOM,
    SAVED_AS,
    TRAINING_LOG,
    cell,
    every_form,
    first,
    folded,
    keras_log,
    notebook,
    stream,
    verdicts,
)
from tests.support.snapshots import HEALTHY
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.scale.runs import read_runs

clean_verdicts = functools.cache(verdicts)


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_log_reads_like_a_clean_one(way):
    differing = [
        name for name, log in LOGS.items() if verdicts(SAVED_AS[way](log)) != clean_verdicts(log)
    ]
    assert differing == []


@pytest.mark.parametrize("way", SAVED_AS)
def test_public_reports_read_like_clean_ones(shared, way):
    for report in json.loads((shared / "reports" / "reports.json").read_text()):
        clean = clean_verdicts(report["log"])[:1]
        dirty = verdicts(SAVED_AS[way](report["log"]))[:1]
        assert [verdict[:2] for verdict in dirty] == [verdict[:2] for verdict in clean], report[
            "id"
        ]


@given(st.integers(40, 130))
def test_a_version_that_is_wrapped_anywhere_is_read_whole(width):
    finding = first(folded(width)(LOGS["driver-versions-differ"]))
    assert finding.title.endswith("is 535.104.5, but its libraries are 535.129.3")


def test_the_end_of_a_flood_of_different_errors_is_read():
    names = ("".join(letters) for letters in itertools.product("ghijklmn", repeat=5))
    log = "".join(f"Error: cannot read {name}\n" for name in names) + "KeyError: 'label'\n"
    assert first(log).evidence[0] == "The likeliest is line 32,769: KeyError: 'label'"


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


@given(
    st.lists(
        st.sampled_from(
            [
                *TRAINING_LOG.splitlines(),
                *keras_log("5/5 - 0s 0us/step").split(),
                *keras_log("5/5 - 0s 0us/step").splitlines(keepends=True),
                "5/5 - 2s 400ms/step\n",
                "\n",
                " ",
            ]
        )
    )
)
@example(TRAINING_LOG.splitlines(keepends=True))
def test_any_mixture_of_lines_gives_only_real_rates(parts):
    log = ["".join(parts).encode()]
    past_the_warm_up = [run for run in read_runs(log, skipped=1) if run.epochs]
    for run in (*read_runs(log, skipped=0), *past_the_warm_up):
        assert run.epochs > 0
        assert 0 < run.lowest <= run.highest <= run.sum_of_rates < math.inf


@pytest.mark.parametrize("name", LOGS)
def test_an_environment_does_not_change_what_is_quoted(name):
    assert first(LOGS[name], HEALTHY).evidence[0] == first(LOGS[name]).evidence[0]
