"""The names of packages."""

import pytest

from tfdoctor.model.packages import name_in_entry


@pytest.mark.parametrize(
    "entry", ["My_Proj-1.0.dist-info", "my.proj-1.0-py3.8.egg-info", "my_proj.egg-info"]
)
def test_the_name_in_a_folder_of_metadata(entry):
    assert name_in_entry(entry) == "my-proj"
