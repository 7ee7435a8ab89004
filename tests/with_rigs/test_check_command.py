"""`check -- CMD` and `check --import`, on real processes and stand-in packages."""

import re
from pathlib import Path

import pytest

from tests.support.program import examined, executable, has_ended
from tests.support.small_world import files_in


def test_it_names_who_asks_and_who_lacks_and_runs_the_command_once(world):
    world.install("fitter", script="open('runs', 'a').write('x')\nimport fitter\nfitter.fit()\n")
    outcome = world.check()
    assert (outcome.code, Path("runs").read_text()) == (1, "x")
    assert outcome.finding["title"] == "fitter 1.0 asks for a name that helper 2.0 lacks"
    assert outcome.finding["culprits"] == ["fitter", "helper"]
    assert outcome.finding["location"] == f"{Path('train.py').absolute()}:3"
    assert outcome.finding["fix"]["commands"] == ["tfdoctor fix -- python train.py"]


def test_the_target_is_the_python_that_a_shell_script_starts(world):
    world.install("tensorflow", script="import tensorflow")
    script = executable("run.sh", f"#!/bin/sh\n{world.python} train.py\n")
    outcome = world.check(command=[script], PATH="/usr/bin:/bin")
    assert (outcome.code, outcome.rules, examined(outcome)) == (0, [], str(world.python))


@pytest.mark.parametrize("line", ["python train.py\necho done", "PYTHONPATH=. python train.py"])
def test_a_script_that_hides_the_status_or_the_witness_hides_no_failure(world, line):
    world.install("fitter", script="import fitter\nfitter.fit()\n")
    outcome = world.check(
        "--python", world.python, command=[executable("run", f"#!/bin/sh\n{line}")]
    )
    assert outcome.finding["culprits"] == ["fitter", "helper"]


CRASH = "import ctypes; ctypes.string_at(0)"
CAUGHT_EXIT = "import sys\ndef main():\n  try: sys.exit(3)\n  except SystemExit: pass\nmain()"
LOGGED = "import logging\ntry: {}[1]\nexcept KeyError: logging.exception('failed')"
PROBING = f"import subprocess, sys; subprocess.run([sys.executable, '-c', {CRASH!r}])"


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash"])
@pytest.mark.parametrize(
    ("script", "line", "rules"),
    [
        (CRASH, "python train.py | /bin/cat", ["program.failed"]),
        (CRASH, "python train.py > log 2>&1 | /bin/cat; echo done", None),
        ("import os; os.kill(os.getpid(), 9)", "python train.py; echo done", ["program.failed"]),
        ("import sys; sys.exit('no model')", "python train.py; echo done", ["program.failed"]),
        ("import sys; sys.exit(1)", "python train.py; python -c 1", ["program.hidden-error"]),
        ("1 / 0", "python train.py; python -c 1", ["program.hidden-error"]),
        ("", "python trian.py; echo done", ["program.hidden-error"]),
        (LOGGED, "exec python train.py", ["program.hidden-error"]),
        (CAUGHT_EXIT, "python train.py; echo done", []),
        ("import sys; sys.exit(0)", "python train.py; echo done", []),
        ("import os; os._exit(0)", "exec python train.py", []),
        (PROBING, "python train.py; echo done", []),
    ],
)
def test_a_status_of_0_hides_no_failure_and_invents_none(world, shell, script, line, rules):
    world.install("tensorflow", script=script)
    outcome = world.check(command=[shell, "-c", line])
    if rules is None:  # Whether the shell names the signal depends on the shell.
        assert outcome.rules in (["program.failed"], ["program.hidden-error"])
    else:
        assert outcome.rules == rules


