import signal

import pytest
from hypothesis import settings

from tests.support.driver import build_stand_in, install_driver
from tests.support.host import keep_within_the_quota
from tests.support.patients import Patient
from tests.support.program import REPOSITORY

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")
# A shell's `&` ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
keep_within_the_quota()


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")


@pytest.fixture
def patient(tmp_path):
    return Patient(tmp_path / "env")


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return build_stand_in(tmp_path_factory.mktemp("stand-in"))


@pytest.fixture(scope="session")
def driver(stand_in, tmp_path_factory):
    """Variables under which there are two A100s."""
    return install_driver(stand_in, tmp_path_factory.mktemp("driver"))


@pytest.fixture(scope="session")
def shared():
    folder = REPOSITORY.parent / "shared"
    if not folder.is_dir():
        pytest.skip("the third-party captures in ../shared are absent")
    return folder
