"""The geometry of an area, arranged for asking about one site at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
import shapely

from rendezvous._kernels import Nearest
from rendezvous.geo import Array, as_xy
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import Way
from rendezvous.maps.segments import nearest_on_segment, to_plane
from rendezvous.maps.tile_index import INTERSECTION, PLACE, SPOT

# A place that reaches no farther than this from its centre is taken as a point.
POINT_LIKE_M = 10
# The two carriageways of a divided street count as one crossing.
SAME_CROSSING_M = 35
REGULAR_GRID = 0.75
# The importance of an alley or a driveway is less than this.
ALLEY = 0.15
# Along a road in the open, some site faces it at least this often.
FRONTED_M = 25
# An edge strays no farther than this from the way that it simplifies.
ON_WAY_M = 1.5


def along(offset: complex, direction: complex) -> float:
    """How far an offset goes in a unit direction."""
    return (offset * direction.conjugate()).real


def leftward(offset: complex, direction: complex) -> float:
    """How far an offset goes to the left of a unit direction."""
    return (offset * direction.conjugate()).imag


def toward(offset: complex) -> complex:
    return offset / max(abs(offset), 1e-6)


def _has_foot(at: Array, streets: Array, feet: Array, foot_streets: Array) -> Array:
    """Whether each position is near one of the feet on its own street, which must have some."""
    found = np.zeros(len(at), dtype=bool)
    for street in np.unique(streets):
        rows, own = np.flatnonzero(streets == street), feet[foot_streets == street]
        found[rows] = np.abs(own[Nearest(own).to(at[rows]).ravel()] - at[rows]) < FRONTED_M
    return found


def _edges_along(area: MapArea, edges: Array, ways: list[Way]) -> list[int]:
    """Those of some streets' edges that are part of one of the ways."""
    lines = to_plane(np.array([way.geometry for way in ways], dtype=object), area.plane)
    near = shapely.STRtree(lines).query(shapely.points(as_xy(area.edge_at[edges])), "dwithin", ON_WAY_M)
    return [
        edge
        for edge, way in zip(edges[near[0]].tolist(), near[1].tolist(), strict=True)
        if area.street_labels.get(int(area.edges["site"][edge])) == ways[way].name
    ]


@dataclass(frozen=True, slots=True)
class Site:
    """A row of `MapArea.sites` as plain numbers (see `maps.tile_index.SITE`), with its position."""

    row: int
    at: complex
    kind: int
    size_m: float
    prominence: float
    fill: float
    stretch: float
    grid: complex
    street: int
    cross_street: int
    address_street: int
    street_direction: complex
    to_street: complex
    to_corner: complex
    to_street_end: complex
    block: int
    to_block_centre: complex
    block_size: complex
    block_fill: float

    @property
    def has_grid(self) -> bool:
        """Whether the streets around it are regular enough to count blocks by."""
        return abs(self.grid) > REGULAR_GRID


class Index:
    """Some places, to be found by any part of their outline."""

    def __init__(self, area: MapArea, rows: Iterable[int]) -> None:
        edges = area.edges_of(np.fromiter(rows, dtype=int))
        self._rows: list[int] = area.edges["site"][edges].tolist()
        self._tree = Nearest(area.edge_at[edges])

    def near(self, at: complex, radius_m: float) -> list[int]:
        found = self._tree.inside(at, radius_m).tolist()
        return list(dict.fromkeys(map(self._rows.__getitem__, found)))


