"""`watch` with Keras 2, whose `fit` reads its input inside the graph."""

from tests.support.host import needs_two_cpus
from tests.support.watching import (
    CAUSE_OF_SLOW_SCRIPT,
    OWN_SCRIPTS,
    SLOW_SCRIPTS,
    assert_judged_rightly,
    cause_in_docstring,
)


@needs_two_cpus
def test_tensorflow_2_15(new_environment):
    environment = new_environment("3.11")
    environment.install("tensorflow-cpu==2.15.1", "tensorflow-probability==0.23.0")
    for name, cause in CAUSE_OF_SLOW_SCRIPT.items():
        assert_judged_rightly(SLOW_SCRIPTS / name, cause, environment.python)
    for script in OWN_SCRIPTS:
        assert_judged_rightly(script, cause_in_docstring(script), environment.python)
