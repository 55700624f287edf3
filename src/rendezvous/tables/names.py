"""Column names, whatever their case, spacing and punctuation."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count

from rendezvous.errors import InputError

_MOST_LISTED = 12


def fold(name: str) -> str:
    """A name's letters and digits in lower case: "Start Lat" and "start_lat" both give "startlat"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def spellings(name: str) -> set[str]:
    """A name folded, with and without a remark in brackets, as in "Latitude (deg)"."""
    return {fold(name), fold(re.split(r"[(\[（]", name)[0])} - {""}


def find_column(columns: Collection[str], names: Iterable[str]) -> str | None:
    """The column that goes by the earliest of `names`, or None. Two that fit equally well are an error."""
    by_spelling: dict[str, list[str]] = {}
    for column in columns:
        for spelling in spellings(column):
            by_spelling.setdefault(spelling, []).append(column)
    for name in names:
        if name in columns:
            return name
        fits = by_spelling.get(fold(name), [])
        fits = [column for column in fits if fold(column) == fold(name)] or fits
        if len(fits) > 1:
            raise InputError(f"the columns {listed(fits)} could each be {name!r}")
        if fits:
            return fits[0]
    return None


def distinct(names: Sequence[str]) -> list[str]:
    """The names with each repeat numbered: "note", "note_2"."""
    taken, result = set(names), []
    numbers: dict[str, Iterator[int]] = {}
    for name in names:
        if name in numbers:
            name = next(new for number in numbers[name] if (new := f"{name}_{number}") not in taken)
            taken.add(name)
        numbers[name] = count(2)
        result.append(name)
    return result


def listed(names: Collection[str]) -> str:
    """Names quoted for a message of one line."""
    shown = [repr(name[:40]) for name in list(names)[:_MOST_LISTED]]
    return ", ".join(shown) + (f" and {len(names) - len(shown)} more" if len(names) > len(shown) else "")
