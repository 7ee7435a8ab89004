"""Reads YAML into typed entries, and names the file, line and key of anything wrong."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text

T = TypeVar("T")
Place = tuple[str | int, ...]

MAX_YAML_MIB = 1
MAX_NESTING = 32
# The base loader leaves every value as text; the others turn 2.10 into 2.1.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load_yaml(path: Path, wanted: type[T]) -> T:
    document, lines = yaml_with_lines(read_text(path, MAX_YAML_MIB), path)
    try:
        return msgspec.convert(document, wanted, strict=False, dec_hook=_from_text)
    except msgspec.ValidationError as error:
        raise _refusal(path, *_locate(str(error), lines, wanted)) from None


def yaml_with_lines(text: str, path: Path) -> tuple[object, dict[Place, int]]:
    """Every value is text, and every key is in lower case."""
    reader = _Reader(text, path)
    try:
        return reader.document(), reader.lines
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise reader.refusal(line, f"this is not YAML: {error.problem}") from None
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not YAML: {str(error).splitlines()[0]}.") from None


def _refusal(path: Path, line: int, message: str) -> BadInput:
    return BadInput(f"{path}, line {line}: {message.rstrip('.')}.")


class _Reader:
    """Builds from events. PyYAML's own builder takes repeated keys, and deep nesting crashes it."""

    def __init__(self, text: str, path: Path) -> None:
        self._path = path
        self._events = yaml.parse(text, Loader=_LOADER)
        self.lines: dict[Place, int] = {(): 1}

    def refusal(self, line: int, message: str) -> BadInput:
        return _refusal(self._path, line, message)

    def document(self) -> object:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        if next(starts, None) is None:
            raise self.refusal(1, "the file is empty")
        fields = self._value(next(self._events), ())
        if second := next(starts, None):
            raise self.refusal(_line(second), "a second document starts here, and would be ignored")
        return fields

    def _value(self, event: yaml.Event, place: Place) -> object:
        self.lines.setdefault(place, _line(event))
        if len(place) > MAX_NESTING:
            raise self.refusal(_line(event), f"it is nested more than {MAX_NESTING} levels deep")
        if isinstance(event, yaml.ScalarEvent):
            return event.value
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[object] = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                items.append(self._value(item, (*place, len(items))))
            return items
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(place)
        raise self.refusal(_line(event), "aliases (*name) are not read; write the value out")

    def _mapping(self, place: Place) -> dict[str, object]:
        fields: dict[str, object] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self.refusal(_line(event), "a key must be a word")
            key = event.value.lower()
            if key in fields:
                raise self.refusal(_line(event), f"the key `{key}` stands twice")
            self.lines[(*place, key)] = _line(event)
            fields[key] = self._value(next(self._events), (*place, key))
        return fields


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _from_text(wanted: type, value: Any) -> Any:
    if not isinstance(value, str) or not value.strip():
        raise TypeError("Expected a version, or a range in quotes")
    return wanted(value)


def _locate(message: str, lines: dict[Place, int], wanted: type) -> tuple[int, str]:
    """msgspec ends its messages with a path such as "- at `$.limits[0].versions`"."""
    problem, _, where = message.partition(" - at ")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]|(\[\.\.\.\])", where.rpartition("$")[2])
    pattern = [int(index) if index else name or None for name, index, _ in steps]
    if unknown := re.search(r"unknown field `(.*)`|Invalid enum value '(.*)'", problem):
        word = unknown[1] or unknown[2] or ""
        close = difflib.get_close_matches(
            word, set(_words_in(msgspec.inspect.type_info(wanted))), n=1
        )
        is_key = unknown[1] is not None or where.startswith("`key`")
        problem = f"unknown {'key' if is_key else 'value'} `{word}`"
        problem += f" (did you mean `{close[0]}`?)" if close else ""
        pattern += [word] if is_key else []
    # msgspec leaves a dictionary's key out of the path, so several places may fit.
    place = next((place for place in lines if _fits(place, pattern)), ())
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return lines[place], f"{problem}, at {name.lstrip('.')}" if name else problem


def _fits(place: Place, pattern: list[str | int | None]) -> bool:
    return len(place) == len(pattern) and all(
        wanted in (None, step) for step, wanted in zip(place, pattern, strict=True)
    )


def _words_in(info: object) -> Iterator[str]:
    """Every key and fixed value that msgspec's description of a type has anywhere."""
    if isinstance(info, msgspec.inspect.Field):
        yield info.name
    if isinstance(info, msgspec.inspect.LiteralType):
        yield from map(str, info.values)
    parts = msgspec.structs.astuple(info) if isinstance(info, msgspec.Struct) else info
    if isinstance(parts, tuple):
        for part in parts:
            yield from _words_in(part)
