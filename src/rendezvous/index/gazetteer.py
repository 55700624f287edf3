"""The words of one area: its names, kinds of place, house numbers and intersections, and their typos."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

import numpy as np

from rendezvous.index.categories import CATEGORY_KEYS, Categories
from rendezvous.index.keeping import kept
from rendezvous.index.name_index import index_names
from rendezvous.index.referents import Referents
from rendezvous.index.spelling import Spellings
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION
from rendezvous.maps.words import fold
from rendezvous.text import vocabulary as v
from rendezvous.text.tokens import Keys, key_of, name_keys

# The words that carry a description's sense, to which a typo is corrected.
_KEYWORDS = frozenset(
    {key for phrases in CATEGORY_KEYS for keys in phrases for key in keys}
    | {*v.SPELLINGS, *v.STREET_TYPES, *v.LANDMARK_CUES, *v.BETWEEN_WORDS, *v.METRES, *v.RELATION_WORDS}
    | {*v.CARDINALS, *v.ORDINALS, *v.DIRECTIONS, "hundred"}
)


class Gazetteer:
    def __init__(self, area: MapArea) -> None:
        self.area = area
        self.names, self._streets = index_names(area)
        self.categories = Categories(area, self.names.called)
        # Phrases that mean the same get one object, so that what is worked out for it can be kept.
        self.named = kept(self._named, 2048)
        self.crossings = kept(self._crossings, 1024)
        self.corrections = kept(self._corrections, 2048)

    def _named(self, fits: bytes) -> Referents:
        return Referents(*self.names.bearers_of(fits))

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(_KEYWORDS.union(self.names.words()))

    def _corrections(self, word: str) -> Keys:
        """The keys that `word` may be a typo of, the nearest first, and keywords before names."""
        edits = 1 if len(word) < 8 else 2
        found = {
            (distance, key not in _KEYWORDS, key)
            for spelling in {word, key_of(word)}
            for distance, key in self._spellings.near(spelling, edits)
        }
        return tuple(dict.fromkeys(key for _, _, key in sorted(found)))[:12]

    @staticmethod
    def is_keyword(key: str) -> bool:
        return key in _KEYWORDS

    @cached_property
    def _house_numbers(self) -> dict[int, list[tuple[int, int]]]:
        numbers: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for row, number, street, _ in self.area.addresses:
            for street_row in self._streets.get(name_keys(street), ()):
                numbers[street_row] += [(int(word), row) for word in fold(number).split() if word.isdigit()]
        return dict(numbers)

    def house_numbers(self, street: int) -> list[tuple[int, int]]:
        """The house numbers on a street, each with its site's row."""
        return self._house_numbers.get(street, [])

    @cached_property
    def _intersections(self) -> dict[int, list[tuple[int, int]]]:
        """For each street: its intersections' rows, each with the other street there."""
        rows = np.flatnonzero(self.area.sites["kind"] == INTERSECTION)
        streets = (self.area.sites[field][rows].tolist() for field in ("street", "cross_street"))
        found = defaultdict(list)
        for row, street, cross_street in zip(rows.tolist(), *streets, strict=True):
            found[street].append((row, cross_street))
            found[cross_street].append((row, street))
        return dict(found)

    def _crossings(self, one: Referents, other: Referents) -> Referents:
        """The intersections of two streets."""
        crossing, qualities = dict(other.items()), dict[int, float]()
        for street, quality in one.items():
            for row, cross_street in self._intersections.get(street, ()):
                if cross_street in crossing:
                    qualities[row] = max(qualities.get(row, 0), quality * crossing[cross_street])
        return Referents.from_qualities(qualities)
