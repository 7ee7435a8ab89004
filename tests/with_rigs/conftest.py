import pytest

from tests.support.index import serving
from tests.support.small_world import RELEASES, World


@pytest.fixture(scope="session")
def requests_to_the_index():
    return []


@pytest.fixture(scope="session")
def index(requests_to_the_index):
    with serving(RELEASES, requests_to_the_index) as address:
        yield address


@pytest.fixture
def world(tmp_path, tmp_path_factory, index, requests_to_the_index):
    requests_to_the_index.clear()
    return World(tmp_path, index, tmp_path_factory.getbasetemp() / "uv-cache")
