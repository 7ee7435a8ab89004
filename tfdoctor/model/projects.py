"""A project of uv, Poetry or pixi, and what its manifest asks for."""

from typing import Literal

from tfdoctor.model.facts import Record


class Place(Record, frozen=True):
    """A list of dependencies in a manifest."""

    kind: Literal["main", "extra", "group", "feature"] = "main"
    name: str = ""
    platform: str | None = None  # pixi's `target`.
    is_pypi: bool = True  # In pixi, conda's packages have lists of their own.


MAIN = Place()


class Dependency(Record, frozen=True):
    name: str  # Normalised.
    place: Place
    extras: tuple[str, ...] = ()
    marker: str | None = None
    is_plain: bool = True  # False if it has settings that the tool's `add` would drop.
    is_standard: bool = False  # In a list that all tools share, not in the tool's own table.


class Project(Record, frozen=True):
    """A tool that owns the environment, and would undo a change made behind its back."""

    manager: Literal["uv", "poetry", "pixi"]
    folder: str | None
    environment: str | None = None  # pixi's name for it.
    dependencies: tuple[Dependency, ...] = ()  # Of the lists that this environment was made from.

    @property
    def places_in_use(self) -> list[Place]:
        return list(dict.fromkeys(entry.place for entry in self.dependencies))
