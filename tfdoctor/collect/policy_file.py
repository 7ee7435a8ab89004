"""Reads a policy strictly, and names the line of anything wrong."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from packaging.specifiers import SpecifierSet

from tfdoctor.base import toml
from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.knowledge.workloads import CHOICES
from tfdoctor.model.policy import (
    INSTRUCTION,
    USUAL_INSTRUCTIONS,
    WORKS,
    Floor,
    Policy,
    Requirements,
    Waiver,
    nearest,
    requirement_name,
    version_range,
)
from tfdoctor.model.site import SITE, Condition, SiteFix, SiteRule, SiteSignature
from tfdoctor.model.users_model import MODEL, TASKS, file_and_function

_MOST_MIB = 1
_TABLES: dict[str, type[msgspec.Struct]] = {
    "require": Requirements,
    "floors": Floor,
    "waivers": Waiver,
    "rules": SiteRule,
    "when": Condition,
    "signatures": SiteSignature,
    "fixes": SiteFix,
}
_RULES_OF_REQUIREMENTS = ("policy.unmet", "policy.unverified")
# Their values are read in any letter case.
_CHOICES = {"fail_on", "mode", "workload", "rule", "id", "severity"}
_LISTS = {"nodes", "when", "phrases", "commands"}  # One item may stand without its brackets.


def find_policy() -> Path | None:
    """A file that may hold one, but cannot be read, is refused: skipping it could open a gate."""
    own, project = Path("tfdoctor.toml"), Path("pyproject.toml")
    if os.path.lexists(own):
        return own
    try:
        text = read_text(project, _MOST_MIB, errors="replace")
    except BadInput as error:
        hint = "It may hold a policy. Mend it, or name another with --policy."
        raise BadInput(f"{error} {hint}") from None
    if "tfdoctor" not in text.lower():
        return None  # Then its other faults are none of our business.
    return project if _our_tables(_parsed(project, text)) else None


def load_policy(path: Path, rules: Collection[str]) -> Policy:
    text = _with_plain_line_ends(read_text(path, _MOST_MIB))
    whole = _parsed(path, text)
    fields: object = whole
    start = 0
    if path.name == "pyproject.toml" or "tool" in map(str.lower, whole):
        tables = _our_tables(whole)
        if len(tables) != 1 or "tfdoctor" in map(str.lower, whole):
            raise BadInput(f"{path} must have one [tool.tfdoctor] table, with the whole policy.")
        for key in whole:
            if key.lower().replace("-", "_") in Policy.__struct_fields__:
                message = f"`{key}` stands outside [tool.tfdoctor]. Write tool.tfdoctor.{key}."
                raise _Reader(path, text, 0).refusal(key, message)
        fields = tables[0]
        start = max(0, text.lower().find("tfdoctor"))
    if not fields:
        raise BadInput(f"{path} holds an empty policy, which would let anything pass.")
    return _Reader(path, text, start).read(fields, rules)


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _parsed(path: Path, text: str) -> dict[str, Any]:
    try:
        return toml.loads(_with_plain_line_ends(text))
    except ValueError as error:
        raise BadInput(f"{path} is not a TOML file: {error}.") from None
    except RecursionError:
        raise BadInput(f"{path} is nested too deep.") from None


def _our_tables(fields: dict[str, Any]) -> list[object]:
    """In any letter case, and also one that lacks the `tool.` in front."""
    tools = [table for key, table in fields.items() if key.lower() == "tool"]
    tables = (table for table in (fields, *tools) if isinstance(table, dict))
    return [ours for table in tables for key, ours in table.items() if key.lower() == "tfdoctor"]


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
            raise self.refusal(word, f"{'.'.join(keys)}: {message}.", place) from None
        for name in policy.site_ids:
            if not re.fullmatch(rf"{re.escape(SITE)}[a-z0-9_-]+", name):
                raise self.refusal(
                    name, f"write the id `{name:.60}` as {SITE}NAME, with no spaces."
                )
        rules = [*rules, *policy.site_ids]
        named = (*(waiver.rule for waiver in policy.waivers), *(fix.rule for fix in policy.fixes))
        for name in (*policy.severities, *named):
            if name not in rules:
                raise self.refusal(name, f"there is no rule `{name}`.{nearest(name, rules)}")
        for waiver in policy.waivers:
            if waiver.requirement is None:
                continue
            if requirement_name(waiver.requirement) == WORKS:
                raise self.refusal("requirement", "the requirement `works` cannot be waived.")
            if waiver.rule not in _RULES_OF_REQUIREMENTS:
                needed = " or ".join(_RULES_OF_REQUIREMENTS)
                raise self.refusal("requirement", f"a requirement's rule is {needed}.")
        for name in (floor.workload for floor in policy.floors):
            if name not in (known := (*CHOICES, MODEL)):
                raise self.refusal(name, f"there is no workload `{name}`.{nearest(name, known)}")
        self._check_floors_of_a_model(policy.floors)
        for name in policy.require.instructions:
            if not INSTRUCTION.fullmatch(name):
                valid = nearest(name, USUAL_INSTRUCTIONS)
                raise self.refusal(name, f"`{name}` is no instruction set.{valid}")
        return policy

    def _check_floors_of_a_model(self, floors: Sequence[Floor]) -> None:
        for floor in floors:
            if floor.workload != MODEL and (floor.model or floor.task or floor.batch_size):
                raise self.refusal("floors", 'model, task and batch_size need workload = "model".')
            if floor.task and floor.task.lower() not in map(str.lower, TASKS):
                raise self.refusal("task", f"a task is one of {', '.join(TASKS)}.")
            try:
                file_and_function(floor.model or MODEL)
            except BadInput as error:
                raise self.refusal("model", str(error)) from None
        if len({(floor.model, floor.batch_size) for floor in floors if floor.model}) > 1:
            raise self.refusal("model", "its floors may name one model, with one batch_size.")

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
                raise self.refusal(written, f"`{written:.60}` is not a key here.{valid}")
            if key in checked:
                raise self.refusal(written, f"`{key}` is given twice.")
            if key == "packages" and isinstance(value, dict):
                self._check_ranges(value)
            whole = [value] if key in _LISTS and isinstance(value, str | dict) else value
            checked[key] = (
                self._checked(whole, _TABLES[key]) if key in _TABLES else _tidy(key, whole)
            )
        return checked

    def _check_ranges(self, packages: dict[str, object]) -> None:
        """msgspec's own error would not say which package."""
        for name, versions in packages.items():
            try:
                _decode(SpecifierSet, versions)
            except ValueError as error:
                raise self.refusal(name, f"{name:.60}: {error}.") from None

    def refusal(self, word: str, message: str, place: str = "") -> BadInput:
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
