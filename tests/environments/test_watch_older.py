"""`watch` with Keras 2, whose `fit` reads its input inside the graph."""

from tests.support.host import needs_two_cpus
from tests.support.watching import (
    OWN_SCRIPTS,
    SHARED_SCRIPTS,
    assert_judged_rightly,
    cause_in_docstring,
)


@needs_two_cpus
def test_tensorflow_2_15(new_environment, shared):
    environment = new_environment("3.11")
    environment.install("tensorflow-cpu==2.15.1", "tensorflow-probability==0.23.0")
    for name, cause in SHARED_SCRIPTS.items():
        assert_judged_rightly(shared / "slow-scripts" / name, cause, environment.python)
    for script in OWN_SCRIPTS:
        assert_judged_rightly(script, cause_in_docstring(script), environment.python)
