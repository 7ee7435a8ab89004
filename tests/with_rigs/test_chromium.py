"""The HTML pages in a real browser."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.pages import pages


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_chromium_draws_the_plots_and_shows_names_as_text(tmp_path):
    options = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom "
    options += "--disable-background-networking --disable-component-update"
    options += " --no-sandbox" * (os.geteuid() == 0)
    drawn = []
    for page in pages():
        Path("page.html").write_text(page, "utf-8")
        address, profile = (
            Path("page.html").resolve().as_uri(),
            f"--user-data-dir={tmp_path}/profile",
        )
        command = ["chromium", *options.split(), profile, address]
        drawn.append(subprocess.run(command, capture_output=True, text=True, timeout=300).stdout)
    assert all("<title>tfdoctor" in dom and "&lt;script&gt;" in dom for dom in drawn)
    assert [dom.count("<svg") for dom in drawn] == [3, 2]
    assert "the GPU wins from here" in drawn[0]
