"""The backup that `fix` takes and restores."""

import os
import shutil

import pytest

from tfdoctor.collect.backup import Backup
from tfdoctor.model.environment import Python


@pytest.mark.parametrize("has_hard_links", [True, False])
def test_a_conda_backup_covers_the_prefix_but_not_other_environments(
    tmp_path, monkeypatch, has_hard_links
):
    def refuse(*_):
        raise OSError("not supported")

    if not has_hard_links:
        monkeypatch.setattr(os, "link", refuse)
    for file in ("lib/libz.so.1", "conda-meta/history", "envs/other/old"):
        (tmp_path / "conda" / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "conda" / file).write_text("old")
    prefix = tmp_path / "conda"
    (prefix / "lib" / "libz.so").symlink_to("libz.so.1")
    backup = Backup(Python("python", "3.11.0", str(prefix), "conda", False))
    backup.take()
    shutil.rmtree(prefix / "lib")
    (prefix / "conda-meta" / "history").write_text("new")
    (prefix / "include").mkdir()
    (prefix / "envs" / "other" / "new").touch()
    backup.restore()
    assert sorted(os.listdir(prefix)) == ["conda-meta", "envs", "lib"]
    assert (prefix / "lib" / "libz.so").is_symlink()
    assert [(prefix / file).read_text() for file in ("lib/libz.so", "conda-meta/history")] == [
        "old"
    ] * 2
    assert (prefix / "envs" / "other" / "new").exists()
