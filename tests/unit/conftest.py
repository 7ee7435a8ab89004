"""These tests are many and short, so their set-up must cost next to nothing."""

import os
import shutil

import pytest

from tests.support.in_process import few_variables


@pytest.fixture(autouse=True, scope="package")
def _with_few_variables():
    with few_variables():
        yield


@pytest.fixture(scope="package")
def _working_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("cwd")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(_working_folder, monkeypatch):
    """The same folder for all, since pytest takes longer for each new one that it makes."""
    monkeypatch.chdir(_working_folder)
    for entry in os.scandir(_working_folder):
        (shutil.rmtree if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
