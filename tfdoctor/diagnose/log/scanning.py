"""Goes through a log once, in constant memory, and keeps the places where known messages stand."""

import bisect
import collections
import functools
import itertools
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import ahocorasick

from tfdoctor.diagnose.log.blocks import blocks_of_lines
from tfdoctor.diagnose.log.cleaning import as_text, without_codes, without_prefixes
from tfdoctor.diagnose.log.passages import CONTEXT_BYTES, LogRecord, Passage
from tfdoctor.diagnose.log.tracebacks import is_source_code
from tfdoctor.knowledge.signatures.load import all_signatures
from tfdoctor.knowledge.signatures.schema import Signature, compiled, pattern_of

_FIRST_KEPT, _LAST_KEPT = 10, 3
_MOST_SHAPES = 100_000
# Of one phrase's places in a block, from either end. More than that is a flood.
_MOST_TRIED = 100
_LONGEST_COMMON_WORD = len("failed")  # These are too many to look at the lines around each.
_NEIGHBOURS = 2  # A wrapped phrase may start or end in a line that is not new.
# Lines that differ only in these, as those of a progress bar or of hashes do, have one shape.
_FIGURES = b"0123456789abcdef \b.=>#|-+" + bytes(range(128, 256))
_NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode() + b"\n"))


@dataclass(frozen=True)
class Sighting:
    signature: Signature
    line: int
    passage: Passage

    @property
    def place(self) -> tuple[int, str]:
        """Lines that end in a carriage return share one number."""
        return self.line, self.passage.line

    @functools.cached_property
    def record(self) -> LogRecord:
        return self.passage.record.without_secrets()

    @functools.cached_property
    def values(self) -> dict[str, str]:
        found = [self.record.search(pattern_of(self.signature))]
        for detail in map(compiled, self.signature.details):
            found.append(self.record.search(detail) or detail.search(self.record.joined))
        groups = (sighting.groupdict() for sighting in found if sighting)
        return {name: value for group in groups for name, value in group.items() if value}

    @property
    def words(self) -> str | None:
        """None if a secret's value was part of them."""
        return self.record.quote(pattern_of(self.signature))


@dataclass(frozen=True)
class Scan:
    # By name, in the log's order: the first few, and the last.
    sightings: dict[str, list[Sighting]]

    def of(self, *names: str) -> list[Sighting]:
        return [sighting for name in names for sighting in self.sightings.get(name, ())]

    def value(self, key: str, *names: str) -> str | None:
        return next((seen.values[key] for seen in self.of(*names) if key in seen.values), None)


class _Shapes:
    """Picks the first line of each shape. A long log is long because it says the same again."""

    def __init__(self) -> None:
        self._seen: set[int] = set()
        self._always_read: set[int] = set()

    def new_lines(self, block: bytes) -> list[int]:
        own = self._of_lines(block)
        if self._seen.issuperset(own):
            return []
        if len(self._seen) + len(self._always_read) > _MOST_SHAPES:
            self._seen.clear()
            self._always_read.clear()
        new = []
        for index, shape in enumerate(own):
            if shape not in self._seen:
                new.append(index)
                if shape not in self._always_read:
                    self._seen.add(shape)
        return new

    def always_read(self, lines: Sequence[bytes], block: bytes) -> list[int]:
        """From now on, for the shapes of these. Returns the block's lines of those that are new."""
        added = set(self._of_lines(b"\n".join(lines))) - self._always_read if lines else set()
        if not added:
            return []
        self._always_read |= added
        self._seen -= added
        return [index for index, shape in enumerate(self._of_lines(block)) if shape in added]

    @staticmethod
    def _of_lines(block: bytes) -> list[int]:
        return list(map(hash, block.translate(None, _FIGURES).split(b"\n")))


def scan(pieces: Iterable[bytes]) -> Scan:
    first: dict[str, list[Sighting]] = collections.defaultdict(list)
    last: dict[str, collections.deque[Sighting]] = {}
    shapes = _Shapes()
    lines = 0
    for before, block, after in _with_neighbours(blocks_of_lines(pieces)):
        for sighting in _sightings(before, block, after, shapes, lines + 1):
            name = sighting.signature.name
            if len(first[name]) < _FIRST_KEPT:
                first[name].append(sighting)
            else:
                last.setdefault(name, collections.deque(maxlen=_LAST_KEPT)).append(sighting)
        lines += block.count(b"\n")
    shown = {}
    for name, found in first.items():
        kept = [*found, *last.get(name, ())]
        shown[name] = [sighting for sighting in kept if not is_source_code(sighting.passage)]
    return Scan({name: found for name, found in shown.items() if found})


