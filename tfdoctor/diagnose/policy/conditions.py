"""Holds a site's conditions against a snapshot's facts. They are data, and never run as code."""

import fnmatch
import functools
import re
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import inspect
from packaging.version import Version

from tfdoctor.knowledge.variables import RECORDED_VARIABLES
from tfdoctor.model.facts import NotKnown, Unknown, parse_version
from tfdoctor.model.packages import normalised
from tfdoctor.model.policy import nearest
from tfdoctor.model.site import Condition
from tfdoctor.model.snapshot import Snapshot

_PACKAGE, _VARIABLE = "packages.", "environment.variables."
_NUMBERS = (inspect.IntType, inspect.FloatType)


def fault_in(condition: Condition) -> str | None:
    """Why it could never be judged."""
    fact = condition.fact
    if not fact:
        return "a condition names no `fact`"
    if condition == Condition(fact):
        return f"the condition on `{fact}` has no test, such as `equals` or `below`"
    if fact.startswith(_VARIABLE) and fact.removeprefix(_VARIABLE) not in RECORDED_VARIABLES:
        return f"a snapshot does not record the variable {fact.removeprefix(_VARIABLE)}"
    kinds = [inspect.StrType()] if fact.startswith((_PACKAGE, _VARIABLE)) else _kinds_of(fact)
    if isinstance(kinds, str):
        return kinds
    is_a_group = any(isinstance(kind, inspect.StructType) for kind in kinds)
    if is_a_group and condition != Condition(fact, is_set=condition.is_set):
        return f"`{fact}` is a group of facts, so only `is_set` can test it"
    if re.search(r"^\^|\$$|^\.\*|\\[d.]", condition.matches or ""):
        return '`matches` takes wildcards, such as "*EPYC*", and no regular expression'
    is_a_number = any(isinstance(kind, _NUMBERS) for kind in kinds)
    if not is_a_number and (condition.below, condition.at_least) != (None, None):
        return f'`{fact}` is not a number. For a version, write version = "<2"'
    return None


@functools.cache
def _kinds_of(fact: str) -> list[inspect.Type] | str:
    """The types that its values may have, or why there is no such fact."""
    kinds = [inspect.type_info(Snapshot)]
    for name in fact.split("."):
        structs = (kind for kind in kinds if isinstance(kind, inspect.StructType))
        fields = {field.encode_name: field.type for kind in structs for field in kind.fields}
        if name not in fields:
            return f"a snapshot has no `{name}` in `{fact}`.{nearest(name, fields)}".rstrip(".")
        kinds = list(_alternatives(fields[name]))
    return kinds


def _alternatives(kind: inspect.Type) -> Iterator[inspect.Type]:
    if isinstance(kind, inspect.UnionType):
        for member in kind.types:
            yield from _alternatives(member)
    elif isinstance(kind, inspect.CollectionType):
        yield from _alternatives(kind.item_type)
    elif not (isinstance(kind, inspect.StructType) and kind.cls is Unknown):
        yield kind


def evidence_for(condition: Condition, snapshot: Snapshot) -> str | None:
    """None unless it holds. Raises NotKnown where the fact is."""
    values = [value for value in _values(condition.fact, snapshot) if value is not None]
    if condition.is_set is False:
        return None if values else f"{condition.fact} is not set."
    unwanted = condition.differs_from
    if unwanted is not None and any(_is_same(value, unwanted) for value in values):
        return None
    for value in values:
        if _passes(condition, value):
            if unwanted is not None and len(values) > 1:
                return f"{condition.fact} has no {unwanted}."
            return f"{condition.fact} is {'set' if isinstance(value, dict) else value}."
    return None


def _values(fact: str, snapshot: Snapshot) -> Iterable[object]:
    if fact.startswith(_PACKAGE):
        package = snapshot.environment.package_meant_by(normalised(fact.removeprefix(_PACKAGE)))
        return [package and package.version]
    if fact.startswith(_VARIABLE):
        return [snapshot.environment.variables.get(fact.removeprefix(_VARIABLE))]
    return _at(fact.split("."), msgspec.to_builtins(snapshot))


def _at(path: list[str], value: object) -> Iterator[object]:
    if isinstance(value, dict) and value.keys() == {"unknown"}:
        raise NotKnown(value["unknown"])
    if isinstance(value, list | tuple):
        for element in value:
            yield from _at(path, element)
    elif not path:
        yield value
    elif isinstance(value, dict):
        yield from _at(path[1:], value.get(path[0]))


def _passes(condition: Condition, value: object) -> bool:
    tests = []
    if condition.equals is not None:
        tests.append(_is_same(value, condition.equals))
    if condition.matches is not None:
        tests.append(fnmatch.fnmatchcase(str(value).lower(), condition.matches.lower()))
    if condition.below is not None:
        tests.append(isinstance(value, int | float) and value < condition.below)
    if condition.at_least is not None:
        tests.append(isinstance(value, int | float) and value >= condition.at_least)
    if condition.version is not None:
        tests.append(condition.version.contains(_version_in(str(value)), prereleases=True))
    return all(tests)


def _version_in(text: str) -> Version:
    """A kernel's release goes on after its version, as in 4.18.0-553.el8_10.x86_64."""
    return parse_version(re.sub(r"^(\d+(?:\.\d+)+)[-+_].*", r"\1", text))


def _is_same(value: object, wanted: object) -> bool:
    """A variable is text, though a site may well write `equals = 1`."""
    spelled = f"{wanted:g}" if isinstance(wanted, float) else str(wanted)
    return value == wanted or str(value).lower() == spelled.lower()
