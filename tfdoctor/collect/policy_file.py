"""Reads a policy strictly, and names the line of anything wrong."""

import contextlib
import re
import sys
from collections.abc import Collection
from dataclasses import dataclass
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
_OUR_TABLE = re.compile(r"(?im)^[\s\[]*tool\s*\.\s*tfdoctor\b")
_TABLES: dict[str, type[msgspec.Struct]] = {
    "require": Requirements,
    "floors": Floor,
    "waivers": Waiver,
}
_CHOICES = {"fail_on", "mode", "workload", "rule"}  # Their values are read in any letter case.


def find_policy() -> Path | None:
    if Path("tfdoctor.toml").is_file():
        return Path("tfdoctor.toml")
    with contextlib.suppress(BadInput):
        if _OUR_TABLE.search(read_text(Path("pyproject.toml"), _MOST_MIB)):
            return Path("pyproject.toml")
    return None


def load_policy(path: Path, rules: Collection[str]) -> Policy:
    text = read_text(path, _MOST_MIB).replace("\r\n", "\n").replace("\r", "\n")
    try:
        fields = tomllib.loads(text)
    except ValueError as error:
        raise BadInput(f"{path} is not a TOML file: {error}.") from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deep.") from None
    start = 0
    if path.name == "pyproject.toml" or "tool" in fields:
        tools = fields["tool"] if isinstance(fields.get("tool"), dict) else {}
        ours = next((name for name in tools if name.lower() == "tfdoctor"), None)
        if ours is None:
            raise BadInput(f"{path} has no [tool.tfdoctor] table.")
        fields = tools[ours]
        start = max(0, text.lower().find("tfdoctor"))
    if not fields:
        raise BadInput(f"{path} holds an empty policy, which would let anything pass.")
    return _Reader(path, text, start).read(fields, rules)


@dataclass
class _Reader:
    path: Path
    text: str
    start: int  # Where in the text the policy begins.

    def read(self, fields: object, rules: Collection[str]) -> Policy:
        try:
            policy = msgspec.convert(self._checked(fields, Policy), Policy, dec_hook=_decode)
        except msgspec.ValidationError as error:
            message, _, place = str(error).partition(" - at `$")
            keys = re.findall(r"\.(\w+)", place)
            word = keys[-1] if keys else "schema_version"
            raise self._refusal(word, f"{'.'.join(keys)}: {message}.", place) from None
        for name in (*policy.severities, *(waiver.rule for waiver in policy.waivers)):
            if name not in rules:
                raise self._refusal(name, f"there is no rule `{name}`.{nearest(name, rules)}")
        for name in (floor.workload for floor in policy.floors):
            if name not in CHOICES:
                raise self._refusal(name, f"there is no workload `{name}`.{nearest(name, CHOICES)}")
        for name in policy.require.instructions:
            if not INSTRUCTION.fullmatch(name):
                valid = nearest(name, USUAL_INSTRUCTIONS)
                raise self._refusal(name, f"`{name}` is no instruction set.{valid}")
        return policy

    def _checked(self, fields: object, kind: type[msgspec.Struct]) -> object:
        """With its keys in the one spelling. Anything but a table is left for msgspec to refuse."""
        if isinstance(fields, list):
            return [self._checked(row, kind) if isinstance(row, dict) else row for row in fields]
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

    def _refusal(self, word: str, message: str, place: str = "") -> BadInput:
        """The TOML reader gives no lines, so look for the word, outside comments.

        msgspec's `place`, such as ".floors[2].mode", tells in which [[table]] to start.
        """
        code = re.sub(r"(?m)^\s*#.*$", lambda found: re.sub(r".", " ", found[0]), self.text)
        start = self.start
        if table := re.match(r"\.(\w+)(?:\[(\d+)\])?", place):
            heads = [head.start() for head in re.finditer(rf"(?i)\[\[[\w.]*{table[1]}\]\]", code)]
            index = int(table[2] or 0)
            start = heads[index] if index < len(heads) else start
        pattern = re.escape(word).replace("_", "[-_]")
        found = re.compile(rf"(?i)(?<![\w-]){pattern}(?![\w-])").search(code, start)
        line = code.count("\n", 0, found.start() if found else start) + 1
        return BadInput(f"{self.path}, line {line}: {message}")


def _tidy(key: str, value: object) -> object:
    if key in _CHOICES and isinstance(value, str):
        return value.lower()
    if key == "instructions" and isinstance(value, list):
        return [name.lower() if isinstance(name, str) else name for name in value]
    if key == "severities" and isinstance(value, dict):
        severities = {}
        for area, entry in value.items():
            # An unquoted `gpu.hidden = "error"` is a table to TOML.
            table = entry if isinstance(entry, dict) else {"": entry}
            for name, severity in table.items():
                severities[f"{area}.{name}".strip(".").lower()] = str(severity).lower()
        return severities
    return value


def _decode(kind: type, value: Any) -> object:
    if kind is not SpecifierSet or not isinstance(value, str):
        raise ValueError("Expected a version range in quotes")
    return version_range(value)
