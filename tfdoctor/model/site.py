"""What a site adds in its policy: rules, signatures, and its own words for a fix."""

from typing import Annotated

from msgspec import Meta
from packaging.specifiers import SpecifierSet

from tfdoctor.model.facts import Entry
from tfdoctor.model.findings import Fix, Severity

SITE = "site."  # How their ids start, so that none can clash with one of tfdoctor's.
LONGEST_PHRASE = 200

Words = Annotated[str, Meta(pattern=r"\S")]
Phrase = Annotated[str, Meta(pattern=r"\S", max_length=LONGEST_PHRASE)]
Scalar = str | bool | float


class Condition(Entry, frozen=True):
    """All its tests must hold for one value of the fact."""

    fact: str = ""  # A path in the snapshot's JSON, or packages.NAME.
    equals: Scalar | None = None
    differs_from: Scalar | None = None  # Unlike the others, it must hold for every value.
    matches: str | None = None  # With the shell's wildcards.
    below: float | None = None
    at_least: float | None = None
    version: SpecifierSet | None = None
    is_set: bool | None = None


class Advice(Entry, frozen=True, kw_only=True):
    fix: str = ""
    commands: tuple[str, ...] = ()
    link: str | None = None

    def as_fix(self) -> Fix:
        sentences = filter(None, [self.fix, self.link and f"See {self.link}"])
        return Fix(" ".join(sentences) or "Ask your site's admins.", self.commands)


class SiteRule(Advice, frozen=True, kw_only=True):
    id: str
    title: Words
    when: tuple[Condition, ...] = ()
    text: str = ""
    severity: Severity = Severity.WARNING


class SiteSignature(Advice, frozen=True, kw_only=True):
    id: str
    title: Words
    phrases: Annotated[tuple[Phrase, ...], Meta(min_length=1)]
    text: str = ""
    severity: Severity = Severity.ERROR


class SiteFix(Advice, frozen=True, kw_only=True):
    rule: str
    culprit: str | None = None
