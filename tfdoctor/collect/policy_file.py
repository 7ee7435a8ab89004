"""Reads a policy strictly, and writes a first one."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from packaging.specifiers import SpecifierSet

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.knowledge.workloads import CHOICES
from tfdoctor.model.policy import (
    INSTRUCTION,
    USUAL_INSTRUCTIONS,
    Floor,
    Policy,
    Requirements,
    Waiver,
    nearest,
    version_range,
)

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

_MOST_MIB = 1
_TABLES: dict[str, type[msgspec.Struct]] = {
    "require": Requirements,
    "floors": Floor,
    "waivers": Waiver,
}
_CHOICES = {"fail_on", "mode", "workload", "rule"}  # Their values are read in any letter case.


def find_policy() -> Path | None:
    if Path("tfdoctor.toml").is_file():
        return Path("tfdoctor.toml")
    try:
        text = read_text(Path("pyproject.toml"), _MOST_MIB)
    except BadInput:
        return None
    return (
        Path("pyproject.toml") if re.search(r"(?im)^[\s\[]*tool\s*\.\s*tfdoctor\b", text) else None
    )


def load_policy(path: Path, rules: Collection[str]) -> Policy:
    text = read_text(path, _MOST_MIB).replace("\r\n", "\n").replace("\r", "\n")
    try:
        fields = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, ValueError) as error:
        raise BadInput(f"{path} is not a TOML file: {error}.") from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deep.") from None
    if path.name == "pyproject.toml" or "tool" in fields:
        tools = fields.get("tool")
        tables = (
            [one for name, one in tools.items() if name.lower() == "tfdoctor"]
            if isinstance(tools, dict)
            else []
        )
        if not tables:
            raise BadInput(f"{path} has no [tool.tfdoctor] table.")
        fields, start = tables[0], max(0, text.lower().find("tfdoctor"))
    else:
        start = 0
    if not fields:
        raise BadInput(f"{path} holds an empty policy, which would let anything pass.")
    return _Reader(path, text, start).read(fields, rules)


class _Reader:
    def __init__(self, path: Path, text: str, start: int) -> None:
        self._path, self._text, self._start = path, text, start

    def read(self, fields: object, rules: Collection[str]) -> Policy:
        try:
            policy = msgspec.convert(self._checked(fields, Policy), Policy, dec_hook=_decode)
        except msgspec.ValidationError as error:
            message, _, place = str(error).partition(" - at `$")
            keys = re.findall(r"\.(\w+)", place)
            index = int([*re.findall(r"(?:floors|waivers)\[(\d+)\]", place), "0"][0])
            word = "".join(keys[-1:]) or "schema_version"
            raise self._refusal(
                word, f"{'.'.join(keys)}: {message}.", "".join(keys[:1]), index
            ) from None
        for name in (*policy.severities, *(waiver.rule for waiver in policy.waivers)):
            if name not in rules:
                raise self._refusal(name, f"there is no rule `{name}`.{nearest(name, rules)}")
        for name in (floor.workload for floor in policy.floors if floor.workload not in CHOICES):
            raise self._refusal(name, f"there is no workload `{name}`.{nearest(name, CHOICES)}")
        for name in (one for one in policy.require.instructions if not INSTRUCTION.fullmatch(one)):
            raise self._refusal(
                name, f"`{name}` is no instruction set.{nearest(name, USUAL_INSTRUCTIONS)}"
            )
        return policy

    def _checked(self, fields: object, kind: type[msgspec.Struct]) -> object:
        """With its keys in the one spelling. Anything but a table is left for msgspec to refuse."""
        if isinstance(fields, list):
            return [self._checked(one, kind) if isinstance(one, dict) else one for one in fields]
        if not isinstance(fields, dict):
            return fields
        checked: dict[str, object] = {}
        for written, value in fields.items():
            key = written.lower().replace("-", "_")
            if key not in kind.__struct_fields__:
                valid = nearest(key, kind.__struct_fields__)
                raise self._refusal(written, f"`{written:.60}` is not a key here.{valid}")
            if key in checked:
                raise self._refusal(written, f"`{key}` is given twice.")
            if key == "packages" and isinstance(value, dict):
                self._check_ranges(value)
            checked[key] = (
                self._checked(value, _TABLES[key]) if key in _TABLES else _tidy(key, value)
            )
        return checked

    def _check_ranges(self, packages: dict[str, object]) -> None:
        """msgspec's own error would not say which package."""
        for name, versions in packages.items():
            try:
                _decode(SpecifierSet, versions)
            except ValueError as error:
                raise self._refusal(name, f"{name:.60}: {error}.") from None

    def _refusal(self, word: str, message: str, table: str = "", index: int = 0) -> BadInput:
        """The TOML reader gives no lines, so look for the word, outside comments."""
        code = re.sub(r"(?m)^\s*#.*$", lambda found: re.sub(r".", " ", found[0]), self._text)
        heads = (
            [one.start() for one in re.finditer(rf"(?i)\[\[[\w.]*{table}\]\]", code)]
            if table
            else []
        )
        start = heads[index] if index < len(heads) else self._start
        pattern = re.escape(word).replace("_", "[-_]")
        found = re.compile(rf"(?i)(?<![\w-]){pattern}(?![\w-])").search(code, start)
        line = code.count("\n", 0, found.start() if found else start) + 1
        return BadInput(f"{self._path}, line {line}: {message}")


def _tidy(key: str, value: object) -> object:
    if key in _CHOICES and isinstance(value, str):
        return value.lower()
    if key == "instructions" and isinstance(value, list):
        return [one.lower() if isinstance(one, str) else one for one in value]
    if key == "severities" and isinstance(value, dict):
        # An unquoted `gpu.hidden = "error"` is a table to TOML.
        rows = (
            (area, one.items() if isinstance(one, dict) else [("", one)])
            for area, one in value.items()
        )
        return {
            f"{area}.{name}".strip(".").lower(): str(one).lower()
            for area, pairs in rows
            for name, one in pairs
        }
    return value


def _decode(kind: type, value: Any) -> object:
    if kind is not SpecifierSet or not isinstance(value, str):
        raise ValueError("Expected a version range in quotes")
    return version_range(value)
