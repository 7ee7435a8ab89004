"""The file systems under the folders that a job needs."""

from typing import Literal

from tfdoctor.model.facts import Natural, Record

_OF_A_NETWORK = (
    *("nfs", "lustre", "gpfs", "beegfs", "ceph", "cifs", "smb", "panfs", "wekafs", "glusterfs"),
    *("afs", "9p", "sshfs", "gcsfuse", "s3fs", "rclone", "drive", "blobfuse"),
)


class Folder(Record, frozen=True):
    role: Literal["environment", "current folder", "TMPDIR"]
    path: str
    file_system: str | None  # As Linux names it.
    is_writable: bool
    free_mib: Natural
    total_mib: Natural
    free_inodes: Natural | None = None  # None where the file system has no fixed number.
    total_inodes: Natural | None = None
    write_error: str | None = None  # Such as "EDQUOT". Tried only where there may be quotas.

    @property
    def is_on_a_network(self) -> bool:
        return is_of_a_network(self.file_system or "")


def is_of_a_network(file_system: str) -> bool:
    return file_system.removeprefix("fuse.").startswith(_OF_A_NETWORK)
