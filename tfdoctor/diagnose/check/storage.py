"""Full disks and quotas, and what a network file system costs."""

from collections.abc import Iterator

from tfdoctor.base.wording import capitalised, gibibytes, listing
from tfdoctor.diagnose.check import Matrix, Problem, Severity, Snapshot, rule, usual_fix
from tfdoctor.diagnose.remedies import Remedy
from tfdoctor.model.facts import known
from tfdoctor.model.live import SLOW_IMPORT_SECONDS
from tfdoctor.model.storage import Folder

_STORAGE = "the file systems"
_LITTLE_MIB, _FEW_INODES = 100, 1000
_LITTLE_SHARE = 0.05  # A small file system that is still empty is not full.
_NAMES = {
    "environment": "the environment",
    "current folder": "the current folder",
    "TMPDIR": "TMPDIR",
}
_WHAT_FAILS = {
    "environment": "installs",
    "current folder": "checkpoints and logs",
    "TMPDIR": "XLA, AutoGraph and saving a model",
}


@rule("storage.full", Severity.WARNING, checks=_STORAGE)
def full(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """The environment, the current folder or TMPDIR has no room: in bytes, files or your quota.

    A folder that you may not write to anyway is not judged.
    """
    by_lack: dict[tuple[str, str, str], list[Folder]] = {}
    for folder in known(snapshot.environment.storage):
        if folder.is_writable and (lack := _lack_of(folder)):
            by_lack.setdefault(lack, []).append(folder)
    for (title, evidence, cure), folders in by_lack.items():
        names = listing(_NAMES[folder.role] for folder in folders)
        needs = listing(_WHAT_FAILS[folder.role] for folder in folders)
        if any(folder.role == "TMPDIR" for folder in folders):
            cure += " Or set TMPDIR to a folder that has room."
        yield Problem(
            f"{title} under {names}",
            [f"{folders[0].path}: {evidence}.", f"{capitalised(needs)} need room there."],
            [folder.role for folder in folders],
            Remedy(cure),
        )


def _lack_of(folder: Folder) -> tuple[str, str, str] | None:
    """The title, the evidence and the cure."""
    if folder.write_error == "EDQUOT":
        cure = "Delete files there, or ask for more. A quota may count files as well as bytes."
        return "Your quota is used up", "writing one byte was refused", cure
    inodes, free_inodes = folder.total_inodes or 0, folder.free_inodes or 0
    if free_inodes < min(_FEW_INODES, _LITTLE_SHARE * inodes):
        evidence = f"{free_inodes:,} of {inodes:,} inodes are free"
        return "There is no room for more files", evidence, "Delete or pack small files there."
    is_low = folder.free_mib < min(_LITTLE_MIB, _LITTLE_SHARE * folder.total_mib)
    if is_low or folder.write_error == "ENOSPC":
        evidence = f"{gibibytes(folder.free_mib)} of {gibibytes(folder.total_mib)} is free"
        return "The disk is full", evidence, "Delete files there."
    return None


@rule("storage.slow-import", Severity.WARNING, checks=_STORAGE)
@usual_fix(
    "Put the environment on the node's own disk, or into one image file, such as Apptainer's. "
    "Otherwise every rank of every job reads those files again."
)
def slow_import(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """`import tensorflow` took 15 s or more, mostly in waiting, from a network file system."""
    environment = snapshot.environment
    for folder in known(environment.storage):
        if folder.role != "environment" or not folder.is_on_a_network:
            continue
        attempt = known(environment.live.tensorflow)
        computing = attempt.cpu_seconds
        if computing is not None and attempt.seconds >= max(SLOW_IMPORT_SECONDS, 2 * computing):
            yield Problem(
                f"`import tensorflow` takes {attempt.seconds:.0f} s from {folder.file_system}",
                [
                    f"It computed for {computing:.0f} s and waited for the rest. It opens "
                    f"thousands of small files in {folder.path}."
                ],
                ["storage"],
            )


@rule("storage.network-tmpdir", Severity.INFO, checks=_STORAGE)
@usual_fix("If the node has a disk of its own, set TMPDIR to a folder on that.")
def network_tmpdir(snapshot: Snapshot, matrix: Matrix) -> Iterator[Problem]:
    """TMPDIR is on a network file system, where many small files are slow."""
    for folder in known(snapshot.environment.storage):
        if folder.role == "TMPDIR" and folder.is_on_a_network:
            yield Problem(
                f"TMPDIR is on a network file system, {folder.file_system}",
                [f"AutoGraph and the GPU's compilers write small files to {folder.path}."],
                ["TMPDIR"],
            )
