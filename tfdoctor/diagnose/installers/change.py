"""A change to the packages, whichever tool carries it out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tfdoctor.model.packages import Package, normalised

Command = list[str]


@dataclass(frozen=True)
class Change:
    install: Sequence[str] = ()
    keep: Sequence[Package] = ()  # Pinned, so that the installer cannot change them on the way.
    remove: Sequence[Package] = ()
    reinstall: Sequence[Package] = ()
    # Installed without their dependencies: they ask for `tensorflow`, which would be written
    # over a `tensorflow-cpu`.
    install_alone: Sequence[str] = ()
    restore_from_conda: Sequence[str] = ()  # "name=version"

    @property
    def requirements(self) -> list[str]:
        return [*self.install, *(package.pin for package in self.keep)]

    @property
    def all_wanted(self) -> list[str]:
        """What must be there afterwards, however it would be installed."""
        pins = (package.pin for package in self.reinstall)
        return [*self.requirements, *self.install_alone, *pins]


def name_in(requirement: str) -> str:
    return normalised(re.split(r"[^\w.-]", requirement)[0])
