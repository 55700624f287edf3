"""The parts of a large map in which a description's terms are found together, from the index alone."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from rendezvous.geo import Array, Bounds, Point, distance_m
from rendezvous.index.terms import Term
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tiles import neighbours, tile_bounds

MOST_PARTS = 3
# A term that is in the names of this many tiles says nothing of where to look.
COMMON_TILES = 1000
# One for each bit of a word of memory.
MOST_TERMS = 64
# A part that scores this much less than another is no rival to it. Any name weighs more, no plain word does.
MARGIN, PLAIN_WEIGHT = 2.0, 0.2


class RegionFinder:
    def __init__(self, map_file: MapFile, terms: Iterable[Term]) -> None:
        self._map = map_file
        distinct: dict[tuple[str, ...], Term] = {}
        for term in sorted(terms, key=lambda term: not term.is_name):
            distinct.setdefault(term.keys, term)
        found, weights, self._has_common = [], [], False
        for term in list(distinct.values())[:MOST_TERMS]:
            tiles = map_file.tiles_with(term.entries, most=COMMON_TILES)
            self._has_common |= len(tiles) == COMMON_TILES
            if 0 < len(tiles) < COMMON_TILES:
                found.append(list(tiles))
                weight = MARGIN + math.log(COMMON_TILES / len(tiles))
                weights.append(weight if term.is_name else PLAIN_WEIGHT * weight)
        self._weights = np.array(weights)
        self._tiles = np.array(sorted(set().union(*found)), np.int64)
        # Each tile's terms, a bit for each. The last entry stands for every tile that has none.
        self._held = np.zeros(len(self._tiles) + 1, "<u8")
        for bit, own in enumerate(found):
            self._held[np.searchsorted(self._tiles, own)] |= np.uint64(1 << bit)

    def anywhere(self) -> list[Point] | None:
        """The middles of the parts that fit best, or None if they are too many to search."""
        if not len(self._tiles):
            return None if self._has_common else []
        held, near = self._held.copy(), self._around()
        least = self._score(held, near).max() - MARGIN
        if self._has_common and least <= 0:
            return None
        parts: list[Point] = []
        while (scores := self._score(held, near) * (held[:-1] != 0)).max() > max(least, 0):
            if len(parts) == MOST_PARTS:
                return None
            # Of the tiles that see the same terms, the best middle is the one that holds most of them itself.
            own = self._score(held, np.arange(len(scores))[:, None])
            best = np.argmax((scores > least) * (scores + own))
            parts.append(self._middle(best))
            held[near[best]] = 0
        return parts

    def beyond(self, home: Bounds, start: Point, radius_m: float | None) -> list[Point]:
        """The middles of the nearest parts that fit best, if they fit better than the start's `home` does."""
        if not len(self._tiles):
            return []
        at_home = np.flatnonzero(np.isin(self._tiles, self._map.tiles(home)))
        held, near = self._held.copy(), self._around()
        scores = self._score(held, near)
        is_better = scores > self._score(held, at_home[None, :]) + MARGIN
        is_better &= held[:-1] & ~np.bitwise_or.reduce(held[at_home]) != 0
        if radius_m is not None:
            is_better &= np.isin(self._tiles, self._map.tiles(Bounds.around(start, radius_m)))
        best = np.flatnonzero(is_better & (scores > scores.max(where=is_better, initial=0) - MARGIN))
        parts: list[Point] = []
        for index in sorted(best, key=lambda index: distance_m(start, self._middle(index))):
            if held[index] and len(parts) < MOST_PARTS:
                parts.append(self._middle(index))
                held[near[index]] = 0
        return parts

    def _middle(self, index: np.intp) -> Point:
        return tile_bounds(int(self._tiles[index])).centre

    def _around(self) -> Array:
        """For each tile, a row of the entries of `_held` for itself and its neighbours."""
        around = neighbours(self._tiles)
        index = np.searchsorted(self._tiles, around)
        return np.where(self._tiles.take(index, mode="clip") == around, index, len(self._tiles))

    def _score(self, held: Array, groups: Array) -> Array:
        """The weight of the terms that each row of tiles holds, each counted once."""
        together = np.bitwise_or.reduce(held[groups], axis=1).astype("<u8")
        bits = np.unpackbits(together[:, None].view(np.uint8), 1, len(self._weights), "little")
        return np.asarray(bits @ self._weights)
