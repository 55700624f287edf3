"""Text cut into words and folded to plain lower-case ASCII, the form in which a map file indexes names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from anyascii import anyascii

# Scripts written without spaces give one word for each character.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# Python's \w leaves out combining marks, which many scripts need inside a word.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0971-\u0dff"
_LETTERS = rf"(?:[^\W\d_{_UNSPACED}]+|[{_MARKS}])+"
_WORD = re.compile(rf"{_LETTERS}(?:['’`´](?i:s|t|m|d|re|ve|ll)\b)?|[{_UNSPACED}]|\d+(?i:st|nd|rd|th)\b|\d+|&")
_ASCII_WORD = re.compile(r"[a-z]+(?:['`](?:s|t|m|d|re|ve|ll)\b)?|[0-9]+(?:(?:st|nd|rd|th)\b)?|&")
_NOT_PLAIN = re.compile(r"[^a-z0-9]")
# Soft hyphens, joiners, zero-width spaces, marks of direction, variation selectors and the byte order mark.
_INVISIBLE = re.compile(
    "[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufe00-\ufe0f\ufeff]"
)
# One character for another, so that spans hold: apostrophes that Unicode counts as letters, the raised
# letters of ordinals, and full-width ASCII.
_LOOKALIKES = (
    str.maketrans("\u02b9\u02bc\u02bd\u02c8", "''''")
    | str.maketrans("ˢᵗⁿᵈʳʰ", "stndrh")
    | {0xFEE0 + code: code for code in range(ord("!"), ord("~") + 1)}
)


@lru_cache(maxsize=1 << 16)
def _fold(word: str) -> str:
    return "and" if word == "&" else _NOT_PLAIN.sub("", anyascii(word).lower())


def _plain(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub("", text).translate(_LOOKALIKES)


def find_words(text: str) -> list[tuple[int, int, str]]:
    """Each word's start, end and folded form: "Café" gives "cafe", "Joe's" gives "joes"."""
    if text.isascii():
        # Most text is, and there folding is mostly a matter of case.
        spans = map(re.Match.span, _ASCII_WORD.finditer(lower := text.lower()))
        return [
            (start, end, word if (word := lower[start:end]).isalnum() else _fold(word))
            for start, end in spans
        ]
    plain = _plain(text)
    origin: Sequence[int] = range(len(text))
    if len(plain) < len(text):
        origin = [index for index, char in enumerate(text) if not _INVISIBLE.match(char)]
    return [
        (origin[match.start()], origin[match.end() - 1] + 1, word)
        for match in _WORD.finditer(plain)
        if (word := _fold(match.group()))
    ]


@lru_cache(maxsize=1 << 12)
def fold(text: str) -> str:
    """The folded words of `text`, joined by spaces."""
    return " ".join(filter(None, map(_fold, _WORD.findall(_plain(text)))))


def index_entries(folded: str) -> list[str]:
    """A name's words, and each two that are neighbours: "union square" is rare where both words are not."""
    words = folded.split()
    return [*words, *map(" ".join, pairwise(words))]
