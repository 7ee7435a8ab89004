"""What a person sees, and what must never reach them."""

import os
import pty
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import TFDOCTOR, clean_variables, doctor
from tests.support.snapshots import (
    FIXTURES,
    HEALTHY,
    edit,
    quick,
    report_on,
    with_card,
    with_gpu_device,
    with_variables,
)
from tests.test_rules import CASES
from tfdoctor.base.wording import figure, short_figure
from tfdoctor.report.check import check_screen


def screen(snapshot):
    return check_screen(report_on(snapshot)).plain_text()


def test_a_screen_with_two_problems():
    ill = edit(
        with_card(HEALTHY),
        environment__cuda_libraries=with_card(HEALTHY).environment.cuda_libraries[:-1],
    )
    assert (
        screen(with_variables(ill, OMP_NUM_THREADS="80"))
        == (FIXTURES / "two-problems.txt").read_text()
    )


@pytest.mark.parametrize("rule", CASES)
def test_each_finding_fits_one_screen_and_shows_in_an_area_line(rule):
    report = report_on(CASES[rule][0])
    lines = check_screen(report).plain_text().splitlines()
    assert len(lines) <= 24
    # Only commands and paths, which must stay whole, may be longer.
    assert [line for line in lines if len(line) > 80 and "/" not in line] == []
    area_lines = "\n".join(lines).split("\n\n")[1].splitlines()
    assert any(line.startswith(report.findings[0].severity.value) for line in area_lines)


@pytest.mark.parametrize(
    ("snapshot", "status", "verdict"),
    [
        (with_gpu_device(with_card(HEALTHY)), "ok", "TensorFlow works, on 1 GPU"),
        (with_gpu_device(HEALTHY), "ok", "TensorFlow works, on 1 GPU"),  # Metal, ROCm.
        (quick(with_card(HEALTHY)), "unknown", "Judged from files"),
        (CASES["platform.windows-no-gpu"][0], "warning", "TensorFlow works, on the CPU only"),
        (CASES["python.shadowing-file"][0], "ok", "TensorFlow works, but not from this folder"),
    ],
)
def test_the_gpu_line_and_the_verdict(snapshot, status, verdict):
    text = screen(snapshot)
    assert f"\n{status:<9}GPU " in text
    assert text.splitlines()[-1].startswith(verdict)


@given(st.text())
def test_the_targets_text_cannot_drive_the_terminal(text):
    shown = screen(edit(HEALTHY, machine__cpu__model=text, environment__python__executable=text))
    assert not any(
        ord(letter) < 32 or 127 <= ord(letter) < 160 for letter in shown.replace("\n", "")
    )


def in_a_terminal(*arguments, **variables):
    controller, terminal = pty.openpty()
    environment = clean_variables(**{"TERM": "xterm", **variables})
    command = [*TFDOCTOR, *map(str, arguments)]
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment):
        os.close(terminal)
        shown = b""
        with open(controller, "rb", buffering=0) as reader:
            try:
                while chunk := reader.read(4096):
                    shown += chunk
            except OSError:  # Linux's way to say that the other side has closed.
                pass
    return shown.decode()


def test_colour_follows_the_terminal_and_no_color():
    arguments = ("check", "--snapshot", FIXTURES / "tf2.22-healthy.json")
    assert "\x1b[32mok" in in_a_terminal(*arguments)
    assert "\x1b[32m" not in in_a_terminal(*arguments, NO_COLOR=1)
    assert "\x1b" not in doctor(*arguments).stdout


def test_text_fits_a_narrow_terminal():
    arguments = ("check", "--snapshot", FIXTURES / "tf2.22-healthy.json")
    shown = in_a_terminal(*arguments, COLUMNS=50, TERM="dumb")
    assert max(map(len, shown.splitlines())) <= 50


def test_a_terminal_is_told_what_is_being_waited_for(patient):
    patient.add_tensorflow("import time; time.sleep(3)")
    assert "Waiting for `import tensorflow`" in in_a_terminal("check", "--python", patient.python)


def test_an_ascii_console(patient):
    patient.add_tensorflow("raise ValueError('caf\\xe9')")
    outcome = doctor("check", "--python", patient.python, PYTHONIOENCODING="ascii")
    assert "caf\\xe9" in outcome.stdout


@pytest.mark.parametrize(
    ("value", "long", "short"),
    [
        (0.01234, "0.0123", "0.0123"),
        (99.96, "100", "100"),
        (999.7, "1,000", "1.00k"),
        (96_149, "96,100", "96.1k"),
    ],
)
def test_figures(value, long, short):
    assert (figure(value), short_figure(value)) == (long, short)
