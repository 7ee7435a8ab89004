"""What every repair does to a real environment: keep a backup, install, and undo."""

import os
from collections.abc import Iterator, Sequence

from tfdoctor.base.errors import BadInput
from tfdoctor.base.signals import signals_ignored
from tfdoctor.base.wording import listing
from tfdoctor.collect.abandoned_backup import AbandonedBackup
from tfdoctor.collect.backup import Backup, BackupFolder
from tfdoctor.collect.installer import run_installer
from tfdoctor.diagnose.installers import why_not_in_place
from tfdoctor.model.environment import Python
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.report.stderr import agrees, tell


class Transaction:
    """Its installs are undone unless `keep` is called."""

    def __init__(self, python: Python) -> None:
        self._backup = Backup(python)
        self._is_kept = False

    def __enter__(self) -> "Transaction":
        try:
            self._backup.take()
        except OSError as error:
            raise BadInput(f"Nothing was changed: no backup could be made ({error}).") from None
        return self

    def install(self, words: Sequence[str], text: str) -> None:
        tell(f"Running: {text}")
        with self._backup.installing():
            run_installer(words, self._backup.note_owner)

    def keep(self) -> None:
        self._is_kept = True

    def __exit__(self, *_: object) -> None:
        if self._is_kept:
            self._backup.discard()
            return
        tell("Putting every file back as it was.")
        try:
            with signals_ignored():
                self._backup.restore()
        except OSError as error:
            raise BadInput(
                f"The files could not be put back ({error}). They are safe in "
                f"{self._backup.folder.path}: run `tfdoctor fix` again."
            ) from None


def finish_earlier_repair(snapshot: Snapshot, always_agrees: bool) -> bool:
    """Whether there was one. If it was killed, its backup may hold the only copy of a package."""
    python = snapshot.environment.python
    if snapshot.via or not os.path.lexists(BackupFolder(python).path):
        return False
    backup = AbandonedBackup(python)
    try:
        if lost := backup.lost_packages():
            tell(f"An earlier repair did not finish, and {listing(lost)} lost files.")
            question = "Put those back? Nothing is deleted or replaced."
            if not (always_agrees or agrees(question)):
                way_on = f"To go on without them, delete {backup.folder.path}."
                raise BadInput(f"Nothing was changed. {way_on}")
            backup.put_back(lost)
        if kept := backup.retire():
            tell(f"Files from before an earlier repair are in {kept}. Delete it when you like.")
    except OSError as error:
        raise BadInput(f"The backup of an earlier repair cannot be used: {error}.") from None
    return True


def why_hands_off(snapshot: Snapshot) -> str | None:
    python = snapshot.environment.python
    if snapshot.via:
        return "the target is behind --via"
    if python.project is not None:
        return f"{python.project.manager} manages this environment"
    if why := why_not_in_place(snapshot.environment):
        return why
    return "this Python is not in an environment of its own" if python.layout == "system" else None


def changes_between(before: Snapshot, after: Snapshot) -> Iterator[str]:
    old, new = before.environment.versions, after.environment.versions
    for name in sorted(old.keys() | new.keys()):
        if old.get(name) != new.get(name):
            yield f"{name} {old.get(name, 'none')} -> {new.get(name, 'none')}"
