"""The part of a map that some descriptions are about, and what lies at any position in it."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.errors import InputError
from rendezvous.evaluation.datasets import Row
from rendezvous.geo import Array, Bounds, Plane, Point, as_xy, unit
from rendezvous.index.area_index import AreaIndex
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace
from rendezvous.maps.segments import nearest_on_segment, to_plane
from rendezvous.maps.tags import ADDRESS
from rendezvous.maps.tile_index import INTERSECTION, PLACE, STREET
from rendezvous.text.language import load_language

# The map is read this far beyond the starts and goals.
MARGIN_M = 5000
# One plane serves for all the rows, and is true to about 1% over this width.
WIDEST_M = 100_000
# A goal is a place when that place's centre is this near.
AT_PLACE_M = 10
# A position is on its nearest street, unless that is too far, and on any other that is hardly farther.
STREET_REACH_M, ALSO_ON_M = 100, 20


class City:
    """Positions are in `area.plane`, and a site is a row of `area.sites`."""

    def __init__(self, map_file: MapFile, rows: Sequence[Row]) -> None:
        self.map_file, self.bounds = map_file, _bounds_of(rows, map_file)
        self.area = MapArea.from_map(map_file, map_file.tiles(self.bounds))
        self.place = cache(self._place)

    def _place(self, site: int) -> MapPlace:
        return self.map_file.place(int(self.area.sites["id"][site]))

    @cached_property
    def index(self) -> AreaIndex:
        return AreaIndex(self.area, load_language())

    def position(self, point: Point) -> complex:
        return self.area.plane.position(point)

    def places_near(self, at: complex, radius_m: float) -> list[int]:
        """The places, other than bare addresses, that are centred within a circle, the nearest first."""
        sites = self.area.sites_near(at, radius_m)
        sites = sites[self.area.sites["kind"][sites] == PLACE]
        in_order = sites[np.argsort(np.abs(self.area.at[sites] - at), kind="stable")].tolist()
        return [site for site in in_order if self.place(site).category != ADDRESS]

    def place_at(self, point: Point) -> int | None:
        return next(iter(self.places_near(self.position(point), AT_PLACE_M)), None)

    def type_at(self, point: Point) -> str | None:
        """The main tag of the place at a point, such as "amenity=cafe"."""
        return None if (site := self.place_at(point)) is None else self.place(site).category

    def offsets(self, sites: Array, at: complex) -> tuple[Array, Array]:
        """The sites, and for each the offset to a position from its nearest edge."""
        return self._from_edges(self.area.edges_of(sites), at)

    def _from_edges(self, edges: Array, at: complex) -> tuple[Array, Array]:
        area = self.area
        offsets = at - nearest_on_segment(np.array(at), area.edge_at[edges], area.edges["half"][edges])
        order = np.argsort(np.abs(offsets), kind="stable")
        sites, first = np.unique(area.edges["site"][edges[order]], return_index=True)
        return sites, offsets[order[first]]

    def streets_at(self, at: complex) -> dict[int, complex]:
        """The named streets that a position is on, each with the offset from it to the position."""
        edges, tree = self._roads
        near = tree.inside(at, STREET_REACH_M)
        streets, offsets = self._from_edges(edges[near], at)
        is_on = np.abs(offsets) <= np.abs(offsets).min(initial=np.inf) + ALSO_ON_M
        return dict(zip(streets[is_on].tolist(), offsets[is_on].tolist(), strict=True))

    @cached_property
    def _roads(self) -> tuple[Array, Nearest]:
        # Only a road is ever a site's nearest street, which tells roads from named paths and tunnels.
        sites = self.area.sites
        fronted = sites["street"][~np.isin(sites["kind"], (INTERSECTION, STREET))]
        edges = np.flatnonzero(np.isin(self.area.edges["site"], fronted))
        return edges, Nearest(self.area.edge_at[edges])

    def has_corner_within(self, at: complex, radius_m: float) -> bool:
        return INTERSECTION in self.area.sites["kind"][self.area.sites_near(at, radius_m)]

    def block_at(self, at: complex) -> int | None:
        """A number for the block that holds a position."""
        blocks = self._blocks.query(shapely.Point(at.real, at.imag), "within")
        return int(blocks.min()) if len(blocks) else None

    @cached_property
    def _blocks(self) -> shapely.STRtree:
        blocks = np.array(self.map_file.blocks(self.bounds), dtype=object)
        return shapely.STRtree(to_plane(blocks, self.area.plane))

    def grid_at(self, at: complex) -> complex:
        """The turn of the street grid at a position, as a unit offset: 1 where it follows the compass."""
        return complex(unit(self.area.bare_sites(np.array([at]), PLACE)["grid"])[0]) or 1


def _bounds_of(rows: Sequence[Row], map_file: MapFile) -> Bounds:
    """The box around the rows' starts and goals, all of which the map must cover."""
    points = [(row, point) for row in rows for point in (row.start, row.goal) if point]
    if not points:
        raise InputError("no row has a start or a goal, so nothing says which part of the map is meant")
    for row, point in points:
        if not map_file.covers(point):
            raise InputError(
                f"row {row.key} is off the map {map_file.info.source}, at {point.lat:.5f}, {point.lon:.5f}: "
                "give the map of the descriptions' city"
            )
    plane = Plane(points[0][1])
    xy = as_xy(plane.project(*np.transpose([point for _, point in points])))
    if np.ptp(xy, axis=0).max() > WIDEST_M:
        raise InputError(f"the rows lie more than {WIDEST_M // 1000} km apart: analyse one city at a time")
    low, high = (plane.point(complex(*corner)) for corner in (xy.min(axis=0), xy.max(axis=0)))
    return Bounds(low.lon, low.lat, high.lon, high.lat).padded(MARGIN_M)
