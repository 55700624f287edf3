"""The words of one area: its names, kinds of place and intersections, and their typos."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property

import numpy as np

from rendezvous.index.categories import Categories
from rendezvous.index.keeping import kept
from rendezvous.index.name_index import index_names, index_team_names
from rendezvous.index.referents import Referents
from rendezvous.index.sounds import Sounds
from rendezvous.maps.area import MapArea
from rendezvous.maps.tile_index import INTERSECTION, STREET
from rendezvous.text.language import Language
from rendezvous.text.spelling import Spellings
from rendezvous.text.tokens import Keys, key_of
from rendezvous.text.word_classes import word_classes


class Gazetteer:
    def __init__(self, area: MapArea, language: Language) -> None:
        self.area, self.language, self.classes = area, language, word_classes(language)
        self.names = index_names(area, language)
        self.team_names = index_team_names(area, language)
        self.categories = Categories(area, language, self.names.called)
        # Phrases that mean the same get one object, so that what is worked out for it can be kept.
        self.named = kept(self._named, 2048)
        self.with_branches = kept(self._with_branches, 512)
        self.crossings = kept(self._crossings, 1024)
        self.corrections = kept(self._corrections, 2048)

    def _named(self, fits: bytes) -> Referents:
        return Referents(*self.names.bearers_of(fits))

    def _with_branches(self, whole: Referents, brand: Referents, kind: Referents) -> Referents:
        """The bearers of a name, and those of its brand that are of the kind that its last word says."""
        if not len(kind.rows):
            return whole
        # The few are sought among the many, which are in order.
        at = kind.rows[:-1].searchsorted(brand.rows)
        is_branch = (kind.rows[at] == brand.rows) & (kind.quality[at] == 1)
        qualities = dict(whole.items())
        for row, quality in brand.only(is_branch).items():
            qualities[row] = max(quality, qualities.get(row, 0))
        return whole if qualities == dict(whole.items()) else Referents.from_qualities(qualities)

    @cached_property
    def _spellings(self) -> Spellings:
        return Spellings(self.classes.keywords.union(self.names.words()))

    @cached_property
    def _heard(self) -> tuple[Sounds, dict[str, list[int]]]:
        """The sounds of the places' names, and the places by their names without spaces."""
        is_street, rows = (self.area.sites["kind"] == STREET).tolist(), defaultdict(list)
        for row, folded, _ in self.area.names:
            if not is_street[row]:
                rows[folded.replace(" ", "")].append(row)
        return Sounds(rows, self.language), rows

    def sounding_like(self, letters: str) -> Referents | None:
        sounds, rows = self._heard
        found = {row: 1.0 for name in sounds.like(letters) for row in rows[name]}
        return Referents.from_qualities(found) if found else None

    def _corrections(self, word: str) -> Keys:
        """The keys that `word` may be a typo of, the nearest first, and keywords before names."""
        edits = 1 if len(word) < 8 else 2
        found = {
            (distance, key not in self.classes.keywords, key)
            for spelling in {word, key_of(word, self.language)}
            for distance, key in self._spellings.near(spelling, edits)
        }
        return tuple(dict.fromkeys(key for _, _, key in sorted(found)))[:12]

    @cached_property
    def _intersections(self) -> dict[int, dict[int, list[int]]]:
        """For each street, and each that crosses it: the rows of their intersections."""
        rows = np.flatnonzero(self.area.sites["kind"] == INTERSECTION)
        streets = (self.area.sites[field][rows].tolist() for field in ("street", "cross_street"))
        found: dict[int, dict[int, list[int]]] = defaultdict(dict)
        for row, street, cross_street in zip(rows.tolist(), *streets, strict=True):
            found[street].setdefault(cross_street, []).append(row)
            found[cross_street].setdefault(street, []).append(row)
        return dict(found)

    def _crossings(self, one: Referents, other: Referents) -> Referents:
        return Referents.from_qualities(self.crossing_rows(dict(one.items()), dict(other.items())))

    def crossing_rows(self, one: Mapping[int, float], other: Mapping[int, float]) -> dict[int, float]:
        """The intersections of some streets with others. Each is given by its row, with its quality."""
        qualities: dict[int, float] = {}
        for street, quality in one.items():
            crossing = self._intersections.get(street, {})
            met = [
                (row, cross_street)
                for cross_street in other
                if cross_street in crossing
                for row in crossing[cross_street]
            ]
            for row, cross_street in sorted(met):
                qualities[row] = max(qualities.get(row, 0), quality * other[cross_street])
        return qualities
