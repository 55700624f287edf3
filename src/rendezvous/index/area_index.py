"""A scene: an area with its gazetteer, and what is worked out once for each meaning in it."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from rendezvous._kernels import PIECE, SITE, Footprint, SpatialIndex
from rendezvous.geo import Array
from rendezvous.index.gazetteer import Gazetteer
from rendezvous.index.labels import Labels
from rendezvous.index.referents import Referents
from rendezvous.maps.area import MapArea

KEPT = 1024
GRID_REACH_M = 150


class AreaIndex:
    """`sites` are the area's, row for row, in the form that the kernels take."""

    def __init__(self, area: MapArea) -> None:
        self.area = area
        self.gazetteer, self.labels = Gazetteer(area), Labels(area)
        self.sites = _recast(area.sites, SITE, at=area.at, group=self.gazetteer.categories.groups)
        ground = self.ground = SpatialIndex(self.sites, _recast(area.edges, PIECE, middle=area.edge_at))

        @lru_cache(KEPT)
        def footprint(meaning: Referents) -> Footprint:
            return ground.footprint(meaning.rows, meaning.quality)

        @lru_cache(KEPT)
        def grid_at(position: complex) -> tuple[complex, complex]:
            """How the street grid is turned around a position, and the size of its usual block."""
            return ground.grid_of(area.sites_near(position, GRID_REACH_M))

        self.footprint, self.grid_at = footprint, grid_at

    def bare_sites(self, positions: Array, kinds: list[int]) -> Array:
        """Sites for points that are no mapped thing."""
        return _recast(self.area.bare_sites(positions, 0), SITE, at=positions, group=-1, kind=kinds)


def _recast(records: Array, dtype: np.dtype[np.void], **given: object) -> Array:
    """Records of `dtype`, whose fields are given or else taken by name."""
    result = np.empty(len(records), dtype)
    # In one assignment, which goes through the records once and not once for each field.
    taken = [name for name in dtype.names or () if name not in given]
    result[taken] = records[taken]
    for name, values in given.items():
        result[name] = values
    return result