def test_a_misspelling_is_not_blamed_on_the_release(world):
    world.install("tensorflow", script="import keras\nkeras.layrs")
    finding = world.check().finding
    assert finding["rule"] == "program.own-mistake"
    assert finding["fix"]["code"] == ["keras.layers  # in place of keras.layrs"]
    repair = world.fix().json
    assert (repair["outcome"], repair["trials"]) == ("left-to-you", [])


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("import tensorflow as tf\ntf.keras.layers.Dense(widht)", "program.own-mistake"),
        ("def f(:\n    pass", "program.own-mistake"),
        ("sizes = [1, 2]\nsizes[2]", "program.own-mistake"),
        (
            "import argparse\np = argparse.ArgumentParser()\np.add_argument('x')\np.parse_args()",
            "program.own-mistake",
        ),
        ("open('data/train.csv')", "program.lacks-input"),
        ("input()", "program.lacks-input"),
        ("from keras import *\nold_name()", "program.failed"),
        ("import tensorflow as tf\ntf.keras.layers.Dense(1, lr=2)", "program.failed"),
        ("import os, signal\nos.kill(os.getpid(), signal.SIGSEGV)", "program.failed"),
    ],
)
def test_the_users_own_mistake_is_told_from_a_packages(world, script, rule):
    world.install("tensorflow", script=script)
    outcome = world.check()
    assert (outcome.code, outcome.rules) == (1, [rule])


@pytest.mark.parametrize(
    ("work", "words"),
    [("while True: pass", "still computing"), ("time.sleep(600)", "sitting idle")],
)
def test_a_command_that_outlasts_the_limit_is_ended_and_not_called_working(world, work, words):
    world.install(
        "tensorflow", script=f"import os, time\nprint(os.getpid(), file=open('pid', 'w'))\n{work}"
    )
    outcome = world.check("--timeout", 4)
    assert (outcome.code, outcome.rules) == (0, ["program.unfinished"])
    assert words in outcome.finding["title"]
    assert "your command" in [entry["what"] for entry in outcome.json["unknown"]]
    assert has_ended(int(Path("pid").read_text()))


def test_a_package_that_builds_on_tensorflow_is_a_warning_unless_it_is_named(world):
    world.install("careless", "fitter")
    found, named = world.check(command=()), world.check("--import", "careless", command=())
    for outcome, code, severity in ((found, 0, "warning"), (named, 1, "error")):
        assert (outcome.code, outcome.finding["severity"]) == (code, severity)
        assert outcome.finding["rule"] == "import.package-failed"
        assert outcome.finding["title"] == "careless 1.0 imports squatter, which is not installed"
    tried = found.json["snapshot"]["environment"]["dependents"]
    assert [dependent["module"] for dependent in tried] == ["careless", "fitter"]


def test_those_imports_write_neither_to_the_home_nor_to_the_folder(world, tmp_path):
    world.install("fitter")
    (source,) = world.prefix.glob("lib/*/site-packages/fitter/__init__.py")
    source.unlink()  # It is a link into uv's cache.
    source.write_text("import os\nopen(os.path.expanduser('~/rc'), 'w'); open('log', 'w')\n")
    (tmp_path / "home").mkdir()
    outcome = world.check(command=(), HOME=tmp_path / "home")
    assert outcome.json["snapshot"]["environment"]["dependents"][0]["run"]["ending"] == "passed"
    assert (files_in(tmp_path / "home"), files_in("."), list(world.scratch.iterdir())) == (
        {},
        {},
        [],
    )


def test_a_secret_on_the_command_line_or_in_the_error_is_hidden(world):
    world.install("tensorflow", script="import os\nraise OSError(os.environ['HUB_TOKEN'])")
    outcome = world.check(
        command=["python", "train.py", "--password", "swordfish99"], HUB_TOKEN="t0p-s3cret-value"
    )
    assert outcome.code == 1
    assert not {"swordfish99", "t0p-s3cret-value"} & set(
        re.findall(r"[\w-]+", outcome.stdout + outcome.stderr)
    )


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["--", "sbatch", "job.sh"], 2, "in the job's script"),
        (["--import", "tf-agents"], 2, "Did you mean tf_agents?"),
        (["--", "no-such-program"], 127, "Cannot start no-such-program"),
        (["--snapshot", "s.json", "--", "python"], 2, "takes no command"),
    ],
)
def test_what_cannot_be_checked_is_refused(world, arguments, code, words):
    outcome = world.doctor("check", *arguments)
    assert (outcome.code, words in outcome.stderr) == (code, True)
