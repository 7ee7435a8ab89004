"""Mistakes in YAML that the matrix's own tests do not make."""

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.knowledge.matrix.schema import SiteMatrix


def test_an_empty_key_is_refused_with_its_line(tmp_path):
    (tmp_path / "site.yaml").write_text('date: 2027-01-10\n"": x\n')
    with pytest.raises(BadInput, match="line 2: unknown key ``"):
        load_yaml(tmp_path / "site.yaml", SiteMatrix)
