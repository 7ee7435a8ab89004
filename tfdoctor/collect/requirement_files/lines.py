"""pip's requirements files, and what `pip list`, `pip freeze` and `conda list` print."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from packaging.requirements import Requirement

from tfdoctor.base.errors import BadInput
from tfdoctor.base.privacy import scrub
from tfdoctor.base.text import read_text
from tfdoctor.base.wording import quote
from tfdoctor.collect.requirement_files.conda_names import add_conda_entry
from tfdoctor.model.findings import Unchecked
from tfdoctor.model.packages import normalised
from tfdoctor.model.wishes import Wish, Wishes

MOST_MIB = 1
MOST_PACKAGES = 2000
MOST_INCLUDES = 100
_LONGEST_LINE = 2000

_INCLUDE = re.compile(r"(?:-([rc])|--(r)equirement|--(c)onstraint)[ =]*(.+)")
_INDEX = re.compile(r"(?:-[if]|--index-url|--extra-index-url|--find-links)[ =]*(.+)")
_NOT_FROM_AN_INDEX = re.compile(
    r"-e|--editable|[\w+]+://|\.(?:$|[./\\\[])|[/~]|\S+\.(?:whl|zip|gz)$"
)
_OPTIONS_OF_A_LINE = re.compile(r"\s+--(?:hash|config-settings|global-option|install-option)\b.*")
_PIP_LIST_ROW = re.compile(r"([A-Za-z\d][\w.-]*)\s+\(?(\d[\w.!+-]*)\)?(\s+(?:[/~.]|\w:\\).*)?")
_CONDA_LIST_ROW = re.compile(r"([\w.-]+)(?:\s+|=)(\w[\w.!+]*)(?:\s+|=)([\w.+]+)(?:\s+\S+)?")
# What surrounds a pasted list: its heading, the prompt, and pip's remarks.
_AROUND_A_LIST = re.compile(
    r"package\s+version\b.*|[-\s]+|```\w*|(?:warning|deprecation):.*|\[notice\].*"
    r"|you should consider.*|using python .*"
    r"|(?:.*[$>%!] ?)?(?:python3? -m |uv )?(?:pip3?|conda|mamba) (?:list|freeze)\b.*",
    re.IGNORECASE,
)


@dataclass
class LineReader:
    wishes: Wishes = field(default_factory=Wishes)
    included: list[Path] = field(default_factory=list)

    def read(self, text: str, path: Path, is_constraint: bool = False) -> None:
        for number, line in _logical_lines(text):
            self.read_line(line, path, number, is_constraint)

    def read_line(self, line: str, path: Path, number: int, is_constraint: bool = False) -> None:
        place = place_of(path, number)
        line = _OPTIONS_OF_A_LINE.sub("", line)
        if len(line) > _LONGEST_LINE:
            raise BadInput(f"{place}: the line is longer than {_LONGEST_LINE:,} characters.")
        if include := _INCLUDE.fullmatch(line):
            limits_only = is_constraint or "c" in include.groups()[:3]
            self.include(include[4].strip("'\""), path, place, limits_only)
        elif index := _INDEX.fullmatch(line):
            if not re.match(r"https://pypi\.(?:python\.)?org/", index[1]):
                self.wishes.names_another_index = True
                self.leave_out(line, place, "only the index that your pip is set to is asked")
        elif _NOT_FROM_AN_INDEX.match(line):
            self.leave_out(line, place, "it is not from an index, so install it yourself")
        elif _AROUND_A_LIST.fullmatch(line):
            return
        elif line.startswith("-"):
            self.leave_out(line, place, "pip's options are not applied")
        elif row := _PIP_LIST_ROW.fullmatch(line):
            if row[3]:
                self.leave_out(line, place, "it is not from an index, so install it yourself")
            else:
                self.add(f"{row[1]}=={row[2]}", place, is_constraint)
        elif row := _CONDA_LIST_ROW.fullmatch(line):
            add_conda_entry(self.wishes, row[1], f"=={row[2]}", row[3], place)
        else:
            self.add(line, place, is_constraint)

    def add(self, text: str, place: str, is_constraint: bool = False) -> None:
        try:
            requirement = Requirement(text)
            Requirement(normalised(requirement.name))  # packaging lets `name_` through.
        except ValueError:
            hint = " pip spells a version with ==." if re.match(r"[\w.-]+ ?=[^=]", text) else ""
            raise BadInput(f"{place}: `{quote(scrub(text))}` is not a requirement.{hint}") from None
        if requirement.url and not re.search(r"/work(?:/|$)|feedstock_root|conda", requirement.url):
            self.leave_out(text, place, "it is not from an index, so install it yourself")
            return
        # In a conda environment, `pip freeze` gives the folder that a package was built in.
        wish = Wish(requirement, place, is_constraint, is_condas_name=bool(requirement.url))
        requirement.url = None
        self.wishes.packages.append(wish)
        if len(self.wishes.packages) > MOST_PACKAGES:
            raise BadInput(f"{place}: there are more than {MOST_PACKAGES:,} requirements.")

    def include(self, name: str, path: Path, place: str, is_constraint: bool = False) -> None:
        if "://" in name:
            self.leave_out(name, place, "a file on another host is not fetched")
            return
        file = Path(os.path.normpath(path.parent / name))
        if file in self.included:
            return  # Files may include each other.
        if len(self.included) >= MOST_INCLUDES:
            raise BadInput(f"{place}: more than {MOST_INCLUDES} files are included.")
        self.included.append(file)
        try:
            text = read_text(file, MOST_MIB)
        except BadInput as error:
            raise BadInput(f"{place}: {error}") from None
        self.read(text, file, is_constraint)

    def leave_out(self, text: str, place: str, why: str) -> None:
        self.wishes.left_out.append(Unchecked(f"`{quote(scrub(text))}` at {place}", why))


def place_of(path: Path, number: int) -> str:
    return f"{'stdin' if path == Path('-') else path}:{number}"


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, and joined where a backslash continues them."""
    start = 0
    parts: list[str] = []
    for number, whole in enumerate([*text.splitlines(), ""], 1):
        line = re.sub(r"(?:^|\s)#.*", "", whole).strip()
        start = start if parts else number
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if joined := " ".join(" ".join(parts).split()):
                yield start, joined
            parts = []
