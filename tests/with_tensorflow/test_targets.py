"""The default target, where the doctor's own Python has TensorFlow."""

import sys

from tests.support.program import check_json, examined
from tfdoctor.collect.target.locate import find_target


def test_the_default_is_our_own_python_when_it_has_tensorflow(patient):
    assert examined(check_json("--quick", VIRTUAL_ENV=patient.folder)) == sys.executable


def test_a_launcher_keeps_the_usual_target_unless_it_enters_an_image():
    assert find_target(None, "env A=1").interpreters == (sys.executable,)
    assert find_target(None, "env apptainer exec tf.sif").interpreters == ("python3", "python")