class Geometry:
    """It holds the places in `rows`, or else all that are centred in the area.

    Without `tunnels`, the first few metres of a tunnel pass for open road.
    """

    def __init__(
        self, map_file: MapFile, area: MapArea, rows: Array | None = None, tunnels: Iterable[Way] = ()
    ) -> None:
        self.area = area
        sites = area.sites
        self._records = sites[[field.name for field in fields(Site)[2:]]]
        self._sites: dict[int, Site] = {}
        self._standing = Nearest(area.at[area.standing])

        rows = area.standing[sites["kind"][area.standing] == PLACE] if rows is None else rows
        self.places = {row: map_file.place(int(sites["id"][row])) for row in rows.tolist()}
        shapes = to_plane(np.array([p.geometry for p in self.places.values()], dtype=object), area.plane)
        box = shapely.bounds(shapes).reshape(-1, 4)
        self.extent_m = np.zeros(len(sites))
        self.extent_m[rows] = np.hypot(box[:, 2] - box[:, 0], box[:, 3] - box[:, 1]) / 2
        is_wide = self.extent_m[rows] > POINT_LIKE_M
        self._shapes = dict(zip(rows[is_wide].tolist(), shapely.simplify(shapes[is_wide], 1), strict=True))
        self._wide_rows, self._wide = rows[is_wide], shapely.STRtree(shapes[is_wide])
        edges = area.edges_of(rows)
        self._place_of_edge, self._place_edge_at = area.edges["site"][edges], area.edge_at[edges]

        self.corners: list[int] = np.flatnonzero(sites["kind"] == INTERSECTION).tolist()
        self.corners_on: dict[int, list[int]] = defaultdict(list)
        for row in self.corners:
            self.corners_on[int(sites["street"][row])].append(row)
            self.corners_on[int(sites["cross_street"][row])].append(row)

        # Only a road in the open is ever a site's nearest street, which tells it from a path or a tunnel.
        fronting = np.flatnonzero(np.isin(sites["kind"], (PLACE, SPOT)) & (sites["street"] >= 0))
        fronted = sites["street"][fronting]
        self.roads = frozenset(fronted.tolist())
        self.through_roads = frozenset(fronted[sites["street_importance"][fronting] > ALLEY].tolist())
        feet = area.at[fronting] + sites["to_street"][fronting]
        is_road = np.isin(area.edges["site"], fronted)
        is_road[is_road] = _has_foot(area.edge_at[is_road], area.edges["site"][is_road], feet, fronted)
        is_road[_edges_along(area, np.flatnonzero(is_road), list(tunnels))] = False
        self._is_road, self._road_street = is_road, area.edges["site"][is_road]
        self._road_at, self._road_half = area.edge_at[is_road], area.edges["half"][is_road]
        self._road_tree = Nearest(self._road_at)

    def site(self, row: int) -> Site:
        if row not in self._sites:
            self._sites[row] = Site(row, complex(self.area.at[row]), *self._records[row].tolist())
        return self._sites[row]

    def nearest_site(self, at: complex) -> Site:
        return self.sites_nearest(at, 1)[0]

    def sites_nearest(self, at: complex, count: int) -> list[Site]:
        found = self._standing.to(np.array([at]), min(count, len(self.area.standing))).ravel()
        return [self.site(row) for row in self.area.standing[found].tolist()]

    def places_by_nearness(self, at: complex) -> list[int]:
        """The places, roughly in order of their nearest parts."""
        return list(dict.fromkeys(self._place_of_edge[np.argsort(np.abs(self._place_edge_at - at))].tolist()))

    def facing(self, site: Site, street: int) -> Site:
        """The site, with a street of one's choice as its own."""
        foot, direction = self.foot_on(street, site.at)
        return replace(site, street=street, to_street=foot - site.at, street_direction=direction)

    def places_around(self, at: complex) -> list[int]:
        """The areas that hold a position."""
        return sorted(self._wide_rows[self._wide.query(shapely.Point(at.real, at.imag), "within")].tolist())

    def places_between(self, at: complex, other: complex) -> list[int]:
        """The areas and lines that a straight line between two positions runs into."""
        line = shapely.LineString([(at.real, at.imag), (other.real, other.imag)])
        return sorted(self._wide_rows[self._wide.query(line, "crosses")].tolist())

    def nearest_point(self, site: Site, at: complex) -> complex:
        """The part of a site that is nearest to a position: the position itself when it is inside."""
        if site.row not in self._shapes:
            return site.at
        line = shapely.shortest_line(self._shapes[site.row], shapely.points(at.real, at.imag))
        return complex(*shapely.get_coordinates(line)[0])

    def foot_on(self, street: int, at: complex) -> tuple[complex, complex]:
        """The point of a street that is nearest to a position, and the street's direction there."""
        edges = self.area.edges_of(np.array([street]))
        if not len(edges):
            return complex(np.inf), 1
        if self._is_road[edges].any():
            edges = edges[self._is_road[edges]]
        half = self.area.edges["half"][edges]
        feet = nearest_on_segment(np.array(at), self.area.edge_at[edges], half)
        best = np.abs(feet - at).argmin()
        return complex(feet[best]), toward(complex(half[best]))

    def course(self, street: int) -> Array:
        """Positions all along a street."""
        return np.asarray(self.area.edge_at[self.area.edges_of(np.array([street]))])

    def crossings(self, at: complex, direction: complex, least_m: float, most_m: float) -> list[float]:
        """The distances, within a range, at which roads cross the line through `at` in a unit direction."""
        middle = at + direction * (least_m + most_m) / 2
        near = self._road_tree.inside(middle, (most_m - least_m) / 2 + 15)
        centre = (self._road_at[near] - at) * direction.conjugate()
        half = self._road_half[near] * direction.conjugate()
        crosses = (np.abs(centre.imag) < np.abs(half.imag) + 5) & (np.abs(half.imag) > np.abs(half.real))
        found: list[float] = []
        for distance in sorted(centre.real[crosses].tolist()):
            if least_m <= distance <= most_m and (not found or distance - found[-1] > SAME_CROSSING_M):
                found.append(distance)
        return found

    def roads_between(self, at: complex, other: complex) -> list[int]:
        """The streets that a straight line between two positions crosses, once for each crossing."""
        middle, reach = (at + other) / 2, (other - at) / 2
        near = self._road_tree.inside(middle, abs(reach) + 15)
        centre, half = self._road_at[near] - middle, self._road_half[near]
        # Two segments cross where each has its ends on opposite sides of the other.
        spread = np.abs((half * reach.conjugate()).imag)
        crosses = np.abs((centre * reach.conjugate()).imag) < spread
        crosses &= np.abs((centre * half.conj()).imag) < spread
        return list(self._road_street[near][crosses].tolist())

    def blocks_to_m(self, at: complex, direction: complex, blocks: float) -> float | None:
        """How far one goes to reach the same part of a later block, or None where blocks are too uneven."""
        marks = self.crossings(at, direction, -330, 330 * (blocks + 1))
        behind = sum(mark <= 0 for mark in marks) - 1
        if behind < 0 or behind + 1 >= len(marks):
            return None
        index = behind - marks[behind] / (marks[behind + 1] - marks[behind]) + blocks
        lengths = np.diff(marks[behind : int(index) + 2])
        if index >= len(marks) - 1 or lengths.max() > min(330, 2.5 * lengths.min()):
            return None
        return float(np.interp(index, range(len(marks)), marks))
