"""The folder gives the marker, and says what a test needs. pyproject.toml lists the markers."""

import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.driver import build_stand_in, install_driver
from tests.support.host import keep_within_the_quota
from tests.support.patients import Patient
from tests.support.program import REPOSITORY
from tfdoctor.diagnose import engine

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")
# A shell's `&` ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
keep_within_the_quota()

TESTS = Path(__file__).resolve().parent
MARKER_OF_FOLDER = {
    "unit": "unit",
    "exhaustive": "exhaustive",
    "with_tensorflow": "tensorflow",
    "with_rigs": "rigs",
    "environments": "environments",
}
ONLY_ON_REQUEST = {"slow", "docs", "environments"}


@pytest.hookimpl(tryfirst=True)  # Before -m reads the markers.
def pytest_collection_modifyitems(config, items):
    for item in items:
        folder = item.path.resolve().relative_to(TESTS).parts[0]
        if folder not in MARKER_OF_FOLDER:
            raise pytest.UsageError(f"{item.path} belongs in one of {', '.join(MARKER_OF_FOLDER)}.")
        item.add_marker(MARKER_OF_FOLDER[folder])
    if not config.option.markexpr:
        _deselect_what_was_not_requested(config, items)


def _deselect_what_was_not_requested(config, items):
    """Without -m, the longest tests run only where the command line names their file."""
    start = config.invocation_params.dir
    named = {(start / argument.partition("::")[0]).resolve() for argument in config.args}
    if TESTS / "environments" in named:
        named.update((TESTS / "environments").iterdir())
    kept, left_out = [], []
    for item in items:
        is_long = any(marker.name in ONLY_ON_REQUEST for marker in item.iter_markers())
        (left_out if is_long and item.path.resolve() not in named else kept).append(item)
    config.hook.pytest_deselected(items=left_out)
    items[:] = kept


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")


@pytest.fixture(autouse=True)
def _no_rule_crashes(request, monkeypatch):
    """The engine turns a crash into a finding, which most tests would not notice."""

    def raise_it(rule, error):
        raise error

    if request.node.get_closest_marker("rule_crashes") is None:
        monkeypatch.setattr(engine, "_crash_of", raise_it)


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
