"""What the user asks `plan` for, with the place where they wrote it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tfdoctor.model.findings import Unchecked
from tfdoctor.model.packages import normalised


@dataclass(frozen=True)
class Wish:
    requirement: Requirement
    place: str | None = None  # "file:line". None on the command line.
    is_constraint: bool = False  # It limits a package, but does not ask for it.
    is_condas_name: bool = False  # The index may mean another package by it.
    is_built_by_conda: bool = False

    @property
    def name(self) -> str:
        return normalised(self.requirement.name)

    @property
    def text(self) -> str:
        """Without its marker."""
        return self.spelled(str(self.requirement.specifier))

    def applies(self, markers: Mapping[str, str]) -> bool:
        """Also if its marker cannot be evaluated, so that no line is dropped in silence."""
        marker = self.requirement.marker
        try:
            return marker is None or marker.evaluate({**markers, "extra": ""})
        except (ValueError, KeyError):
            return True

    def spelled(self, versions: str) -> str:
        extras = ",".join(sorted(self.requirement.extras))
        return f"{self.name}[{extras}]{versions}" if extras else f"{self.name}{versions}"

    def __str__(self) -> str:
        return f"{self.text} ({self.place})" if self.place else self.text


@dataclass
class Wishes:
    packages: list[Wish] = field(default_factory=list)
    pythons: dict[str, SpecifierSet] = field(default_factory=dict)  # By the place that says so.
    left_out: list[Unchecked] = field(default_factory=list)
    names_another_index: bool = False
