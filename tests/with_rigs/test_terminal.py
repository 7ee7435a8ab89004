"""Real terminals, consoles and completion in a shell."""

import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.program import TFDOCTOR, clean_variables, doctor
from tests.support.snapshots import FIXTURES


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("wa", "watch"), ("check --ha", "--hardware"), ("check --format ju", "junit")],
)
def test_bash_completes_commands_options_and_choices(typed, offered):
    script = f"""
        eval "$(_TFDOCTOR_COMPLETE=bash_source tfdoctor)"
        COMP_WORDS=(tfdoctor {typed}); COMP_CWORD={len(typed.split())}
        _tfdoctor_completion tfdoctor; echo "${{COMPREPLY[@]}}"
    """
    variables = clean_variables()
    variables["PATH"] = f"{Path(sys.executable).parent}:{variables['PATH']}"
    done = subprocess.run(["bash", "-c", script], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == [offered]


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
