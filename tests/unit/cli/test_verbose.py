"""-v logs each command that is started."""

import os
import shlex
import subprocess
import sys

import pytest

from tfdoctor.base.errors import CannotExamine
from tfdoctor.cli import main
from tfdoctor.collect.cluster.slurm import Slurm
from tfdoctor.collect.target.child import Child

PREFIX = "tfdoctor: running "
needs_posix = pytest.mark.skipif(os.name != "posix", reason="it reads a POSIX shell's quoting")


def logged(stderr):
    lines = (line for line in stderr.splitlines() if line.startswith(PREFIX))
    return [shlex.split(line.removeprefix(PREFIX)) for line in lines]


@pytest.fixture
def run_instead(monkeypatch, capsys):
    """Runs a command line with `work` in place of the command's own, and gives its stderr."""
    monkeypatch.setattr(main, "_prepare_process", lambda: None)

    def run(arguments, work):
        name = next(word for word in arguments if word in main.COMMANDS)
        command = main.tfdoctor.get_command(None, name)
        monkeypatch.setattr(command, "callback", lambda **options: work(options))
        main.run(arguments)
        return capsys.readouterr().err

    return run


def start(*words):
    return lambda options: Child([sys.executable, "-Sc", "", *words]).end(idle=True)


@pytest.mark.parametrize("command", main.COMMANDS)
def test_every_command_has_it_once(command, run_instead, capsys):
    main.run([command, "--help"])
    main.run([command, "--help"])
    assert capsys.readouterr().out.count("-v, --verbose") == 2


@needs_posix
@pytest.mark.parametrize("words", ["-v rules", "rules -v", "rules --verbose", "-v rules -v"])
def test_it_works_on_either_side_of_the_name_and_for_one_run(words, run_instead):
    stderr = run_instead(words.split(), start("a b"))
    assert logged(stderr) == [[sys.executable, "-Sc", "", "a b"]]
    assert run_instead(["rules"], start()) == ""


def test_it_does_not_outlast_a_failed_run(run_instead):
    def fail(options):
        raise CannotExamine("No.")

    run_instead(["-v", "rules"], fail)
    assert run_instead(["rules"], start()) == ""


@pytest.mark.parametrize("name", ["watch", "tune"])
@pytest.mark.parametrize("dashes", [["--"], []])
def test_the_users_own_v_is_left_alone(name, dashes, run_instead):
    def work(options):
        print(*options["command"], file=sys.stderr)
        start()(options)

    assert run_instead([name, *dashes, "python", "-v", "x.py"], work) == "python -v x.py\n"


def test_a_line_has_no_secret_and_cannot_drive_a_terminal(run_instead):
    secrets = ["--api-key", "hunter2", "https://me:hunter2@host", "TOKEN=hunter2", "Bearer hunter2"]
    stderr = run_instead(["-v", "rules"], start(*secrets, "\x1b[2J\n\r\x9b\u202e"))
    assert "hunter2" not in stderr
    assert stderr.removesuffix("\n").isprintable()


@needs_posix
def test_questions_to_slurm_are_logged(run_instead, tmp_path, monkeypatch):
    (tmp_path / "sinfo").write_text("#!/bin/sh\necho n1 idle main\n")
    (tmp_path / "sinfo").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    stderr = run_instead(["-v", "rules"], lambda _: print(Slurm(None, []).nodes(None)))
    assert logged(stderr) == [
        ["sinfo", "--Node", "--noheader", "--format=%N|%c|%G|%m|%T|%P|%l|%a|%E"]
    ]


@needs_posix
def test_watch_logs_every_process_that_python_sees_it_start(tmp_path):
    code = (
        "import shlex, sys; from tfdoctor.cli.main import run;"
        "note = lambda words: print(shlex.join(words) + '\\n', end='', flush=True);"
        "sys.addaudithook(lambda event, details: event == 'subprocess.Popen' and note(details[1]));"
        "run(['watch', '-v', '--', 'sleep', '0.3'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path
    )
    started = list(map(shlex.split, done.stdout.splitlines()))
    assert [words[0] for words in started[:2]] == ["sleep", "/bin/sh"]
    assert logged(done.stderr) == started
