"""Installed distributions."""

import re
from typing import Literal

from packaging.version import Version

from tfdoctor.model.facts import Record, parse_version

# Every distribution that installs the `tensorflow` import package, the usual name first.
TENSORFLOW_DISTRIBUTIONS = (
    "tensorflow",
    "tensorflow-cpu",
    "tensorflow-gpu",
    "tensorflow-macos",
    "tensorflow-intel",
    "tensorflow-cpu-aws",
    "tensorflow-aarch64",
    "tensorflow-rocm",
    "intel-tensorflow",
    "tf-nightly",
    "tf-nightly-cpu",
    "tf-nightly-gpu",
)


def normalised(name: str) -> str:
    """Not packaging.utils, whose import costs more than reading every package."""
    return re.sub(r"[-_.]+", "-", name).lower()


class Package(Record, frozen=True):
    name: str  # Normalised.
    version: str
    location: str
    installer: str | None = None
    from_index: bool = True  # False for a local wheel, a URL or an editable install.
    requires: tuple[str, ...] = ()  # As declared, without most extras.
    conda_build: str | None = None  # Of conda's TensorFlow. `requires` is then from its record.

    def __str__(self) -> str:
        return f"{self.name} {self.version}"

    @property
    def release(self) -> Version:
        """The version without its pre-release or local part: a nightly counts as its release."""
        return parse_version(parse_version(self.version).base_version)

    @property
    def is_stock_wheel(self) -> bool:
        return self.installer != "conda" and self.from_index and "+" not in self.version

    @property
    def pin(self) -> str:
        """An index knows "2.15.1", but not a site's "2.15.1+local"; the plain pin admits both."""
        return f"{self.name}=={self.version.partition('+')[0]}"


class Leftover(Record, frozen=True):
    """Metadata of a version whose files have been replaced by another's."""

    name: str
    version: str
    path: str


class CondaPackage(Record, frozen=True):
    """What conda believes is installed. pip does not tell it about changes."""

    name: str  # As conda spells it.
    version: str
    build: str | None = None
    depends: tuple[str, ...] = ()  # Recorded for TensorFlow alone.
    provides: str | None = None  # Its name on PyPI. Recorded for what TensorFlow depends on.


class OutsideFolder(Record, frozen=True):
    """A folder on PYTHONPATH, or the user's site, from which Python imports."""

    entry: str  # As PYTHONPATH spells it.
    folder: str
    is_user_site: bool
    hides: tuple[str, ...]  # Its modules that the environment has too.
    built_for: tuple[str, ...] = ()  # The versions of Python that its compiled wheels name.
    obstacle: Literal["missing", "forbidden"] | None = None


def name_in_entry(entry: str) -> str:
    """Of a folder of metadata, such as "a_b-1.0.dist-info" or "a_b.egg-info"."""
    return normalised(entry.rpartition(".")[0].partition("-")[0])
