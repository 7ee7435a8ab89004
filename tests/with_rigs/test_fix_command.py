"""`fix -- CMD`, with the real uv and an index of stand-in packages."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.program import TFDOCTOR, clean_variables, eventually, executable
from tests.support.small_world import files_in

FITS = "import fitter\nfitter.fit()\n"


def tried(outcome):
    return [trial["what"] for trial in outcome.json["trials"]]


def runs(world, *command, **variables):
    environment = clean_variables(**{**world.variables, **variables})
    done = subprocess.run(
        command or [world.python, "train.py"], env=environment, capture_output=True
    )
    return done.returncode == 0


def test_the_dates_versions_cure_it_and_only_the_needed_one_is_kept(world):
    world.install("fitter", script="open('checkpoint', 'w').write('new')\n" + FITS)
    Path("checkpoint").write_text("precious")
    before = files_in(".")
    outcome = world.fix()
    assert files_in(".") == before
    repair = outcome.json
    assert (outcome.code, repair["outcome"], repair["variables"]) == (0, "repaired", {})
    assert (repair["changes"], repair["pins"]) == (["helper 2.0 -> 1.5"], ["helper==1.5"])
    assert repair["verified_by"] == "running `python train.py`"
    assert "as of 2024-04-01" in tried(outcome)[1]
    assert "Trial 2: the dependencies as of" in outcome.stderr
    assert runs(world)


def test_a_package_that_the_user_chose_goes_back_if_their_own_line_needs_it(world):
    script = "import tensorflow, helper\nhelper.gone()"
    world.install("tensorflow", "helper", script=script)
    repair = world.fix().json
    assert repair["outcome"] == "repaired"
    assert repair["pins"] == ["helper==1.5"]
    assert not [trial for trial in repair["trials"] if "Keras" in trial["what"]]


def test_the_index_of_names_leads_to_the_last_keras_that_has_a_module(world):
    world.install("tensorflow", script="import tensorflow\nfrom keras import engine")
    outcome = world.fix()
    assert outcome.json["outcome"] == "repaired"
    assert tried(outcome)[1:] == ["keras<2.13, which has keras.engine"]


def test_faults_are_peeled_one_by_one_for_an_import(world):
    world.install("two-faults")
    outcome = world.fix("--python", world.python, "--import", "two_faults", command=())
    assert outcome.json["outcome"] == "repaired"
    assert outcome.json["changes"] == ["helper 2.0 -> 1.5", "tqdm none -> 4.0"]


def test_keras_2_comes_without_a_second_tensorflow_and_its_variable_is_left_to_set(world):
    world.install("on-keras-2", "tensorflow-cpu", script="import on_keras_2")
    outcome = world.fix()
    repair = outcome.json
    assert (outcome.code, repair["outcome"]) == (1, "improved")
    assert repair["variables"] == {"TF_USE_LEGACY_KERAS": "1"}
    assert repair["changes"] == ["tf-keras none -> 2.20.0"]
    assert outcome.finding["fix"]["commands"] == ["export TF_USE_LEGACY_KERAS=1"]
    assert (runs(world), runs(world, **repair["variables"])) == (False, True)


def test_a_variable_that_the_message_names_needs_no_install_and_no_index(world):
    script = (
        "import os\nif not os.getenv('LAB_MODE'):\n    raise ImportError('Set LAB_MODE=old first')"
    )
    world.install("tensorflow", script=script)
    repair = world.fix(PIP_INDEX_URL="http://127.0.0.1:9/simple").json
    assert (repair["outcome"], repair["variables"]) == ("left-to-you", {"LAB_MODE": "old"})


@pytest.mark.parametrize("script", ["import careless", "import squatter"])
def test_a_guessed_name_is_never_installed(world, requests_to_the_index, script):
    world.install("careless", script=script)
    before = files_in(world.prefix)
    outcome = world.fix()
    assert (outcome.code, outcome.json["outcome"], outcome.json["verified_by"]) == (
        1,
        "left-to-you",
        None,
    )
    assert not [path for path in requests_to_the_index if "squatter" in path]
    assert files_in(world.prefix) == before


def test_a_cure_that_drops_the_learning_rate_gives_way_to_one_that_does_not(world):
    world.install("tensorflow-cpu", script="import tensorflow as tf\ntf.keras.Adam(lr=0.007)")
    outcome = world.fix()
    assert (outcome.json["outcome"], outcome.findings) == ("repaired", [])
    assert (world.versions()["tensorflow-cpu"], "tensorflow" in world.versions()) == (
        "2.10.1",
        False,
    )


def test_where_every_cure_drops_it_that_is_reported(world):
    script = "import tensorflow as tf\ntf.keras.Adam(lr=0.007)\nassert tf.__version__ > '2.11'"
    world.install("tensorflow", script=script)
    warning = next(f for f in world.fix().findings if f["rule"] == "program.reinterpreted")
    assert warning["severity"] == "warning"
    assert "`lr` is deprecated" in warning["evidence"][0]


def test_a_cure_outside_a_declared_range_says_so(world):
    world.install("fitter", "needs-new-helper", script=FITS)
    outcome = world.fix()
    assert (outcome.json["outcome"], outcome.rules) == ("repaired", ["fix.broken-range"])
    assert outcome.finding["evidence"] == ["needs-new-helper 1.0 declares helper>=2."]


def test_an_index_without_dates_still_gives_an_earlier_release(world, index):
    world.install("fitter", script=FITS)
    outcome = world.fix(PIP_INDEX_URL=f"{index}/undated")
    assert outcome.json["changes"] == ["helper 2.0 -> 1.5"]
    assert not any("as of" in what for what in tried(outcome))


def test_without_a_network_it_says_what_could_not_be_tried(world):
    world.install("fitter", script=FITS)
    repair = world.fix(PIP_INDEX_URL="http://127.0.0.1:9/simple").json
    assert repair["outcome"] == "left-to-you"
    assert "the package index cannot be reached" in repair["reason"]


@pytest.mark.parametrize(
    "start",
    [
        "#!{python}\n" + FITS,
        "#!/bin/sh\n{python} {folder}/train.py",
        "#!/bin/sh\ncd {folder}\n. {prefix}/bin/activate\npython train.py",
        "#!/bin/sh\nexport PYTHONPATH=.\npython train.py",
        "#!/bin/sh\n{prefix}/bin/fitter",
    ],
)
def test_a_trial_reaches_the_scratch_environment_however_python_is_started(world, start):
    world.install("fitter", script="open('checkpoint', 'w')\n" + FITS)
    script = executable(
        "run", start.format(python=world.python, prefix=world.prefix, folder=Path.cwd())
    )
    outcome = world.fix(
        "--python", world.python, command=[script], PATH=f"{world.variables['PATH']}:/usr/bin"
    )
    assert outcome.json["changes"] == ["helper 2.0 -> 1.5"]
    assert not Path("checkpoint").exists()


def test_a_script_that_escapes_the_scratch_environment_gives_no_trial(world):
    world.install("fitter", script=FITS)
    script = executable("run", f"#!/bin/sh\n{world.python} -I train.py")
    outcome = world.fix("--python", world.python, command=[script])
    assert (outcome.json["outcome"], len(tried(outcome))) == ("left-to-you", 1)
    assert "did not report the scratch environment" in outcome.json["reason"]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["sbatch", "job.sh"], "in the job's script"),
        (["uv", "run", "train.py"], "fix -- python train.py"),
        (["srun", "-n2", "python", "train.py"], "`tfdoctor fix -- python train.py` there"),
    ],
)
def test_a_launcher_that_cannot_be_redirected_is_refused_with_what_to_type(world, command, words):
    outcome = world.fix(command=command)
    assert (outcome.code, words in outcome.stderr) == (2, True)


@pytest.mark.parametrize(
    ("script", "words", "trials"),
    [
        ("import fitter\nprint(widht)", "in your own code", 0),
        ("import fitter\nopen('data.csv')", "for want of its data", 0),
        ("import fitter\ninput()", "needs standard input", 0),
        (FITS + "open('data.csv')", "past the first fault, the command fails for want", 2),
        (
            "import os, fitter\nseen = os.environ['SEEN']\nopen(seen, 'a').write('x')\n"
            "assert os.path.getsize(seen) % 3 == 0, fitter",
            "fails at random",
            1,
        ),
    ],
)
def test_what_no_install_can_cure_ends_the_search_early(world, tmp_path, script, words, trials):
    world.install("fitter", script=script)
    before = files_in(world.prefix)
    outcome = world.fix(SEEN=tmp_path / "seen")
    assert (outcome.code, outcome.json["outcome"], len(tried(outcome))) == (
        1,
        "left-to-you",
        trials,
    )
    assert words in outcome.json["reason"]
    assert files_in(world.prefix) == before


def test_a_command_that_prints_but_does_no_work_is_idle(world):
    world.install(
        "fitter", script="import time\nwhile True:\n    print('waiting'); time.sleep(0.2)"
    )
    outcome = world.fix("--timeout", 4)
    assert (outcome.code, outcome.json["outcome"]) == (1, "left-to-you")
    assert "sits idle" in outcome.json["reason"]


def test_a_job_that_computes_on_is_improved_and_not_called_repaired(world):
    world.install("fitter", script=FITS + "while True: pass")
    repair = world.fix("--timeout", 4).json
    assert (repair["outcome"], repair["changes"]) == ("improved", ["helper 2.0 -> 1.5"])
    assert "when it was still computing" in repair["verified_by"]


def test_a_cure_that_fails_in_the_real_environment_is_undone(world):
    script = FITS + f"import sys\nassert sys.prefix != {str(world.prefix)!r}"
    world.install("fitter", script=script)
    before = files_in(world.prefix)
    outcome = world.fix()
    assert (outcome.code, outcome.json["outcome"], outcome.json["changes"]) == (
        1,
        "rolled-back",
        [],
    )
    assert files_in(world.prefix) == before


def test_condas_build_is_held_to_its_own_requirements_and_not_to_the_indexs(world):
    world.install("on-keras-2", "tensorflow", script="import on_keras_2")
    world.install("--no-deps", "numpy==1.23.5")
    (record,) = world.prefix.glob("lib/*/site-packages/tensorflow-*.dist-info")
    metadata = (record / "METADATA").read_text().replace("numpy>=1.26", "numpy>=1.20")
    for name, text in (("INSTALLER", "conda"), ("METADATA", metadata)):
        (record / name).unlink()  # It is a link into uv's cache.
        (record / name).write_text(text)
    assert world.fix().json["pins"] == ["tf-keras==2.20.0"]


def test_a_projects_environment_gets_the_proven_cure_printed(world, tmp_path):
    world.prefix = Path(".venv").absolute()
    world.python = world.prefix / "bin" / "python"
    world.uv("venv", "--python", sys.executable, world.prefix)
    world.install("fitter", script=FITS)
    Path("uv.lock").touch()
    outcome = world.fix(command=[".venv/bin/python", "train.py"])
    assert (outcome.json["outcome"], world.versions()["helper"]) == ("left-to-you", "2.0")
    assert outcome.finding["fix"]["commands"] == [f"uv add --project {Path.cwd()} helper==1.5"]


def test_nothing_runs_without_consent(world):
    world.install("fitter", script=f"open({str(Path('ran').absolute())!r}, 'w')\n" + FITS)
    outcome = world.doctor("fix", "--format", "json", "--", "python", "train.py")
    assert (outcome.code, outcome.json["outcome"], Path("ran").exists()) == (1, "declined", False)
    assert "repeats its network calls" in outcome.stderr
    assert "built from source" in outcome.stderr


def test_a_folder_too_large_to_copy_needs_in_place(world):
    world.install("fitter", script=FITS)
    with open("data.bin", "wb") as file:
        file.truncate(3 << 30)
    refused = world.fix()
    assert (refused.code, "--in-place" in refused.stderr) == (2, True)
    assert world.fix("--in-place").json["outcome"] == "repaired"


def test_what_a_link_leads_to_is_copied_too_or_else_named(world, tmp_path):
    for name in ("results", "data"):
        (tmp_path / name).mkdir()
        Path(name).symlink_to(tmp_path / name)
    Path("results/model").write_text("precious")
    with open("data/all.bin", "wb") as file:
        file.truncate(3 << 30)
    script = "open('data/all.bin')\nassert open('results/model').read() == 'precious'\n"
    world.install("fitter", script=script + "open('results/model', 'w')\n" + FITS)
    outcome = world.fix()
    assert (outcome.json["outcome"], Path("results/model").read_text()) == ("repaired", "precious")
    assert "change your real files: data." in outcome.stderr


def test_a_cure_after_which_the_program_logs_a_traceback_is_not_called_a_repair(world):
    logged = "import logging\ntry: {}[1]\nexcept KeyError: logging.exception('failed')"
    world.install("fitter", script=FITS + logged)
    outcome = world.fix()
    assert (outcome.json["outcome"], outcome.rules) == ("improved", ["program.hidden-error"])


def test_ctrl_c_in_a_trial_leaves_nothing_behind(world, tmp_path):
    reached = tmp_path / "reached"
    world.install("fitter", script=FITS + f"open({str(reached)!r}, 'w')\nwhile True: pass")
    before = files_in(world.prefix)
    command = [*TFDOCTOR, "fix", "--yes", "--", "python", "train.py"]
    process = subprocess.Popen(
        command, env=clean_variables(**world.variables), stderr=subprocess.DEVNULL
    )
    eventually(reached.exists)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 130
    assert (files_in(world.prefix), list(world.scratch.glob("tfdoctor-*"))) == (before, [])


def test_a_full_disk_leaves_nothing_behind(world):
    world.install("fitter", script=FITS)
    before = files_in(world.prefix)
    mount = (
        'mount -t tmpfs -o size=200k none "$TMPDIR" || exit 77; "$@"; s=$?; ls "$TMPDIR"; exit $s'
    )
    unshare = ["/usr/bin/unshare", "--map-root-user", "--mount", "/bin/sh", "-c", mount, "sh"]
    variables = {**world.variables, "PATH": f"{world.variables['PATH']}:/usr/bin"}
    command = [*unshare, *TFDOCTOR, "fix", "--yes", "--", "python", "train.py"]
    done = subprocess.run(command, env=clean_variables(**variables), capture_output=True, text=True)
    if done.returncode == 77 or "unshare" in done.stderr:
        pytest.skip("needs a mount namespace")
    assert done.returncode in (1, 2)
    assert re.search("disk is full|No space left", " ".join((done.stdout + done.stderr).split()))
    assert "tfdoctor-fix" not in done.stdout
    assert files_in(world.prefix) == before
