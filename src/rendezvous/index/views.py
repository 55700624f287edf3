"""What a walker sees from each link. It is unpacked for the few links that a route comes to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.junctions import Link
from rendezvous.index.referents import Referents


class SiteView(NamedTuple):
    """A site as it is seen from a link."""

    along_m: float
    left_m: float
    quality: float
    row: int


class ViewTable:
    """A view is of the site in one of `rows`, from the link whose number is in `links`.

    Its `measures` are how far along the link it is, how far to the left, and how clearly it is seen.
    """

    def __init__(self, numbers: dict[Link, int], links: Array, rows: Array, measures: Array) -> None:
        order = np.argsort(links, kind="stable")
        self._numbers, self._rows, self._measures = numbers, rows[order], measures[order].astype(np.float32)
        self._firsts = np.searchsorted(links[order], np.arange(len(numbers) + 1))
        # Sorting is many times quicker here than `np.unique`, which hashes.
        pairs = np.sort(rows.astype(np.int64) * len(numbers) + links)
        self._seen = pairs[np.diff(pairs, prepend=-1) != 0] // max(len(numbers), 1)

    def link_count(self, rows: Array) -> int:
        """How many links have a view of each of some sites, in all."""
        return int((self._seen.searchsorted(rows, "right") - self._seen.searchsorted(rows)).sum())

    def views(self, link: Link, qualities: dict[int, float]) -> list[SiteView]:
        is_back = link not in self._numbers
        number = self._numbers[link.back if is_back else link]
        first, stop = self._firsts.item(number), self._firsts.item(number + 1)
        rows, found = self._rows[first:stop].tolist(), []
        for at, row in enumerate(rows, first) if not qualities.keys().isdisjoint(rows) else ():
            if row in qualities:
                along_m, left_m, clarity = self._measures[at].tolist()
                if is_back:
                    along_m, left_m = link.length_m - along_m, -left_m
                found.append(SiteView(along_m, left_m, clarity * qualities[row], row))
        return found


class Views(dict[Link, list[SiteView]]):
    """Of the referents of one phrase, from any link."""

    def __init__(self, table: ViewTable, referents: Referents) -> None:
        self._table, self._qualities = table, dict(referents.items())
        self.link_count = table.link_count(referents.rows)

    def __missing__(self, link: Link) -> list[SiteView]:
        return self.setdefault(link, self._table.views(link, self._qualities))
