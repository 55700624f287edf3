"""Where a town, a district or a postcode may be named: "..., Brooklyn, NY 11215", "in Chelsea"."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rendezvous.text.concepts import Span
from rendezvous.text.language import read_data
from rendezvous.text.phrasing import Phrasing

LONGEST_AREA, LONGEST_POSTCODE = 5, 6
# Prose is searched for areas only in its last few clauses, and after a cue.
LAST_CLAUSES = 4
_ADDRESSES = read_data("street_names.toml")["addresses"]
_POSTCODE, _SHORT_POSTCODE = (
    re.compile("|".join(_ADDRESSES[key])) for key in ("postcodes", "short_postcodes")
)
_ANY_POSTCODE = re.compile(f"{_POSTCODE.pattern}|{_SHORT_POSTCODE.pattern}")


@dataclass(frozen=True)
class Area:
    """Tokens that may end in the names of areas, or be nothing else."""

    slot: Span
    is_cued: bool = False
    """Whether a word such as "in" comes before it. Then the name begins with the slot."""
    postcodes: tuple[Span, ...] = ()


def find_areas(text: Phrasing) -> Iterator[Area]:
    """From the end of the text to its beginning."""
    stop, clauses = len(text.tokens), 0
    while stop > 0 and (text.is_brief or clauses < LAST_CLAUSES):
        clause = text.clause(stop - 1)
        if text.is_brief or (text.tokens[clause.first].gap == "," and stop - clause.first <= LONGEST_AREA):
            yield Area(clause, postcodes=tuple(_postcodes(text, clause)))
        stop, clauses = clause.first, clauses + 1
    # "À Paris" is glossed with the word for a spot.
    glossed = text.say.place_preposition.find(text.words) if text.originals else ()
    towns = [cue for cue in glossed if cue.stop < len(text.tokens) and text.tokens[cue.stop].is_capital]
    for _, first in (*text.say.area_cue.find(text.words), *towns):
        first = text.say.definite_article.after(text.words, first)
        if not text.pauses_at(first) and (text.is_brief or text.tokens[first].is_capital):
            yield Area(Span(first, min(text.clause(first).stop, first + LONGEST_AREA)), is_cued=True)


def _postcodes(text: Phrasing, clause: Span) -> Iterator[Span]:
    tokens = text.tokens
    if not any(token.is_count for token in tokens[slice(*clause)]):
        return
    words = [token.folded for token in tokens]
    if not _ANY_POSTCODE.search(" ".join(words[slice(*clause)])):
        return
    for first in clause.indices:
        for stop in range(first + 1, min(first + LONGEST_POSTCODE, clause.stop) + 1):
            folded = " ".join(words[first:stop])
            is_set_apart = first == clause.first and (first > 0 or stop == len(tokens))
            is_shaped = _POSTCODE.fullmatch(folded) or (is_set_apart and _SHORT_POSTCODE.fullmatch(folded))
            if is_shaped and first not in text.measured:
                yield Span(first, stop)
