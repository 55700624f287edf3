"""Text cut into words and folded to plain lower-case ASCII, the form in which a map file indexes names."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

# Scripts written without spaces give one word for each character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Python's \w leaves out combining marks, which many scripts need inside a word.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]+|[{_MARKS}])+"
_WORD = re.compile(rf"{_LETTERS}(?:['’`´](?i:s|t|m|d|re|ve|ll)\b)?|[{_UNSPACED}]|\d+(?i:st|nd|rd|th)\b|\d+|&")
_NOT_PLAIN = re.compile(r"[^a-z0-9]")


@lru_cache(maxsize=1 << 16)
def _fold(word: str) -> str:
    return "and" if word == "&" else _NOT_PLAIN.sub("", anyascii(word).lower())


def find_words(text: str) -> Iterator[tuple[int, int, str]]:
    """Each word's start, end and folded form: "Café" gives "cafe", "Joe's" gives "joes"."""
    for match in _WORD.finditer(text):
        if word := _fold(match.group()):
            yield match.start(), match.end(), word


@lru_cache(maxsize=1 << 12)
def fold(text: str) -> str:
    """The folded words of `text`, joined by spaces."""
    return " ".join(filter(None, map(_fold, _WORD.findall(text))))


def index_entries(folded: str) -> list[str]:
    """A name's words, and each two that are neighbours: "union square" is rare where both words are not."""
    words = folded.split()
    return [*words, *map(" ".join, pairwise(words))]
