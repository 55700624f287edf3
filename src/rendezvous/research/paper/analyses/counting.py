"""Tokens as the paper counts them, and figures that are None when there is nothing to count."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from statistics import fmean

from rendezvous.evaluation.datasets import Row

# A word, an ending such as "'s", or one mark that can be seen.
_TOKEN = re.compile(r"(?:(?<=\w)')?\w+|[^\w\s\x00-\x1f\u200b-\u200f\ufeff]")


def tidy(text: str) -> str:
    """The text with one spelling for each accent and apostrophe."""
    return unicodedata.normalize("NFKC", text).replace("’", "'")


def find_tokens(text: str) -> Iterator[re.Match[str]]:
    """The tokens of a tidy text. Letter case is kept, so "Park" and "park" are two."""
    return _TOKEN.finditer(text)


def token_counts(rows: Iterable[Row]) -> Counter[str]:
    return Counter(token[0] for row in rows for token in find_tokens(tidy(row.text)))


def mean(values: Collection[float]) -> float | None:
    return fmean(values) if values else None


def per_cent(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None
