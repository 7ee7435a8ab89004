"""Takes off what terminals, launchers and log collectors add to a program's lines."""

import re

_ESCAPE_CODE = re.compile(
    rb"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[()][0-9A-Z]|[0-Z\\c])"
)
# What is left of a colour code once it has been pasted, or spelled out by a collector.
_SPELLED_COLOUR = re.compile(rb"\[[0-9;]{1,20}m")
_SPELLED_ESCAPES = (rb"\u001b", rb"\x1b", rb"\033", b"#033", b"^[", "\u241b".encode())
_CONTROL_BYTES = bytes(set(range(32)) - set(b"\t\n")) + b"\x7f"
_INVISIBLE = re.compile("[\x80-\x9f\u200b-\u200f\u2028-\u202e\u2066-\u2069\ufeff\ufffd]")
_TYPOGRAPHY = str.maketrans("\xa0\u2018\u2019\u201c\u201d", " ''\"\"")

_TIME = rb"\d\d:\d\d:\d\d(?:[.,]\d+)?(?:Z|[+-]\d\d:?\d\d)?"
_PREFIXES = (
    rb"(?:\d{4}[-/]\d\d[-/]\d\d[T ])?" + _TIME + rb":?",
    # syslog, ts, horovodrun
    rb"(?:[A-Z][a-z]{2} ){1,2}[ \d]\d " + _TIME + rb"(?: \d{4}| [\w.-]+ [\w.-]+(?:\[\d+\])?:)?",
    rb"\[[^\[\]\n]{1,80}\](?:<std(?:out|err)>)?:",  # mpirun, horovodrun, torchrun
    rb"\[(?=[^\[\]\n]{0,80}\d)[^\[\]\n]{1,80}\](?= )",  # MPICH, kubectl, a time in brackets
    rb" {0,4}\d{1,5}:(?= |\n)",  # srun --label
    rb"\((?:[\w.]+ )?pid=\d+[^()\n]{0,40}\)",  # Ray
    rb"[a-z][\w.-]{0,60}\d +\|",  # docker compose
    rb"#\d+ \d+\.\d+",  # docker build
    rb"[\w.-]{1,64}:\d+:\d+ \[\d+\]",  # NCCL
    rb"[a-z][a-z.-]{0,30}\d[a-z\d.-]{0,30}:(?= )",  # pdsh, clush
    rb"std(?:out|err) [FP](?= )",  # Kubernetes
    rb"E(?=   )",  # pytest
    rb">(?= )",  # A quotation
    rb"`{1,3}(?=\w+(?:\.\w+)*Error\b)|\*\*(?=\w)",  # Markdown
)
# It starts at the line break before, which `re` finds much faster than the start of a line.
_PREFIX = re.compile(rb"\n(?:(?:" + b"|".join(_PREFIXES) + rb") ?){1,5}")


def without_codes(lines: bytes) -> bytes:
    if b"\x1b" in lines:
        lines = _ESCAPE_CODE.sub(b"", lines)
    lines, colours = _SPELLED_COLOUR.subn(b"", lines)
    if colours:
        for spelling in _SPELLED_ESCAPES:
            lines = lines.replace(spelling, b"")
    return lines.translate(None, _CONTROL_BYTES)


def without_prefixes(lines: bytes) -> bytes:
    return _PREFIX.sub(b"\n", b"\n" + lines)[1:]


def as_text(lines: bytes) -> str:
    if lines.isascii():
        return lines.decode()
    return _INVISIBLE.sub("", lines.decode(errors="replace")).translate(_TYPOGRAPHY)
