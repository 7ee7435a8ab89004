"""Finds hundreds of phrases in one pass, however the text is wrapped.

Only letters are compared. An occurrence of a phrase with 15 letters or more covers one of the
text's aligned 8-byte words, so one set look-up for each word finds them all. An alternation in
`re` is many times slower, and the libraries that are faster need a compiled wheel.
"""

import itertools
import string
import struct
from collections.abc import Iterable, Iterator

_WORD = struct.Struct("Q")
_SURE_TO_COVER_A_WORD = 2 * _WORD.size - 1
_LOWER_CASE = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_NOT_LETTERS = bytes(set(range(256)) - set(string.ascii_letters.encode() + b"\n"))


def letters(lines: bytes) -> bytes:
    """In lower case, with the line breaks."""
    return lines.translate(_LOWER_CASE, _NOT_LETTERS)


class PhraseFinder:
    def __init__(self, phrases: Iterable[bytes]) -> None:
        self._short: list[bytes] = []
        self._by_word: dict[int, list[tuple[bytes, int]]] = {}
        for phrase in phrases:
            if len(phrase) < _SURE_TO_COVER_A_WORD:
                self._short.append(phrase)
                continue
            # Any eight words in a row will do. The last are the least like everyday text.
            first = len(phrase) - _SURE_TO_COVER_A_WORD
            for offset in range(first, first + _WORD.size):
                (word,) = _WORD.unpack_from(phrase, offset)
                self._by_word.setdefault(word, []).append((phrase, offset))

    def find(self, text: bytes) -> Iterator[tuple[int, bytes]]:
        """Each occurrence's start, and its phrase. Those of one phrase come in order."""
        words = memoryview(text)[: len(text) - len(text) % _WORD.size].cast("Q")
        is_known = map(self._by_word.__contains__, words)
        for index in itertools.compress(itertools.count(), is_known):
            for phrase, offset in self._by_word[words[index]]:
                start = index * _WORD.size - offset
                if start >= 0 and text.startswith(phrase, start):
                    yield start, phrase
        for phrase in self._short:
            start = text.find(phrase)
            while start >= 0:
                yield start, phrase
                start = text.find(phrase, start + 1)
