"""Finds a rule's known messages in what a failure said."""

from collections.abc import Iterable
from typing import NamedTuple

from packaging.specifiers import SpecifierSet

from tfdoctor.knowledge.signatures.schema import Signature, pattern_of
from tfdoctor.model.live import Failure
from tfdoctor.model.packages import Package


class Match(NamedTuple):
    signature: Signature
    groups: dict[str, str]

    @property
    def meaning(self) -> str:
        return self.signature.meaning.format(**self.groups)

    def versions(self, installed: Package) -> SpecifierSet:
        text = self.signature.versions.format(installed=installed.release, **self.groups)
        return SpecifierSet(text)


def find_in(text: str, signatures: Iterable[Signature]) -> Match | None:
    for signature in signatures:
        if found := pattern_of(signature).search(text):
            return Match(signature, found.groupdict())
    return None


def match(failure: Failure, signatures: Iterable[Signature]) -> Match | None:
    """An exception speaks for itself: the log before it also holds errors that were survived."""
    return find_in(failure.message if failure.how == "raised" else failure.output, signatures)
