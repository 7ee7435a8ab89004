"""Goes through a log once, in constant memory, and keeps the places where known messages stand."""

import bisect
import collections
import functools
import itertools
import string
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import ahocorasick

from tfdoctor.diagnose.log.blocks import blocks_of_lines
from tfdoctor.diagnose.log.cleaning import without_codes, without_prefixes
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


def scan(pieces: Iterable[bytes]) -> Scan:
    first: dict[str, list[Sighting]] = collections.defaultdict(list)
    last: dict[str, collections.deque[Sighting]] = {}
    shapes: set[int] = set()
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
    before: bytes, block: bytes, after: bytes, shapes: set[int], first_line: int
) -> Iterator[Sighting]:
    new = _new_lines(block.replace(b"\r", b"\n"), shapes)
    if not new:
        return
    raw = before + block + after
    text = raw.replace(b"\r", b"\n")
    lines = text.split(b"\n")
    lines_before = text.count(b"\n", 0, len(before))
    lengths = [0, *itertools.accumulate(map(len, lines))]
    line = first_line - before.count(b"\n")
    counted_to = 0
    for index, signatures in _candidates(lines, [lines_before + index for index in new]):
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


def _new_lines(block: bytes, shapes: set[int]) -> list[int]:
    """The first line of each shape. A long log is long because it says the same again."""
    own = list(map(hash, block.translate(None, _FIGURES).split(b"\n")))
    if shapes.issuperset(own):
        return []
    if len(shapes) > _MOST_SHAPES:
        shapes.clear()
    new = []
    for index, shape in enumerate(own):
        if shape not in shapes:
            shapes.add(shape)
            new.append(index)
    return new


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
        for start in sorted({*own[:_MOST_TRIED], *own[-_MOST_TRIED:]}):
            first, last = (bisect.bisect_right(ends, at) for at in (start, start + len(phrase) - 1))
            may_be_wrapped = first != last or len(phrase) > _LONGEST_COMMON_WORD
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
