"""The dependencies in a pyproject.toml: the standard table's, and Poetry's."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet

from tfdoctor.base import toml
from tfdoctor.base.errors import BadInput
from tfdoctor.collect.requirement_files.lines import LineReader, place_of


def read_pyproject(text: str, path: Path, reader: LineReader) -> None:
    try:
        manifest = toml.loads("\n".join(text.splitlines()))
    except (ValueError, RecursionError) as error:
        raise BadInput(f"{path} is not TOML: {error}.") from None
    try:
        _read_standard(manifest, text, path, reader)
        _read_poetry(manifest.get("tool", {}).get("poetry", {}), text, path, reader)
    except (AttributeError, TypeError, ValueError) as error:
        raise BadInput(f"{path}: its dependencies are not in the usual form ({error}).") from None


def _place(pattern: str, after: str, text: str, path: Path) -> str:
    """TOML readers give no lines, so it is the first match after the start of that table."""
    table = re.search(after, text, re.MULTILINE)
    found = re.compile(pattern, re.MULTILINE).search(text, table.start() if table else 0)
    return place_of(path, len(text[: found.end()].splitlines()) if found else 1)


def _read_standard(manifest: Mapping[str, Any], text: str, path: Path, reader: LineReader) -> None:
    project = manifest.get("project", {})
    if python := project.get("requires-python"):
        reader.wishes.pythons[_place("^ *requires-python", "", text, path)] = SpecifierSet(python)
    if not isinstance(lines := project.get("dependencies", []), list):
        raise TypeError("`dependencies` is no list")
    for line in lines:
        start = re.escape(re.split("['\"]", line)[0])
        reader.add(
            line, _place(f"^[^#\n]*['\"]{start}\\\\?['\"]", r"^ *dependencies *=", text, path)
        )
    dynamic = manifest.get("tool", {}).get("setuptools", {}).get("dynamic", {})
    files = dynamic.get("dependencies", {}).get("file", [])
    for name in [files] if isinstance(files, str) else files:
        reader.include(name, path, _place(re.escape(name), "", text, path))
    for extra in project.get("optional-dependencies", {}):
        place = _place(f"^ *['\"]?{re.escape(extra)}['\"]? *=", "optional-dependencies", text, path)
        reader.leave_out(f"[{extra}]", place, "a project's optional extras are not planned")


def _read_poetry(poetry: Mapping[str, Any], text: str, path: Path, reader: LineReader) -> None:
    for name, value in poetry.get("dependencies", {}).items():
        key = f"^ *['\"]?{re.escape(name)}['\"]? *="
        place = _place(key, r"^ *\[tool\.poetry\.dependencies", text, path)
        for choice in value if isinstance(value, list) else [value]:
            entry = choice if isinstance(choice, dict) else {"version": choice}
            if entry.keys() & {"git", "path", "url", "source"}:
                reader.leave_out(name, place, "it is not from the index, so install it yourself")
            elif entry.get("optional"):
                reader.leave_out(name, place, "a project's optional extras are not planned")
            elif "|" in entry.get("version", "") + entry.get("python", ""):
                reader.leave_out(name, place, "pip has no words for a choice among ranges")
            elif name == "python":
                reader.wishes.pythons[place] = SpecifierSet(_as_specifier(entry["version"]))
            else:
                reader.add(_as_requirement(name, entry), place)


def _as_requirement(name: str, entry: Mapping[str, Any]) -> str:
    extras = f"[{','.join(entry['extras'])}]" if entry.get("extras") else ""
    pythons = SpecifierSet(_as_specifier(entry.get("python", "")))
    markers = [f"python_full_version {bound.operator} '{bound.version}'" for bound in pythons]
    markers += [f"({entry['markers']})"] if "markers" in entry else []
    markers += [f"sys_platform == '{entry['platform']}'"] if "platform" in entry else []
    requirement = f"{name}{extras}{_as_specifier(entry.get('version', ''))}"
    return f"{requirement}; {' and '.join(markers)}" if markers else requirement


def _as_specifier(versions: str) -> str:
    """Poetry's ^1.2 keeps the first number that is not 0, and ~1.2 the first two."""
    clauses = []
    for sign, version in re.findall(r"([=<>!~^]*)\s*(\d[\w.*+!-]*)", versions):
        numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
        if sign in ("^", "~"):
            telling = (at for at, number in enumerate(numbers) if number)
            last = next(telling, len(numbers) - 1) if sign == "^" else min(1, len(numbers) - 1)
            ceiling = ".".join(map(str, [*numbers[:last], numbers[last] + 1]))
            clauses += [f">={version}", f"<{ceiling}"]
        else:
            clauses.append(f"{'==' if sign in ('', '=') else sign}{version}")
    return ",".join(clauses)
