"""What is spelled for a shell does the same in the real one."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tfdoctor.base.shell import Shell

PROGRAMS = {
    "dash": Shell.POSIX,
    "bash": Shell.POSIX,
    "tcsh": Shell.CSH,
    "fish": Shell.FISH,
    "pwsh": Shell.POWERSHELL,
}
WORDS = ["numpy<2", "tensorflow[and-cuda]==2.16.*", "a b", "it's", "$HOME", "a!b", "a\\b", "x;y"]
SHOW = "import json, os, sys; print(json.dumps([sys.argv[1:], dict(os.environ)]))"


@pytest.fixture(params=PROGRAMS)
def paste(request, tmp_path):
    if not shutil.which(request.param):
        pytest.skip(f"needs {request.param}")
    shell = PROGRAMS[request.param]

    def run(spell, *words, **variables):
        """The arguments and the variables of a program that starts after the lines."""
        Path("show.py").write_text(SHOW)
        lines = [*spell(shell), shell.command([sys.executable, "show.py", *words])]
        Path("pasted.ps1").write_text("\n".join(lines) + "\n")
        variables = {**os.environ, "HOME": str(tmp_path), **variables}
        return json.loads(subprocess.check_output([request.param, "./pasted.ps1"], env=variables))

    return run


def test_arguments_arrive_as_they_are(paste):
    assert paste(lambda shell: [], *WORDS)[0] == WORDS


def test_variables_are_set_and_unset(paste):
    values = {f"V{index}": word for index, word in enumerate(WORDS)}
    _, found = paste(lambda shell: shell.set_variables({**values, "OLD": None}), OLD="1")
    assert {name: found[name] for name in values} == values
    assert "OLD" not in found


@pytest.mark.parametrize(("before", "after"), [({}, "/a b:/c"), ({"MY_PATH": "/z"}, "/a b:/c:/z")])
def test_folders_go_first_and_leave_no_empty_entry(paste, before, after):
    _, found = paste(lambda shell: [shell.put_first("MY_PATH", ["/a b", "/c"], ":")], **before)
    assert found["MY_PATH"] == after
