"""The small formats that /proc, /sys, sysctl and variables share."""

import re
from collections.abc import Mapping

from tfdoctor.model.facts import Unknown

Files = Mapping[str, str]  # The text of each, by its path from the root.

_MOST_CPUS = 1 << 16


def number(text: str | None) -> int | None:
    """Plain digits only: `int` also takes other scripts' digits, signs and underscores."""
    return int(text) if text and re.fullmatch(r"\s*[0-9]{1,19}\s*", text) else None


def parse_cpu_list(text: str) -> list[int]:
    """Read "0-3,8". Anything else gives no CPU, which is never true, so callers see it."""
    cpus: list[int] = []
    for part in text.strip().split(","):
        bounds = re.fullmatch(r"([0-9]{1,6})(?:-([0-9]{1,6}))?", part)
        if bounds is None or len(cpus) > _MOST_CPUS:
            return []
        cpus += range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1)
    return cpus


def first_values(text: str) -> dict[str, str]:
    """The first value of each "key: value" line, by lower-case key."""
    fields: dict[str, str] = {}
    for line in text.splitlines():
        key, _, value = line.partition(":")
        fields.setdefault(key.strip().lower(), value.strip())
    return fields


def mounts(text: str) -> list[tuple[str, str, list[str]]]:
    """The folder, type and options of each line of /proc/mounts."""
    rows = (line.split() for line in text.splitlines())
    return [(row[1].replace(r"\040", " "), row[2], row[3].split(",")) for row in rows if row[3:]]


def lacking(files: Files, path: str, complaint: str) -> Unknown:
    return Unknown(f"/{path} {complaint if path in files else 'cannot be read'}")
