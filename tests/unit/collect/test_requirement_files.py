"""The files that `plan -r` reads."""

import re
from pathlib import Path

import pytest

from tests.support.in_process import invoke
from tests.support.snapshots import FIXTURES
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.requirement_files import read_requirement_files

REQUIREMENTS = """\
# Training
TensorFlow[and-cuda] >= 2.14 , <2.16   # why
numpy==1.26.4 \\
    --hash=sha256:abc

-r more/base.txt
-c limits.txt
-e git+https://me:hunter22@host/lab.git#egg=lab
six @ file:///tmp/build/80754af9/six_1644875935023/work
"""
ENVIRONMENT = """\
name: lab
dependencies:
  - python=3.9.7
  - conda-forge::numpy=1.21.2=py39h20f2e39_0
  - cudatoolkit=11.2
  - tensorflow-gpu 2.6
  - matplotlib-base>=3.4,<4
  - graphviz
  - pip
  - pip:
      - tqdm==4.62.3
"""
PYPROJECT = """\
[project]
requires-python = ">=3.10"
dependencies = [
  # "numpy" is below
  "numpy<2",
  "tensorflow; sys_platform != 'darwin'",
]
[tool.poetry.dependencies]
pandas = "^1.5"
h5py = {version = "~3.7", extras = ["mpi"]}
tiny = "^0.2.3"
lab = {git = "https://host/lab"}
"""
PIP_LIST = """\
(env) me@host:~$ pip list
Package    Version Editable project location
---------- ------- -------------------------
lab        0.1     /home/me/lab
tensorflow 2.15.0.post1

[notice] A new release of pip is available
"""
CONDA_LIST = """\
# Name        Version   Build           Channel
_libgcc_mutex 0.1       main
openssl       1.1.1w    h7f8727e_0
numpy         1.23.5    py310hd5efca6_0 conda-forge
tensorflow    2.10.0    pypi_0          pypi
"""


def read(name, text, encoding="utf-8", newline="\n"):
    Path("more").mkdir(exist_ok=True)
    Path("more/base.txt").write_text("scipy\n")
    Path("limits.txt").write_text("protobuf<5\n")
    Path(name).write_text(text, encoding, newline=newline)
    return read_requirement_files([Path(name)])[0]


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize(
    ("name", "text", "expected", "left_out"),
    [
        (
            "r.txt",
            REQUIREMENTS,
            "tensorflow[and-cuda]<2.16,>=2.14 (r.txt:2), numpy==1.26.4 (r.txt:3), "
            "scipy (more/base.txt:1), protobuf<5 (limits.txt:1), six (r.txt:9)",
            1,
        ),
        (
            "e.yml",
            ENVIRONMENT,
            "numpy==1.21.2 (e.yml:4), tensorflow-gpu==2.6.* (e.yml:6), "
            "matplotlib<4,>=3.4 (e.yml:7), tqdm==4.62.3 (e.yml:11)",
            2,
        ),
        (
            "p.toml",
            PYPROJECT,
            "numpy<2 (p.toml:5), tensorflow (p.toml:6), pandas<2,>=1.5 (p.toml:9), "
            "h5py[mpi]<3.8,>=3.7 (p.toml:10), tiny<0.3,>=0.2.3 (p.toml:11)",
            1,
        ),
        ("pasted", PIP_LIST, "tensorflow==2.15.0.post1 (pasted:5)", 1),
        ("pasted", CONDA_LIST, "numpy==1.23.5 (pasted:4), tensorflow==2.10.0 (pasted:5)", 2),
    ],
    ids=["requirements", "conda", "pyproject", "pip list", "conda list"],
)
def test_each_form_however_it_was_saved(name, text, expected, left_out, encoding, newline):
    wishes = read(name, text, encoding, newline)
    assert ", ".join(map(str, wishes.packages)) == expected
    assert len(wishes.left_out) == left_out
    assert "hunter22" not in str(wishes.left_out)


def test_files_that_include_each_other_are_read_once():
    Path("other.txt").write_text("scipy\n-r r.txt\n")
    assert [wish.name for wish in read("r.txt", "-r other.txt\nnumpy\n").packages] == [
        "scipy",
        "numpy",
    ]


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("r.txt", "numpy\ntensorflow=2.4\n", "r.txt:2: `tensorflow=2.4` is not a requirement. pip"),
        ("r.txt", "-r gone.txt\n", "r.txt:1: Cannot read gone.txt"),
        ("r.txt", "# nothing\n", "lists no package"),
        ("r.txt", "a\n" * 2001, "more than 2,000"),
        ("p.toml", "[project\n", "not TOML"),
        ("p.toml", "[project]\ndependencies = 'numpy'\n", "not in the usual form"),
        ("e.yml", "name: lab\n", "no list of `dependencies:`"),
    ],
    ids=range(7),
)
def test_a_bad_file_is_refused_with_the_cause(name, text, words):
    with pytest.raises(BadInput, match=re.escape(words)):
        read(name, text)


def test_the_output_never_replaces_an_included_file():
    read("r.txt", REQUIREMENTS)
    snapshot = FIXTURES / "tf2.22-healthy.json"
    outcome = invoke(
        "plan", "--offline", "-r", "r.txt", "--snapshot", snapshot, "--output", "limits.txt"
    )
    assert (outcome.code, Path("limits.txt").read_text()) == (2, "protobuf<5\n")
