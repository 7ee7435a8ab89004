"""An environment's packages, with what is needed to blame one or to change them."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from packaging.requirements import Requirement

from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package, normalised


@dataclass(frozen=True)
class Installed:
    package: Package
    modules: tuple[str, ...] = ()
    is_compiled: bool = False
    requires: tuple[str, ...] = ()  # With those of its extras.
    origin: str | None = None  # The folder or URL that it came from, if not from an index.
    is_editable: bool = False

    @property
    def pips_words(self) -> list[str]:
        """Those that install it again."""
        if not self.origin:
            return [self.package.pin]
        return ["--editable", self.origin] if self.is_editable else [self.origin]


@dataclass(frozen=True)
class Inventory:
    installed: Mapping[str, Installed]  # By name, the copy that Python finds first.
    markers: Mapping[str, str]

    @functools.cached_property
    def versions(self) -> dict[str, str]:
        return {name: entry.package.version for name, entry in self.installed.items()}

    @property
    def tensorflows(self) -> list[str]:
        """The names under which it is installed, the usual one first."""
        return [name for name in TENSORFLOW_DISTRIBUTIONS if name in self.installed]

    def owner_of(self, module: str) -> str | None:
        parts = module.split(".")
        owners = self._owners.get(".".join(parts[:2])) or self._owners.get(parts[0], [])
        # Plug-ins put files into other packages' folders.
        for name in (normalised(parts[0]), *self.tensorflows, *owners):
            if name in owners:
                return name
        return None

    def owner_of_file(self, path: str) -> str | None:
        for folder in self._folders:
            if path.startswith(folder) and path[len(folder) :][:1] in ("/", "\\"):
                return self.owner_of(re.sub(r"[/\\]", ".", path[len(folder) + 1 :]))
        return None

    def requirements_of(self, name: str) -> list[Requirement]:
        """Those that apply here, without their markers. One that cannot be read is passed over."""
        found = []
        for text in self.installed[name].requires:
            try:
                requirement = Requirement(text)
                marker, requirement.marker = requirement.marker, None
                if marker is None or marker.evaluate({**self.markers, "extra": ""}):
                    found.append(requirement)
            except (ValueError, KeyError):
                continue
        return found

    def with_dependencies(self, names: Iterable[str]) -> set[str]:
        """The installed ones among `names`, and all that they need."""
        found: set[str] = set()
        pending = list(names)
        while pending:
            name = pending.pop()
            if name in TENSORFLOW_DISTRIBUTIONS:
                pending += set(self.tensorflows) - found - {name}
            if name in self.installed and name not in found:
                found.add(name)
                pending += self._dependencies[name]
        return found

    @functools.cached_property
    def roots(self) -> set[str]:
        """Those that no other package requires, and so were the user's own choice."""
        required = {name for names in self._dependencies.values() for name in names}
        return set(self.installed) - required

    @functools.cached_property
    def _dependencies(self) -> dict[str, list[str]]:
        return {
            name: [normalised(requirement.name) for requirement in self.requirements_of(name)]
            for name in self.installed
        }

    @functools.cached_property
    def _owners(self) -> dict[str, list[str]]:
        owners: dict[str, list[str]] = {}
        for name, entry in self.installed.items():
            for module in entry.modules:
                owners.setdefault(module, []).append(name)
        return owners

    @functools.cached_property
    def _folders(self) -> list[str]:
        """The deepest first. The source of an editable package is the user's own code."""
        folders = {e.package.location for e in self.installed.values() if not e.is_editable}
        return sorted(folders, key=len, reverse=True)
