"""Find the words that a word may be a typo of."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable

import numpy as np
from rapidfuzz.distance import OSA

from rendezvous.geo import Array


class Spellings:
    """A set of words of plain lower-case letters."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = sorted((word for word in words if word.isalpha()), key=len)
        self._letters = _letter_sets(self._words)

    def near(self, word: str, edits: int) -> list[tuple[int, str]]:
        """The words within some edits of `word`, each after its number of edits."""
        first = bisect_left(self._words, len(word) - edits, key=len)
        stop = bisect_right(self._words, len(word) + edits, key=len)
        # An edit adds at most one letter to the set that a word uses, and takes at most one away.
        own = sum({1 << (ord(letter) % 32) for letter in word})
        (likely,) = (np.bitwise_count(self._letters[first:stop] ^ own) <= 2 * edits).nonzero()
        others = [self._words[first + index] for index in likely.tolist()]
        return [(count, other) for other in others if (count := OSA.distance(word, other)) <= edits]


def _letter_sets(words: list[str]) -> Array:
    """For each word, a bit for each letter in it."""
    letters = np.frombuffer("".join(words).encode("ascii"), np.uint8)
    firsts = np.cumsum([0, *map(len, words)])[:-1]
    return np.asarray(np.bitwise_or.reduceat(np.uint32(1) << (letters % 32), firsts))
