"""The backup that `fix` takes and restores."""

import contextlib
import json
import os
import shutil
import socket
import sys

import pytest

from tfdoctor.base.errors import BadInput
from tfdoctor.collect.abandoned_backup import AbandonedBackup
from tfdoctor.collect.backup import Backup, BackupFolder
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
    with backup.installing():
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


def write(path, text="old"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)  # As an installer does.
    path.write_text(text)


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def venv_with(prefix, site):
    write(prefix / "bin" / "tool")
    write(site / "a" / "x.py")
    write(site / "a-1.dist-info" / "RECORD", "a/x.py,,\na-1.dist-info/RECORD,,\n")
    return Python("python", "3.11.0", str(prefix), "venv", False, str(site))


def test_an_undo_keeps_what_the_user_did_between_its_steps(tmp_path):
    site = tmp_path / "env" / "lib" / "site-packages"
    backup = Backup(venv_with(tmp_path / "env", site))
    backup.take()
    with backup.installing():
        write(site / "a" / "x.py", "ours")
    write(site / "b" / "y.py", "theirs")
    write(tmp_path / "env" / "bin" / "tool", "theirs")
    with backup.installing():
        write(site / "b" / "y.py", "ours")
        write(site / "c.py", "ours")
    write(site / "d.py", "theirs")
    backup.restore()
    files = files_in(site)
    del files["a-1.dist-info/RECORD"]
    assert files == {"a/x.py": "old", "b/y.py": "theirs", "d.py": "theirs"}
    assert files_in(tmp_path / "env" / "bin") == {"tool": "theirs"}


def test_with_site_packages_elsewhere_it_writes_only_in_its_own_folder(tmp_path):
    prefix, site = tmp_path / "home" / "env", tmp_path / "scratch" / "site"
    python = venv_with(prefix, site)
    write(prefix / "scratch" / "site" / "thesis.tex")  # Where ../../scratch/site would lead.
    before = files_in(tmp_path)
    backup = Backup(python)
    backup.take()
    outside = {name: text for name, text in files_in(tmp_path).items() if "-backup/" not in name}
    assert outside == before
    with backup.installing():
        shutil.rmtree(site / "a")
    backup.restore()
    assert files_in(tmp_path) == before


def abandoned(tmp_path, installer):
    site = tmp_path / "env" / "site"
    python = venv_with(tmp_path / "env", site)
    backup = Backup(python)
    backup.take()
    with contextlib.suppress(SystemExit), backup.installing():
        installer(site)
        sys.exit()
    return python, site


def test_a_package_that_a_killed_installer_removed_comes_back(tmp_path):
    python, site = abandoned(tmp_path, lambda site: shutil.rmtree(site / "a"))
    write(site / "later.py")
    backup = AbandonedBackup(python)
    backup.put_back(backup.lost_packages())
    assert backup.retire() is None
    assert sorted(files_in(site)) == ["a-1.dist-info/RECORD", "a/x.py", "later.py"]


def test_a_package_that_was_replaced_since_is_set_aside_and_not_mixed_in(tmp_path):
    python, site = abandoned(tmp_path, lambda site: shutil.rmtree(site))
    write(site / "a-2.dist-info" / "RECORD")
    backup = AbandonedBackup(python)
    assert backup.lost_packages() == {}
    assert sorted(files_in(backup.retire())) == [
        "files/site/a-1.dist-info/RECORD",
        "files/site/a/x.py",
    ]


@pytest.mark.parametrize(
    ("owner", "words"),
    [('["login2", 1]', "on login2"), ("", "may be at work"), (None, "or its installer")],
)
def test_a_backup_whose_owner_may_be_at_work_is_refused(tmp_path, owner, words):
    python, _ = abandoned(tmp_path, lambda site: None)
    running = json.dumps([socket.gethostname(), os.getpid(), os.getppid()])
    BackupFolder(python).owner.write_text(running if owner is None else owner)
    with pytest.raises(BadInput, match=words):
        AbandonedBackup(python)
