"""What is read from a cloned project."""

import datetime
import os
from pathlib import Path

import pytest

from tests.support.checkouts import commit, write
from tfdoctor.collect.checkout import read_checkout

TF = "import tensorflow as tf\n"
MANIFESTS = {
    "requirements.txt": "gym==0.15.4\nnot a requirement at all\n",
    "Requirements-GPU.txt": "gym=0.15.4\n",
    "requirements/base.txt": "gym==0.15.4\n",
    "setup.py": "OLD = ['gym==0.15.4']\nsetup(install_requires=OLD + [], tests_require=['a'])",
    "setup.cfg": "[options]\ninstall_requires =\n    gym==0.15.4  # why\n",
    "pyproject.toml": "[project]\ndependencies = ['gym==0.15.4']\n",
    "Pipfile": "[packages]\ngym = '==0.15.4'\n",
    "lab.yaml": "dependencies:\n  - pip:\n    - gym==0.15.4\n",
}


def checkout_of(files, *command, folder="."):
    write({"train.py": TF, **files})
    return read_checkout(Path(folder), command)


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", MANIFESTS)
def test_each_manifest_is_read_however_it_was_saved(name, encoding, ending):
    content = MANIFESTS[name].replace("\n", ending).encode(encoding)
    assert [wish.text for wish in checkout_of({name: content}).declared.packages] == ["gym==0.15.4"]


def test_a_broken_manifest_costs_only_itself():
    broken = {"setup.py": "print 'a'", "pyproject.toml": "[", "setup.cfg": "?", "Pipfile": "["}
    declared = checkout_of(
        {**broken, "requirements.txt": "gym", "requirements-dev.txt": "a"}
    ).declared
    assert [wish.text for wish in declared.packages] == ["gym"]
    assert {entry.what for entry in declared.left_out} == broken.keys()


@pytest.mark.parametrize(
    ("name", "line", "expected"),
    [
        ("README.md", "Tested with **TensorFlow** v1.14.0.", "tensorflow==1.14.*"),
        ("README.md", "* [Keras](https://keras.io/2.9) (2.2.4 or higher)", "keras>=2.2.4"),
        ("README.rst", "It needs ``tensorflow-gpu>=1.4``", "tensorflow>=1.4"),
        ("readme.txt", "Written for TF 1.x", "tensorflow==1.*"),
        ("README.md", "A model in TensorFlow 2.0", "tensorflow>=2"),
        ("README.md", "$ pip install -r a.txt 'gym<0.20' .", "gym<0.20"),
        ("Dockerfile", "FROM tensorflow/tensorflow:2.3.1-gpu", "tensorflow==2.3.*"),
        ("Dockerfile", "RUN pip3 install \\\n  gym==0.17 && make", "gym==0.17"),
    ],
)
def test_the_versions_that_a_readme_or_a_dockerfile_names(name, line, expected):
    assert checkout_of({name: line.encode()}).mentioned.packages[0].text == expected


def test_only_what_the_command_reaches_counts():
    files = {
        "run.sh": "python train.py --fast",
        "train.py": "from lab import net",
        "lab/__init__.py": "from .parts import *",
        "lab/parts.py": "import scipy",
        "lab/net.py": TF,
        "other.py": "import torch",
        "seaborn/notes.py": "",
    }
    for command in (["python", "train.py"], ["bash", "run.sh"], ["python", "-m", "train"]):
        code = checkout_of(files, *command).code
        assert {use.paths[0] for use in code.uses} == {"lab", "lab.net", "scipy", "tensorflow"}
        assert code.own_modules == {"lab"}


def test_the_dates_of_the_code_and_of_the_rest_are_told_apart():
    for day in ("2018-01-01", "2018-02-01", "2020-03-01"):
        commit(day, {"src/train.py": f"{TF}# {day}"})
    commit("2023-04-01", {"requirements.txt": "gym", "other.py": ""})
    os.chdir("src")
    checkout = read_checkout(Path(), ["python", "train.py"])
    dates = checkout.dates
    assert list(map(str, (dates.most_work, dates.last_change, dates.last_commit))) == [
        "2018-02-01", "2020-03-01", "2023-04-01",
    ]  # fmt: skip
    assert checkout.declared.packages[0].place == "../requirements.txt:1"


def test_an_archive_has_the_time_of_its_files():
    write({"train.py": TF})
    os.utime("train.py", (1_560_000_000, 1_560_000_000))
    assert read_checkout(Path()).dates.last_change == datetime.date(2019, 6, 8)


def test_newer_syntax_sets_the_oldest_python():
    assert checkout_of({"b.py": "if (a := 1): pass"}).code.newest_syntax == ("3.8", "b.py")


@pytest.mark.parametrize(
    ("arguments", "must_be_built"),
    [
        ("packages=['lab']", False),
        ("ext_modules=[]", True),
        ("entry_points={'console_scripts': ['lab=lab:main']}", True),
    ],
)
def test_whether_its_source_alone_will_do(arguments, must_be_built):
    packaging = checkout_of({"setup.py": f"setup(name='lab', {arguments})"}, "lab").packaging
    assert (packaging.name, packaging.must_be_built) == ("lab", must_be_built)


def test_a_readme_in_any_language_gives_only_what_could_be_a_requirement():
    readme = (
        "- Instalación\n- TensorFlow版本1.14\n- Python 3.x.1\nkeras \uff12.\uff13\n- gym 0.15\n"
    )
    mentioned = checkout_of({"README.md": readme.encode()}).mentioned
    assert "gym==0.15.*" in [wish.text for wish in mentioned.packages]
    assert list(map(str, mentioned.pythons.values())) == ["==3.*"]
