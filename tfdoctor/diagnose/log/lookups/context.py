"""What a lookup knows besides the message."""

from dataclasses import dataclass

from packaging.version import Version

from tfdoctor.diagnose.log.scanning import Scan
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.knowledge.matrix.schema import Release


@dataclass(frozen=True)
class Context:
    scan: Scan
    matrix: Matrix
    tensorflow: Version | None

    @property
    def release(self) -> Release | None:
        return self.matrix.release_of(self.tensorflow) if self.tensorflow else None

    @property
    def newest(self) -> Release:
        return max(self.matrix.releases, key=lambda release: release.version)
