"""All that is looked up in one area of a map, and what is worked out once for each phrase said of it."""

from __future__ import annotations

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from rendezvous._kernels import PIECE, SITE, Footprint, SpatialIndex
from rendezvous.geo import Array
from rendezvous.index.gazetteer import Gazetteer
from rendezvous.index.labels import Labels
from rendezvous.index.named_areas import NamedAreas
from rendezvous.index.numbering import Numbering
from rendezvous.index.referents import Referents
from rendezvous.index.streets import StreetIndex
from rendezvous.maps.area import MapArea
from rendezvous.text.language import Language

if TYPE_CHECKING:
    # Few texts need these, so a cold start does not wait for them.
    from rendezvous.index.sights import Sights
    from rendezvous.index.walk_graph import WalkGraph

KEPT, KEPT_REFERENTS, KEPT_SHAPES = 1024, 256, 1024
# A position is in the blank if nothing is mapped this near, and nothing at all within so wide an angle.
BLANK_M, OPEN_ANGLE = 150, np.pi
GRID_REACH_M = 150


class AreaIndex:
    """`sites` are the area's, row for row, in the form that the kernels take."""

    def __init__(self, area: MapArea, language: Language) -> None:
        self.area, self.language = area, language
        self.gazetteer, self.labels = Gazetteer(area, language), Labels(area)
        self.sites = _recast(area.sites, SITE, at=area.at, group=self.gazetteer.categories.groups)
        spatial = self.spatial = SpatialIndex(self.sites, _recast(area.edges, PIECE, middle=area.edge_at))

        @lru_cache(KEPT)
        def footprint_of(rows: bytes, quality: bytes) -> Footprint:
            return spatial.footprint(np.frombuffer(rows, np.int32), np.frombuffer(quality, np.float32))

        @lru_cache(KEPT_REFERENTS)
        def footprint(referents: Referents) -> Footprint:
            # By value: frames and areas make their referents afresh, and would fill the cache with copies.
            rows, quality = np.asarray(referents.rows, np.int32), np.asarray(referents.quality, np.float32)
            return footprint_of(rows.tobytes(), quality.tobytes())

        @lru_cache(KEPT)
        def grid_at(position: complex) -> tuple[complex, complex]:
            """How the street grid is turned around a position, and the size of its usual block."""
            return spatial.grid_of(area.sites_near(position, GRID_REACH_M))

        self.footprint, self.grid_at, self.shapes = footprint, grid_at, lru_cache(KEPT_SHAPES)(spatial.shapes)

    @cached_property
    def streets(self) -> StreetIndex:
        return StreetIndex(self.area, self.language)

    @cached_property
    def numbering(self) -> Numbering:
        return Numbering(self.area, self.streets, self.shapes)

    @cached_property
    def walks(self) -> WalkGraph:
        from rendezvous.index.walk_graph import WalkGraph

        return WalkGraph(self.area)

    @cached_property
    def named_areas(self) -> NamedAreas:
        return NamedAreas(self.area)

    @cached_property
    def radius_m(self) -> float:
        """Of the circle that holds 9 in 10 of the sites."""
        at = self.area.at[self.area.standing]
        return float(np.quantile(np.abs(at - at.mean()), 0.9)) if len(at) else 0

    @cached_property
    def sights(self) -> Sights:
        from rendezvous.index.sights import Sights

        return Sights(self.area)

    def is_in_blank(self, position: complex) -> bool:
        """Whether a position lies beyond the edge of what is mapped, rather than in an empty part of it."""
        if not len(self.area.standing):
            return True
        if self.area.has_site_near(position, BLANK_M):
            return False
        angles = np.sort(np.angle(self.area.at[self.area.standing] - position))
        return bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() > OPEN_ANGLE)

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
