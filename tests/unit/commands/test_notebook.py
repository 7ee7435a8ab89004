"""The functions at the package's top level refuse bad arguments."""

import pytest

import tfdoctor


@pytest.mark.parametrize(
    "call",
    [
        lambda: tfdoctor.check(python="no-such-python"),
        lambda: tfdoctor.check(timeout=0),
        lambda: tfdoctor.check(timeout="9"),
        lambda: tfdoctor.check(timeout=float("inf")),
        lambda: tfdoctor.bench(only=["matmull"]),
        lambda: tfdoctor.bench(only="model"),
    ],
)
def test_bad_arguments_raise_one_kind_of_error(call):
    with pytest.raises(tfdoctor.DoctorError):
        call()