def _with_neighbours(blocks: Iterable[bytes]) -> Iterator[tuple[bytes, bytes, bytes]]:
    before = b""
    for block, following in itertools.pairwise(itertools.chain(blocks, [b""])):
        yield before, block, following[:CONTEXT_BYTES]
        before = (before + block[-CONTEXT_BYTES:])[-CONTEXT_BYTES:]


def _sightings(
    before: bytes, block: bytes, after: bytes, shapes: _Shapes, first_line: int
) -> Iterator[Sighting]:
    own_lines = block.replace(b"\r", b"\n")
    new = shapes.new_lines(own_lines)
    if not new:
        return
    raw = before + block + after
    text = raw.replace(b"\r", b"\n")
    lines = text.split(b"\n")
    lines_before = text.count(b"\n", 0, len(before))
    lengths = [0, *itertools.accumulate(map(len, lines))]
    line = first_line - before.count(b"\n")
    counted_to = 0
    candidates = _candidates(lines, [lines_before + index for index in new])
    # "exited with code 0" must not stand for "exited with code 137".
    near_misses = [
        lines[index] for index, found in candidates if _is_near_miss(lines[index], found)
    ]
    if more := shapes.always_read(near_misses, own_lines):
        candidates = _candidates(lines, [lines_before + index for index in sorted({*new, *more})])
    for index, signatures in candidates:
        start = lengths[index] + index
        end = start + len(lines[index])
        line += raw.count(b"\n", counted_to, start)
        counted_to = start
        above = text[max(0, start - CONTEXT_BYTES) : start]
        below = text[end : end + CONTEXT_BYTES]
        passage = Passage(above, lines[index], below)
        for signature, may_be_wrapped in signatures.items():
            pattern = pattern_of(signature)
            if pattern.search(passage.line) or (may_be_wrapped and passage.record.search(pattern)):
                yield Sighting(signature, line, passage)


def _is_near_miss(line: bytes, signatures: dict[Signature, bool]) -> bool:
    """Whether it has a telling phrase, and with other figures might be that message."""
    return any(
        is_telling and _needs_figures(signature) and not pattern_of(signature).search(as_text(line))
        for signature, is_telling in signatures.items()
    )


@functools.cache
def _needs_figures(signature: Signature) -> bool:
    source = re.sub(r"\{[\d,]+\}", "", pattern_of(signature).pattern)
    return any(character.isdigit() for character in source)


def _candidates(lines: list[bytes], new: list[int]) -> list[tuple[int, dict[Signature, bool]]]:
    """By line, in order: the signatures that may stand there, and whether each may be wrapped."""
    chosen = _with_lines_near(new, len(lines))
    text = without_prefixes(without_codes(b"\n".join(map(lines.__getitem__, chosen))))
    bare = _letters(text).split("\n")
    ends = list(itertools.accumulate(map(len, bare)))
    finder, by_phrase = _finder()
    starts: dict[str, list[int]] = collections.defaultdict(list)
    for last_letter, phrase in finder.iter("".join(bare)):
        starts[phrase].append(last_letter + 1 - len(phrase))
    found: dict[int, dict[Signature, bool]] = collections.defaultdict(dict)
    for phrase, own in starts.items():
        is_telling = len(phrase) > _LONGEST_COMMON_WORD
        is_each_unlike = is_telling and any(map(_needs_figures, by_phrase[phrase]))
        for start in own if is_each_unlike else sorted({*own[:_MOST_TRIED], *own[-_MOST_TRIED:]}):
            first, last = (bisect.bisect_right(ends, at) for at in (start, start + len(phrase) - 1))
            may_be_wrapped = first != last or is_telling
            for index, signature in itertools.product({first, last}, by_phrase[phrase]):
                on_line = found[chosen[index]]
                on_line[signature] = on_line.get(signature, False) or may_be_wrapped
    return sorted(found.items())


def _with_lines_near(new: list[int], lines: int) -> Sequence[int]:
    span = range(max(0, new[0] - _NEIGHBOURS), min(lines, new[-1] + _NEIGHBOURS + 1))
    if 2 * len(new) > len(span):
        return span
    near = {index + step for index in new for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    return sorted(index for index in near if index in span)


def _letters(lines: bytes) -> str:
    """Only letters are compared, so that a phrase is found however its line was wrapped."""
    return lines.translate(None, _NOT_LETTERS).lower().decode("ascii")


@functools.cache
def _finder() -> tuple[ahocorasick.Automaton, dict[str, list[Signature]]]:
    finder = ahocorasick.Automaton()
    by_phrase: dict[str, list[Signature]] = {}
    for signature in all_signatures():
        for phrase in map(_letters, map(str.encode, signature.phrases)):
            finder.add_word(phrase, phrase)
            by_phrase.setdefault(phrase, []).append(signature)
    finder.make_automaton()
    return finder, by_phrase
