import pytest

from tests.support.in_process import few_variables


@pytest.fixture(autouse=True, scope="package")
def _with_few_variables():
    with few_variables():
        yield
