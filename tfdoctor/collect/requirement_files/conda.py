"""conda's environment.yml."""

import re
from pathlib import Path

from tfdoctor.base.errors import BadInput
from tfdoctor.base.strict_yaml import yaml_with_lines
from tfdoctor.base.wording import quote
from tfdoctor.collect.requirement_files.conda_names import add_conda_entry
from tfdoctor.collect.requirement_files.lines import LineReader, place_of

_SPEC = re.compile(
    r"(?:\S+::)?(?P<name>[\w.-]+)\s*"
    r"(?:(?P<versions>[=<>!~\d*].*?)(?:(?<=[\w*])[= ](?P<build>[\w*][\w.*+]*))?)?"
)


def read_environment(text: str, path: Path, reader: LineReader) -> None:
    document, lines = yaml_with_lines(text, path)
    entries = document.get("dependencies") if isinstance(document, dict) else None
    if not isinstance(entries, list):
        raise BadInput(f"{path} has no list of `dependencies:`, as conda's environment.yml does.")
    for number, entry in enumerate(entries):
        place = place_of(path, lines["dependencies", number])
        if isinstance(entry, dict) and isinstance(for_pip := entry.get("pip"), list):
            for inner, line in enumerate(for_pip):
                at = lines["dependencies", number, "pip", inner]
                reader.read_line(re.sub(r"^-r file:", "-r ", str(line).strip()), path, at)
        elif isinstance(entry, str) and (spec := _SPEC.fullmatch(entry.strip())):
            name, versions, build = spec.groups(default="")
            add_conda_entry(reader.wishes, name, versions, build, place)
        elif entry not in ("", {"pip": ""}):
            raise BadInput(f"{place}: `{quote(str(entry))}` is no package of conda's.")
