"""House numbers as they are tagged and typed. "8 B", "8/b" and "8b" are one number; "8" is another."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from anyascii import anyascii

from rendezvous.text.language import read_data

SUFFIXES = frozenset(read_data("street_names.toml")["addresses"]["suffixes"])
# No building has a longer run of numbers.
LONGEST_RANGE = 200
_NUMBER = re.compile(
    rf"(\d{{1,6}})(?!\d)(?:[ /-]?({'|'.join(SUFFIXES)}|[a-z])(?![a-z]))?"
    r"(?:[ -]?(1/2)(?!\d)|( ?[/-] ?| )(\d{1,6})(?!\d))?"
)


class HouseNumber(NamedTuple):
    first: int
    suffix: str = ""
    """A letter, a word such as "bis", or "1/2"."""
    second: int | None = None
    """The other part of 37-12 or 27/14."""
    last: int = 0
    """If it could be a range, as 5001-21 could, the end of that; else `first`."""

    @property
    def identity(self) -> tuple[int, str, int | None]:
        return self.first, self.suffix, self.second


@lru_cache(maxsize=1 << 16)
def read_house_number(text: str) -> HouseNumber | None:
    """The number that a text begins with: that of "7, Floors 1-3" is 7."""
    plain = anyascii(unicodedata.normalize("NFKC", text.replace("½", " 1/2"))).lower()
    if not (match := _NUMBER.match(re.sub(r"(?<=\d),(?=\d{3}\b)", "", " ".join(plain.split())))):
        return None
    digits, letter, half, joiner, other = match.groups()
    first = int(digits)
    last = int(digits[: -len(other)] + other) if other and "-" in joiner else first
    is_range = first < last <= first + LONGEST_RANGE and (last - first) % 2 == 0
    return HouseNumber(
        first, letter or half or "", int(other) if other else None, last if is_range else first
    )
