"""What a project's manifest asks for, in the lists that its environment was made from."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from msgspec.structs import replace
from packaging.requirements import Requirement

from tfdoctor.base import toml
from tfdoctor.collect.target import jobs
from tfdoctor.collect.target.worker import Worker
from tfdoctor.model.facts import known_or
from tfdoctor.model.packages import Package, normalised
from tfdoctor.model.projects import MAIN, Dependency, Place, Project

Table = Mapping[str, Any]

_KEPT_BY_ADD = {"version", "extras", "optional"}


def with_dependencies(
    worker: Worker, project: Project, installed: Iterable[Package], markers: Mapping[str, str]
) -> Project:
    names = ["pixi.toml", "pyproject.toml"] if project.manager == "pixi" else ["pyproject.toml"]
    reply = worker.ask(jobs.surroundings.manifest, str, "the project", project.folder, names)
    try:
        entries = dependencies(toml.loads(known_or(reply, "")), project, installed, markers)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return project  # The tool itself will say what is wrong with it.
    return replace(project, dependencies=entries)


def dependencies(
    manifest: Table, project: Project, installed: Iterable[Package], markers: Mapping[str, str]
) -> tuple[Dependency, ...]:
    standard = [
        _from_text(requirement, place)
        for place, texts in _standard_lists(manifest)
        for requirement in (Requirement(text) for text in texts if isinstance(text, str))
        if requirement.marker is None or requirement.marker.evaluate(dict(markers))
    ]
    tools = manifest.get("tool", {})
    if project.manager == "pixi":
        return tuple(_of_pixi(tools.get("pixi", manifest), standard, project, markers))
    entries = [*standard, *_of_poetry(tools.get("poetry", {}))]
    if project.manager == "poetry":  # An entry in its own table adds to the one in [project].
        fussy = {entry.name for entry in entries if not entry.is_plain}
        entries = [replace(entry, is_plain=entry.name not in fussy) for entry in entries]
    return _in_use(entries, {package.name: package for package in installed})


def _standard_lists(manifest: Table) -> Iterator[tuple[Place, list[object]]]:
    project = manifest.get("project", {})
    yield MAIN, project.get("dependencies", [])
    for name, texts in project.get("optional-dependencies", {}).items():
        yield Place("extra", name), texts
    for name, texts in manifest.get("dependency-groups", {}).items():
        yield Place("group", name), texts
    yield Place("group", "dev"), manifest.get("tool", {}).get("uv", {}).get("dev-dependencies", [])


def _from_text(requirement: Requirement, place: Place) -> Dependency:
    marker = str(requirement.marker) if requirement.marker else None
    extras = tuple(sorted(requirement.extras))
    name = normalised(requirement.name)
    return Dependency(name, place, extras, marker, is_plain=not requirement.url, is_standard=True)


def _from_table(table: Table, place: Place) -> Iterator[Dependency]:
    for name, spec in table.items():
        settings = spec if isinstance(spec, dict) else {}
        is_plain = not isinstance(spec, list) and settings.keys() <= _KEPT_BY_ADD
        if name != "python":
            extras = tuple(settings.get("extras", ()))
            yield Dependency(normalised(name), place, extras, None, is_plain)


def _of_poetry(poetry: Table) -> Iterator[Dependency]:
    for entry in _from_table(poetry.get("dependencies", {}), MAIN):
        extras = poetry.get("extras", {}).items()
        holders = [name for name, own in extras if entry.name in map(normalised, own)]
        yield from (replace(entry, place=Place("extra", name)) for name in holders)
        if not holders:
            yield entry
    yield from _from_table(poetry.get("dev-dependencies", {}), Place("group", "dev"))
    for name, group in poetry.get("group", {}).items():
        yield from _from_table(group.get("dependencies", {}), Place("group", name))


def _in_use(entries: list[Dependency], installed: Mapping[str, Package]) -> tuple[Dependency, ...]:
    """Neither uv nor Poetry records which extras and groups it installed, so go by the packages.

    A list that adds nothing to a longer one is passed over: it may be its rival, as `cpu` is of
    `gpu`.
    """
    lists: dict[Place, list[Dependency]] = {}
    for entry in dict.fromkeys(entries):
        lists.setdefault(entry.place, []).append(entry)
    has_cuda = any("nvcc" in name for name in installed)

    def lacking(place: Place) -> int:
        own = lists[place]
        wants_cuda = any("and-cuda" in entry.extras for entry in own)
        return sum(entry.name not in installed for entry in own) + (wants_cuda and not has_cuda)

    chosen = lists.pop(MAIN, [])
    taken: set[str] = set()
    for place in sorted(lists, key=lambda place: -len(lists[place])):
        names = {entry.name for entry in lists[place]}
        if lacking(place) == 0 and not names <= taken:
            chosen += lists[place]
            taken |= names
    return tuple(chosen)


def _of_pixi(
    pixi: Table, standard: list[Dependency], project: Project, markers: Mapping[str, str]
) -> Iterator[Dependency]:
    settings = pixi.get("environments", {}).get(project.environment, [])
    if not isinstance(settings, dict):
        settings = {"features": settings}
    # The features come first, so that a new entry goes into one of those.
    tables = {
        Place("feature", name): pixi.get("feature", {}).get(name, {})
        for name in settings.get("features", [])
    }
    if not settings.get("no-default-feature"):
        tables[MAIN] = pixi
    for place, table in tables.items():
        # pixi takes the extras and groups of a pyproject.toml for features.
        yield from (
            replace(entry, place=place) for entry in standard if entry.place.name == place.name
        )
        targets = table.get("target", {})
        ours = {name: targets[name] for name in targets if name == _pixi_platform(markers)}
        for (platform, lists), key in itertools.product(
            {None: table, **ours}.items(), ("dependencies", "pypi-dependencies")
        ):
            where = replace(place, platform=platform, is_pypi=key != "dependencies")
            yield from _from_table(lists.get(key, {}), where)


def _pixi_platform(markers: Mapping[str, str]) -> str:
    system = {"darwin": "osx", "win32": "win"}.get(markers["sys_platform"], "linux")
    machine = markers["platform_machine"].lower()
    return f"{system}-{'64' if machine in ('x86_64', 'amd64') else machine}"
