"""pip's settings, as uv is given them."""

from pathlib import Path

from tfdoctor.collect.index.settings import IndexSettings


def test_relative_paths_still_lead_somewhere_from_uvs_own_folder():
    Path("wheels").mkdir()
    given = {"find-links": "wheels gone https://example.org/wheels", "cert": "ca.pem"}
    variables = IndexSettings(given).variables()
    assert variables["UV_FIND_LINKS"] == f"{Path('wheels').absolute()},https://example.org/wheels"
    assert variables["SSL_CERT_FILE"] == str(Path("ca.pem").absolute())
