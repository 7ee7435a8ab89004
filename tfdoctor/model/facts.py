"""A fact is a value, or `Unknown` with the reason."""

import functools
from collections.abc import Iterator
from typing import Annotated, TypeVar

import msgspec
from packaging.version import InvalidVersion, Version

T = TypeVar("T")
Count = Annotated[int, msgspec.Meta(ge=1, le=1 << 40)]
Amount = Annotated[float, msgspec.Meta(ge=0, le=1e30)]
Natural = Annotated[int, msgspec.Meta(ge=0)]


class Record(msgspec.Struct, frozen=True):
    """Base of everything that is saved as JSON."""


class Unknown(Record, frozen=True):
    why: str = msgspec.field(name="unknown")


NOT_RECORDED = Unknown("the tfdoctor that took this snapshot did not record it")
_NESTING = (Record, tuple)


class NotKnown(Exception):
    """Raised on reading an unknown fact. The rules engine lists the reason in the report."""

    def __init__(self, why: str) -> None:
        super().__init__(why)
        self.why = why


def known(fact: T | Unknown) -> T:
    if isinstance(fact, Unknown):
        raise NotKnown(fact.why)
    return fact


def require_known(fact: object) -> None:
    """Ends a rule, as not checked, unless the fact is known."""
    known(fact)


def known_or(fact: T | Unknown, otherwise: T) -> T:
    return otherwise if isinstance(fact, Unknown) else fact


@functools.lru_cache(maxsize=4096)
def parse_version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise NotKnown(f"{text!r} is not a version number") from None


def unknown_facts(value: object, path: str = "") -> Iterator[tuple[str, Unknown]]:
    """Every unknown inside a document, with its JSON path."""
    if isinstance(value, Unknown):
        yield path, value
    elif isinstance(value, Record):
        for name in value.__struct_fields__:
            if isinstance(field := getattr(value, name), _NESTING):
                yield from unknown_facts(field, f"{path}.{name}" if path else name)
    elif isinstance(value, tuple):
        for index, element in enumerate(value):
            if isinstance(element, _NESTING):
                yield from unknown_facts(element, f"{path}[{index}]")


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Base of what people write. A mistyped key is an error, or it could switch a rule off."""
