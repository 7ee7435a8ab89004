"""Finds a rule's known messages in what a failure said."""

import functools
import re
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from tfdoctor.base.strict_yaml import load_yaml
from tfdoctor.model.facts import Entry
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import Package


class Signature(Entry, frozen=True):
    rule: str
    pattern: str
    meaning: str
    package: str | None = None
    versions: str = ""
    stale_caller: bool = False
    variable: str | None = None
    name: str | None = None


class _File(Entry, frozen=True):
    signatures: tuple[Signature, ...]


class Match(NamedTuple):
    signature: Signature
    groups: dict[str, str]

    @property
    def meaning(self) -> str:
        return self.signature.meaning.format(**self.groups)

    def versions(self, installed: Package) -> SpecifierSet:
        text = self.signature.versions.format(installed=installed.release, **self.groups)
        return SpecifierSet(text)


@functools.cache
def all_signatures() -> tuple[Signature, ...]:
    return load_yaml(Path(__file__).with_name("signatures.yaml"), _File).signatures


def find_in(text: str, rule: str) -> Match | None:
    for signature in all_signatures():
        if signature.rule == rule and (found := re.search(signature.pattern, text)):
            return Match(signature, found.groupdict())
    return None


def match(failure: Failure, rule: str) -> Match | None:
    """An exception speaks for itself: the log before it also holds errors that were survived."""
    return find_in(failure.message if failure.how == "raised" else failure.output, rule)
