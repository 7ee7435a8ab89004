"""Commands for a project of uv, Poetry or pixi. Each entry of its manifest stays in its place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from packaging.requirements import Requirement

from tfdoctor.diagnose.installers.change import Change, Command, name_in
from tfdoctor.model.environment import Environment
from tfdoctor.model.packages import TENSORFLOW_DISTRIBUTIONS, Package
from tfdoctor.model.projects import MAIN, Dependency, Place, Project

_FOLDER_OPTIONS = {"uv": "--project", "poetry": "--directory", "pixi": "--manifest-path"}


def in_project(change: Change, project: Project, environment: Environment) -> list[Command]:
    return list(_Speller(change, project, environment).commands())


def edits_by_hand(change: Change, project: Project) -> list[str]:
    """What the user must do to the manifest before the commands, each as a sentence."""
    leaving = {package.name for package in _leaving(change)}
    return [
        f"First delete {entry.name} from the extra `{entry.place.name}` in pyproject.toml, which "
        "no command of Poetry's does."
        for entry in project.dependencies
        if entry.name in leaving and _is_removed_by_hand(entry, project)
    ]


def _is_removed_by_hand(entry: Dependency, project: Project) -> bool:
    """`poetry remove` does not look in [project.optional-dependencies]."""
    return project.manager == "poetry" and entry.place.kind == "extra" and entry.is_standard


def _leaving(change: Change) -> list[Package]:
    back_again = {name_in(text) for text in (*change.install_alone, *change.install)}
    return [package for package in change.remove if package.name not in back_again]


@dataclass(frozen=True)
class _Speller:
    change: Change
    project: Project
    environment: Environment

    def commands(self) -> Iterator[Command]:
        change = self.change
        wanted = [*change.install_alone, *change.install]
        removed = _leaving(change)
        yield from self._removals(removed)
        if wanted:
            yield from self._additions(wanted)
        # Removing one of two that share a folder takes the other's files too.
        again = [package for package in change.remove if package not in removed]
        restored = [text.partition("=")[0] for text in change.restore_from_conda]
        names = [*(package.name for package in (*change.reinstall, *again)), *restored]
        yield from self._bringing_up_to_date(list(dict.fromkeys(names)))

    def _tool(self, *words: str) -> Command:
        manager, folder = self.project.manager, self.project.folder
        return [
            manager,
            words[0],
            *([_FOLDER_OPTIONS[manager], folder] if folder else []),
            *words[1:],
        ]

    def _entries(self, name: str) -> list[Dependency]:
        return [entry for entry in self.project.dependencies if entry.name == name]

    def _tensorflows_entries(self) -> list[Dependency]:
        return [entry for name in TENSORFLOW_DISTRIBUTIONS for entry in self._entries(name)]

    def _removals(self, packages: Sequence[Package]) -> Iterator[Command]:
        for name in dict.fromkeys(package.name for package in packages):
            entries = self._entries(name)
            by_hand = [entry for entry in entries if _is_removed_by_hand(entry, self.project)]
            for place in dict.fromkeys(entry.place for entry in entries if entry not in by_hand):
                yield self._removal(name, place)
            if by_hand:
                yield self._tool("lock")
            # No `remove` has uninstalled it: none was given, or uv's was told not to sync.
            if by_hand or not entries or self.project.manager == "uv":
                yield self._uninstalling([name])

    def _removal(self, name: str, place: Place) -> Command:
        if self.project.manager == "uv":  # Its sync would uninstall every extra.
            return self._tool("remove", "--no-sync", *self._options(place), name)
        # Poetry finds an extra's entry in its own table by itself.
        is_implied = self.project.manager == "poetry" and place.kind == "extra"
        return self._tool("remove", *self._options(MAIN if is_implied else place), name)

    def _uninstalling(self, names: Sequence[str]) -> Command:
        python = self.environment.python.executable
        if self.project.manager == "uv":
            return ["uv", "pip", "uninstall", "--python", python, *names]
        if self.project.manager == "poetry":
            return self._tool("run", "pip", "uninstall", "--yes", *names)
        return self._tool("clean", *self._environment_options())

    def _additions(self, wanted: Sequence[str]) -> Iterator[Command]:
        by_place: dict[Place, list[str]] = {}
        for text in wanted:
            entries = self._entries(name_in(text))
            if not entries and name_in(text) in TENSORFLOW_DISTRIBUTIONS:
                entries = self._tensorflows_entries()[:1]  # It takes the place of another.
            for entry in entries:
                by_place.setdefault(entry.place, []).append(_as_declared(text, entry))
            if not entries:
                by_place.setdefault(self._place_for(name_in(text)), []).append(text)
        for package in self.change.keep:
            entries = self._entries(package.name)
            # The lock file holds the others, and adding them again would lose their settings.
            for entry in (entry for entry in entries if entry.is_plain):
                by_place.setdefault(entry.place, []).append(_as_declared(package.pin, entry))
            if not entries:
                by_place.setdefault(self._place_for(package.name), []).append(package.pin)
        for place, requirements in by_place.items():
            yield self._tool("add", *self._options(place), *requirements)

    def _place_for(self, name: str) -> Place:
        """A new entry goes beside TensorFlow's, since it is there for TensorFlow's sake."""
        place = next((entry.place for entry in self._tensorflows_entries()), MAIN)
        if self.project.manager != "pixi":
            return place
        # pixi refuses a version from PyPI that differs from one that conda has supplied.
        installed = self.environment.package(name) if name in self.environment.versions else None
        models = [installed] if installed else self.change.keep
        is_condas = any(package.installer == "conda" for package in models)
        return Place(place.kind, place.name, place.platform, is_pypi=not is_condas)

    def _options(self, place: Place) -> list[str]:
        options = []
        if place.kind != "main":
            option = {"extra": "--optional", "group": "--group", "feature": "--feature"}
            options += [option[place.kind], place.name]
        if self.project.manager == "pixi":
            options += ["--platform", place.platform] if place.platform else []
            options += ["--pypi"] if place.is_pypi else []
        return options

    def _environment_options(self) -> list[str]:
        return ["-e", self.project.environment] if self.project.environment else []

    def _bringing_up_to_date(self, reinstalled: Sequence[str]) -> Iterator[Command]:
        """Without its extras and groups, a sync would uninstall them or pass them over."""
        project = self.project
        if project.manager == "pixi":
            if reinstalled:
                yield self._tool("reinstall", *self._environment_options())
            elif project.environment not in (None, "default"):  # `add` installs only that one.
                yield self._tool("install", *self._environment_options())
            return
        in_use = [place for place in project.places_in_use if place.kind != "main"]
        if project.manager == "uv":
            if reinstalled:
                option = {"extra": "--extra", "group": "--group"}
                chosen = (word for place in in_use for word in (option[place.kind], place.name))
                anew = (f"--reinstall-package={name}" for name in reinstalled)
                yield self._tool("sync", "--inexact", *chosen, *anew)
            return
        if reinstalled:
            yield self._uninstalling(reinstalled)
        if reinstalled or in_use:
            option = {"extra": "--extras", "group": "--with"}
            chosen = (word for place in in_use for word in (option[place.kind], place.name))
            yield self._tool("install", "--no-root", *chosen)


def _as_declared(requirement: str, entry: Dependency) -> str:
    """With the extras and the marker that the manifest gives it."""
    wanted = Requirement(requirement)
    extras = ",".join(sorted({*wanted.extras, *entry.extras}))
    versions = requirement[len(wanted.name) :].rpartition("]")[2]
    marker = f"; {entry.marker}" if entry.marker else ""
    return f"{wanted.name}{f'[{extras}]' if extras else ''}{versions}{marker}"
