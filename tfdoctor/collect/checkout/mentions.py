"""The packages and versions that a README or a Dockerfile names."""

import contextlib
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from tfdoctor.base.errors import BadInput
from tfdoctor.base.text import read_text
from tfdoctor.collect.checkout.manifests import files_of
from tfdoctor.collect.requirement_files.lines import MOST_MIB, place_of
from tfdoctor.knowledge.modules import package_of
from tfdoctor.model.wishes import Wish, Wishes

_FILE = re.compile(r"(?i)(?:readme|install)(?:\.(?:md|rst|txt))?|dockerfile.*")
_LONGEST_LINE = 2000
_PIP = re.compile(r"\bpip3?(?:\.\d+)? install ([^`&|;#]*)")
_OPTIONS_WITH_A_VALUE = ("-r", "-e", "-c", "-f", "-i", "-t", "--index-url", "--find-links")
_LINK = re.compile(r"\]\([^)]*\)|https?://\S+")
_VERSIONED = re.compile(
    r"(?ai)\b(?P<name>[a-z][a-z_-]*[a-z]|h5py)[\s:(]{0,3}(?:version\s?)?"
    r"(?P<sign>>=|≥|==?|~=|<=?|>)?\s?[vr]?(?P<version>\d+\.(?:x|\d+(?:\.\d+)?))(?!\d)"
    r"(?P<or_later>\+|\)? (?:or|and) (?:higher|later|above|newer|greater|up)\b)?"
)
_ITEM = re.compile(
    r"\s*(?:[-*+]|\d+\.)\s+([A-Za-z][\w.-]*[A-Za-z\d])\s*(?:$|[<>=(:]|v?\d)", re.ASCII
)
_SHORT_NAMES = {"tf": "tensorflow", "tensorflow-gpu": "tensorflow", "tfp": "tensorflow-probability"}


def read_mentions(folders: Sequence[Path]) -> Wishes:
    """What only stands in a list or in a sentence is a constraint: it may be no package at all."""
    wishes = Wishes()
    for file in (file for folder in folders for file in files_of(folder)):
        if _FILE.fullmatch(file.name):
            with contextlib.suppress(BadInput):
                _read(read_text(file, MOST_MIB, errors="replace"), file, wishes)
    return wishes


def _read(text: str, file: Path, wishes: Wishes) -> None:
    joined = ""
    for number, whole in enumerate(text.splitlines(), 1):
        joined = (joined + whole)[:_LONGEST_LINE]
        if whole.endswith("\\"):
            joined = joined.removesuffix("\\") + " "
            continue
        line, joined, place = joined, "", place_of(file, number)
        installed = [Wish(requirement, place) for requirement in _installed_by(line)]
        wishes.packages += installed
        prose = "" if installed else re.sub(r"[`\[\]]|\*\*", "", _LINK.sub(" ", line))
        for name, versions in _versions_in(prose):
            if name == "python":
                wishes.pythons.setdefault(place, versions)
            else:
                wishes.packages.append(Wish(Requirement(f"{name}{versions}"), place, True))
        if item := _ITEM.match(prose):
            wishes.packages.append(Wish(Requirement(item[1]), place, True))


def _installed_by(line: str) -> Iterator[Requirement]:
    for found in _PIP.finditer(line):
        with contextlib.suppress(ValueError):
            words = shlex.split(found[1])
            for before, word in zip(["", *words], words, strict=False):
                if before not in _OPTIONS_WITH_A_VALUE and re.match(r"[A-Za-z][^/:]*$", word):
                    yield Requirement(word)


def _versions_in(line: str) -> Iterator[tuple[str, SpecifierSet]]:
    for found in _VERSIONED.finditer(line):
        word = found["name"].lower()
        name = "python" if word == "python" else _SHORT_NAMES.get(word) or package_of(word)
        if name is None or not name.replace("-", "").isalnum():
            continue
        numbers = found["version"].lower().removesuffix(".x").split(".")
        if found["or_later"] or found["sign"] in (">=", "≥", ">"):
            yield name, SpecifierSet(f">={'.'.join(numbers)}")
        elif found["sign"] in ("<", "<="):
            yield name, SpecifierSet(f"{found['sign']}{'.'.join(numbers)}")
        elif numbers == ["2", "0"] and name == "tensorflow":  # It often stands for all of 2.
            yield name, SpecifierSet(">=2")
        else:
            yield name, SpecifierSet(f"=={'.'.join(numbers[:2])}.*")
