"""Small phrases that findings and screens share."""

import itertools
import re
from collections.abc import Iterable

_LONGEST_QUOTE = 240
_LONGEST_NAMES = 32
_MOST_SPANS = 8


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Iterable[str], most: int | None = None) -> str:
    """Those past `most` are only counted."""
    named = list(items)
    if most is not None and named[most:]:
        named[most:] = [f"{len(named) - most:,} more"]
    *others, last = named or [""]
    return f"{', '.join(others)} and {last}" if others else last


def capitalised(text: str) -> str:
    """Only a plain first word: a path or a name in code keeps its case."""
    return text[:1].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def figure(value: float) -> str:
    """Three significant digits, and never an exponent for an everyday number."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 100 else f"{rounded:#.3g}"


def short_figure(value: float) -> str:
    """At most five characters for any speed, so that a table of intervals fits a screen."""
    rounded = float(f"{value:.3g}")
    for scale, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if rounded >= scale:
            return figure(rounded / scale) + suffix
    return figure(rounded)


def times(ratio: float) -> str:
    if ratio >= 100:
        return f"{figure(ratio)}x"
    return f"{ratio:.{0 if ratio >= 10 else 1 if ratio >= 2 else 2}f}x"


def quote(text: str) -> str:
    """Someone else's message, on one line and of a length that fits a screen."""
    return shortened(" ".join(text.split()), _LONGEST_QUOTE)


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def value_or_none(value: str | None) -> str:
    return "none" if value is None else quote(value) or '""'


def gibibytes(mib: int) -> str:
    return f"{mib / 1024:.0f} GiB" if mib >= 2048 else f"{mib} MiB"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"


def rank_names(numbers: Iterable[int]) -> str:
    """Such as "rank 2" or "ranks 0-3, 7"."""
    unique = sorted(set(numbers))
    texts = _spans(unique)
    more = " and others" if texts[_MOST_SPANS:] else ""
    return f"rank{'s' if unique[1:] else ''} {', '.join(texts[:_MOST_SPANS])}{more}"


def node_names(names: Iterable[str]) -> str:
    """As Slurm writes them, such as n[1-3,7], cut short where there are very many."""
    unique = list(dict.fromkeys(names))
    split = [re.fullmatch(r"(.*?)([0-9]{1,9})", name) for name in unique]
    padded = {(found[1], len(found[2])) for found in split if found and found[2].startswith("0")}
    parts = [name for name, found in zip(unique, split, strict=True) if not found]
    numbered: dict[tuple[str, int], list[int]] = {}
    for stem, digits in (found.groups() for found in split if found):
        width = len(digits) if (stem, len(digits)) in padded else 0
        numbered.setdefault((stem, width), []).append(int(digits))
    for (stem, width), numbers in numbered.items():
        text = ",".join(_spans(numbers, width))
        parts.append(f"{stem}[{text}]" if len(numbers) > 1 else stem + text)
    text = ",".join(parts)
    if len(text) > _LONGEST_NAMES and unique[1:]:
        return f"{unique[0]} and {len(unique) - 1:,} more"
    return text


def _spans(numbers: Iterable[int], width: int = 0) -> list[str]:
    """Such as "1-3" and "7", padded with zeros to that width."""
    runs = itertools.groupby(enumerate(sorted(numbers)), lambda pair: pair[1] - pair[0])
    spans = ([f"{number:0{width}}" for _, number in run] for _, run in runs)
    return ["-".join(dict.fromkeys((span[0], span[-1]))) for span in spans]
