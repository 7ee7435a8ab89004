"""Reads YAML into typed entries, and names the file, line and key of anything wrong."""

import difflib
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import MAX_NESTING, read_text

T = TypeVar("T")
Place = tuple[str | int, ...]

MAX_YAML_MIB = 1
# The base loader leaves every value as text; the others turn 2.10 into 2.1.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class _Mistake(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


def load_yaml(path: Path, wanted: type[T]) -> T:
    text = read_text(path, MAX_YAML_MIB)
    lines: dict[Place, int] = {(): 1}
    try:
        fields = _Builder(text, lines).document()
        return msgspec.convert(fields, wanted, strict=False, dec_hook=_from_text)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        mistake = _Mistake(line, f"this is not YAML: {error.problem}")
    except yaml.YAMLError as error:
        raise BadInput(f"{path} is not YAML: {str(error).splitlines()[0]}.") from None
    except msgspec.ValidationError as error:
        mistake = _locate(str(error), lines, wanted)
    except _Mistake as error:
        mistake = error
    raise BadInput(f"{path}, line {mistake.line}: {mistake.message.rstrip('.')}.")


class _Builder:
    """Builds from events, to refuse a repeated key, an alias or deep nesting as it arrives."""

    def __init__(self, text: str, lines: dict[Place, int]) -> None:
        self._events = yaml.parse(text, Loader=_LOADER)
        self._lines = lines

    def document(self) -> object:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        if next(starts, None) is None:
            raise _Mistake(1, "the file is empty")
        fields = self._value(next(self._events), ())
        if second := next(starts, None):
            raise _Mistake(_line(second), "a second document starts here, and would be ignored")
        return fields

    def _value(self, event: yaml.Event, place: Place) -> object:
        self._lines.setdefault(place, _line(event))
        if len(place) > MAX_NESTING:
            raise _Mistake(_line(event), f"it is nested more than {MAX_NESTING} levels deep")
        if isinstance(event, yaml.ScalarEvent):
            return event.value
        if isinstance(event, yaml.SequenceStartEvent):
            items: list[object] = []
            while not isinstance(item := next(self._events), yaml.SequenceEndEvent):
                items.append(self._value(item, (*place, len(items))))
            return items
        if isinstance(event, yaml.MappingStartEvent):
            return self._mapping(place)
        raise _Mistake(_line(event), "aliases (*name) are not read; write the value out")

    def _mapping(self, place: Place) -> dict[str, object]:
        fields: dict[str, object] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise _Mistake(_line(event), "a key must be a word")
            key = event.value.lower()
            if key in fields:
                raise _Mistake(_line(event), f"the key `{key}` stands twice")
            self._lines[(*place, key)] = _line(event)
            fields[key] = self._value(next(self._events), (*place, key))
        return fields


def _line(event: yaml.Event) -> int:
    return event.start_mark.line + 1 if event.start_mark else 1


def _from_text(wanted: type, value: Any) -> Any:
    if not isinstance(value, str) or not value.strip():
        raise TypeError("Expected a version, or a range in quotes")
    return wanted(value)


def _locate(message: str, lines: dict[Place, int], wanted: type) -> _Mistake:
    """msgspec ends its messages with a path such as "- at `$.limits[0].versions`"."""
    problem, _, where = message.partition(" - at ")
    steps = re.findall(r"\.(\w+)|\[(\d+)\]|(\[\.\.\.\])", where.rpartition("$")[2])
    pattern = [int(index) if index else name or None for name, index, _ in steps]
    if unknown := re.search(r"unknown field `(.*)`|Invalid enum value '(.*)'", problem):
        word = unknown[1] or unknown[2]
        close = difflib.get_close_matches(word, _words_in(wanted), n=1)
        is_key = bool(unknown[1]) or where.startswith("`key`")
        problem = f"unknown {'key' if is_key else 'value'} `{word}`"
        problem += f" (did you mean `{close[0]}`?)" if close else ""
        pattern += [word] if is_key else []
    places = [place for place in lines if _fits(place, pattern)]
    # msgspec leaves a dictionary's key out of the path, so several places may fit.
    place = places[0] if places else ()
    name = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place)
    return _Mistake(lines[place], f"{problem}, at {name.lstrip('.')}" if name else problem)


def _fits(place: Place, pattern: list[str | int | None]) -> bool:
    return len(place) == len(pattern) and all(
        wanted in (None, step) for step, wanted in zip(place, pattern, strict=True)
    )


def _words_in(wanted: type) -> set[str]:
    """Every key and fixed value that the schema has anywhere."""
    words: set[str] = set()
    pending: list[object] = [msgspec.inspect.type_info(wanted)]
    while pending:
        info = pending.pop()
        if isinstance(info, msgspec.inspect.Field):
            words.add(info.name)
        if isinstance(info, msgspec.inspect.LiteralType):
            words.update(map(str, info.values))
        if isinstance(info, msgspec.Struct):
            pending += msgspec.structs.astuple(info)
        elif isinstance(info, tuple):
            pending += info
    return words
