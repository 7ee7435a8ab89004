"""The environment to be cured: which of its packages may move, and what a change would break."""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from packaging.requirements import Requirement

from tfdoctor.diagnose.cure.recipe import FLAVOURS, FOUNDATIONS, as_resolved
from tfdoctor.knowledge.matrix.query import Matrix
from tfdoctor.model.inventory import Inventory
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, normalised
from tfdoctor.model.resolving import NoSolution, Question, Resolver
from tfdoctor.model.snapshot import Snapshot

_NOT_ON_OFFER = re.compile(
    r"Because (?:there (?:is no version|are no versions) of |the .*? and )?([\w.-]+)"
    r"|Failed to (?:download and )?build `([\w.-]+)"
)


@dataclass(frozen=True)
class Patient:
    snapshot: Snapshot
    inventory: Inventory
    matrix: Matrix
    resolver: Resolver

    @property
    def python(self) -> str:
        return self.snapshot.environment.python.version

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        return resolved_versions(self.inventory)

    @functools.cached_property
    def compiled(self) -> list[str]:
        """An old release of one of these is seldom worth building from source."""
        names = (name for name, entry in self.inventory.installed.items() if entry.is_compiled)
        return sorted({"tensorflow", "numpy", "h5py", "grpcio", *map(as_resolved, names)})

    @functools.cached_property
    def immovable(self) -> frozenset[str]:
        """Those that the index could not give back: editable, local, built here, conda's alone."""
        installed = self.inventory.installed
        found = {as_resolved(name) for name, entry in installed.items() if entry.origin is not None}
        if self.inventory.tensorflows and "tensorflow" not in self.versions:
            found |= {"tensorflow", *self.inventory.tensorflows}  # A nightly, or a vendor's.
        while True:
            pins = [f"{name}=={self.versions[name]}" for name in self.versions.keys() - found]
            question = Question(
                pins, self.python, only_wheels=self.compiled, with_dependencies=False
            )
            try:
                self.resolver.resolve(question)
                return frozenset(found)
            except NoSolution as error:
                lacking = _NOT_ON_OFFER.search(str(error))
                words = (
                    [lacking[1] or lacking[2]]
                    if lacking
                    else re.findall(r"[\w.-]+(?===)", str(error))
                )
                names = set(map(normalised, words)) & self.versions.keys() - found
                if not names:
                    return frozenset(found)
                found |= names

    @functools.cached_property
    def users_own(self) -> frozenset[str]:
        """The packages that the user chose, and that build on TensorFlow."""
        beneath = {"keras", *self.inventory.tensorflows}
        return frozenset(
            name
            for name in self.inventory.roots - set(FOUNDATIONS)
            if self.inventory.with_dependencies([name]) & beneath
            and not self.matrix.companion(name)
        )

    @functools.cached_property
    def condas_builds(self) -> dict[tuple[str, str], list[str]]:
        """What each requires. conda compiles them anew, against other versions than the index's."""
        return {
            (as_resolved(name), entry.package.version): self.requirements_of([name])
            for name, entry in self.inventory.installed.items()
            if entry.package.installer == "conda" and as_resolved(name) not in self.immovable
        }

    def with_dependencies(self, names: Iterable[str]) -> set[str]:
        return set(map(as_resolved, self.inventory.with_dependencies([*names, "tensorflow"])))

    def requirements_of(self, names: Iterable[str]) -> list[str]:
        """As the resolver is to be given them, in place of those packages themselves."""
        lines = []
        for name in sorted(set(names) & self.inventory.installed.keys()):
            for requirement in self.inventory.requirements_of(name):
                requirement.name = as_resolved(normalised(requirement.name))
                if requirement.url is None:
                    lines.append(str(requirement))
        return lines

    @functools.cached_property
    def unmet(self) -> list[tuple[str, Requirement]]:
        """Who declares what that today's versions do not meet."""
        return list(self._unmet_by(self.versions))

    def ranges_broken_by(self, versions: Mapping[str, str]) -> tuple[str, ...]:
        """Of the packages that stay as they are. `versions` has those that change."""
        return tuple(
            f"{holder} {self.inventory.versions[holder]} declares {requirement}"
            for holder, requirement in self._unmet_by({**self.versions, **versions})
            if as_resolved(holder) not in versions and (holder, requirement) not in self.unmet
        )

    def _unmet_by(self, versions: Mapping[str, str]) -> Iterator[tuple[str, Requirement]]:
        for holder in self.inventory.installed:
            for requirement in self.inventory.requirements_of(holder):
                name = as_resolved(normalised(requirement.name))
                if name in versions:
                    if not _admits(requirement, versions[name]):
                        yield holder, requirement
                elif name not in TENSORFLOW_DISTRIBUTIONS:
                    yield holder, requirement


def _admits(requirement: Requirement, version: str) -> bool:
    try:
        return requirement.specifier.contains(version, prereleases=True)
    except ValueError:
        return True


def resolved_versions(inventory: Inventory) -> dict[str, str]:
    """By the resolver's names."""
    versions = {name: text for name, text in inventory.versions.items() if name not in FLAVOURS}
    for name in inventory.tensorflows:
        versions.setdefault(as_resolved(name), inventory.versions[name])
    return versions
