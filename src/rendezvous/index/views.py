"""What a walker sees from each link. It is unpacked for the few links that a route comes to."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from rendezvous.geo import Array
from rendezvous.index.junctions import Link

# A place is in plain view this near the middle of a street, and out of it from the second distance.
PLAIN_VIEW_M, OUT_OF_VIEW_M = 28, 55


class SiteView(NamedTuple):
    """A site as it is seen from a link."""

    along_m: float
    left_m: float
    quality: float
    row: int


class Views(dict[Link, list[SiteView]]):
    """Of the referents of one phrase, from any link.

    `passings` are those of the links by some positions, each of which has one of `rows` and a `quality`.
    """

    def __init__(self, passings: Array, rows: Array, quality: Array) -> None:
        passings = passings[np.argsort(passings["link"], kind="stable")]
        self._links, self._rows = passings["link"].astype(np.int64), rows[passings["owner"]]
        clarity = ((OUT_OF_VIEW_M - passings["away_m"]) / (OUT_OF_VIEW_M - PLAIN_VIEW_M)).clip(max=1)
        self._measures = np.stack(
            [passings["along_m"], passings["left_m"], clarity * quality[passings["owner"]]], 1
        )
        self._seeing = set(self._links.tolist())
        self.link_count = len(set(zip(self._links.tolist(), self._rows.tolist(), strict=True)))
        """How many links have a view of each referent, in all."""

    def __missing__(self, link: Link) -> list[SiteView]:
        found = []
        if link.number in self._seeing:
            own = slice(*self._links.searchsorted((link.number, link.number + 1)))
            for (along_m, left_m, quality), row in zip(
                self._measures[own].tolist(), self._rows[own].tolist(), strict=True
            ):
                if link.is_back:
                    along_m, left_m = link.length_m - along_m, -left_m
                found.append(SiteView(along_m, left_m, quality, row))
        return self.setdefault(link, found)
