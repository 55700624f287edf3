"""The map graph of the RVS paper (Section 2): streets, and landmarks linked to the streets beside them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from rendezvous.errors import MapError
from rendezvous.geo import METRES_PER_DEGREE, Array, Bounds, Plane, Point, as_xy, unit
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace, Way
from rendezvous.maps.segments import nearest_on_segment
from rendezvous.maps.tags import ADDRESS
from rendezvous.research.graph.paths import SegmentNetwork

MOST_LINKS = 4
LINK_M = 150
# The nearest street may be this far, as from the middle of a park or a river.
FARTHEST_LINK_M = 500
# Less street than this, joined to no other, is a mapping fault or the edge of an extract.
LEAST_NETWORK_M = 1000
# One plane serves the whole graph, and at this span its lengths are out by up to 2% at mid latitudes.
LARGEST_SPAN_KM = 200
_LINKS_AT_ONCE = 2000
_TOUCH_M = 0.01


@dataclass(frozen=True)
class Walk:
    """The shortest way on foot. `points` begins with the start and ends with the goal."""

    points: tuple[Point, ...]
    length_m: float


class Links(NamedTuple):
    """Straight lines from the positions numbered `source`, each to its projection `foot` on a `segment`."""

    source: Array
    segment: Array
    foot: Array


class MapGraph:
    """The graph of a map, or of its tiles that cover `bounds`. Positions are in `plane`.

    Street node `i` is the OSM node `node_ids[i]`, at `node_at[i]`. Segment `j` joins the two street nodes
    `segments[j]`, and is part of `ways[segment_way[j]]`.
    """

    def __init__(self, map_file: MapFile, bounds: Bounds | None = None) -> None:
        self._map, self._bounds = map_file, bounds
        self.plane = _plane_for(bounds or map_file.info.bounds)
        self.ways = [way for way in map_file.ways(bounds) if way.is_walkable]

        xy, way_of = shapely.get_coordinates([way.geometry for way in self.ways] or None, return_index=True)
        ids = np.array([node for way in self.ways for node in way.nodes], dtype=np.int64)
        self.node_ids, first, node = np.unique(ids, return_index=True, return_inverse=True)
        self.node_at = self.plane.project(xy[first, 1], xy[first, 0])
        is_step = (way_of[1:] == way_of[:-1]) & (node[1:] != node[:-1])
        steps = np.sort(np.column_stack([node[:-1], node[1:]])[is_step], axis=1)
        self.segments, first = np.unique(steps, axis=0, return_index=True)
        self.segment_way = way_of[1:][is_step][first]

        ends = self.node_at[self.segments]
        lengths_m = np.abs(ends[:, 1] - ends[:, 0])
        self._network = SegmentNetwork(self.node_at, self.segments)

        part = self._network.part[self.segments[:, 0]]
        part_m = np.bincount(part, lengths_m)
        street = _street_numbers(self.ways)[self.segment_way]
        is_joined = part_m[part] >= min(LEAST_NETWORK_M, part_m.max(initial=0))
        self._fronts = np.flatnonzero(is_joined & (street >= 0))
        self._front_street, self._front_ends = street[self._fronts], ends[self._fronts]
        self._tree = shapely.STRtree(shapely.linestrings(as_xy(self._front_ends)))

    @cached_property
    def landmarks(self) -> list[MapPlace]:
        """Every place but the bare addresses."""
        return [place for place in self._map.places(self._bounds) if place.category != ADDRESS]

    @cached_property
    def landmark_at(self) -> Array:
        return self.plane.project(*np.reshape([place.point for place in self.landmarks], (-1, 2)).T)

    @cached_property
    def landmark_links(self) -> Links:
        batches = []
        for first in range(0, len(self.landmarks) + 1, _LINKS_AT_ONCE):
            links = self._links(self.landmark_at[first : first + _LINKS_AT_ONCE])
            batches.append(links._replace(source=links.source + first))
        return Links(*map(np.concatenate, zip(*batches, strict=True)))

    def walk(self, start: Point, goal: Point) -> Walk | None:
        """The shortest walk between any two points, or None if no streets join them.

        Each end is linked to the streets as a landmark is. No other link is used, so a walk never takes a
        landmark as a short cut between two streets.
        """
        at = self.plane.project(*zip(start, goal, strict=True))
        if at[0] == at[1]:
            return Walk((Point(*start), Point(*goal)), 0.0)
        links = self._links(at)
        link_m = np.abs(links.foot - at[links.source])
        out, back = (np.flatnonzero(links.source == end) for end in (0, 1))
        nodes = self.segments[links.segment]
        parts = self._network.part[nodes[:, 0]]
        if not np.isin(parts[out], parts[back]).any():
            return None

        routes = [
            np.array([links.foot[leave], links.foot[arrive]])
            for leave in out
            for arrive in back
            if links.segment[leave] == links.segment[arrive]
        ]
        node_m = link_m[:, None] + np.abs(self.node_at[nodes] - links.foot[:, None])
        starts, ends = (
            zip(nodes[end].ravel().tolist(), node_m[end].ravel().tolist(), strict=True) for end in (out, back)
        )
        passed = self._network.shortest_path(starts, ends, complex(at[1]))
        first, last = (
            links.foot[end[np.where(nodes[end] == node, node_m[end], np.inf).min(axis=1).argmin()]]
            for end, node in ((out, passed[0]), (back, passed[-1]))
        )
        routes.append(np.r_[first, self.node_at[passed], last])

        lengths_m = [float(np.abs(np.diff(np.r_[at[0], route, at[1]])).sum()) for route in routes]
        lats, lons = np.round(self.plane.unproject(routes[np.argmin(lengths_m)]), 7).tolist()
        return Walk((Point(*start), *dict.fromkeys(map(Point, lats, lons)), Point(*goal)), min(lengths_m))

    def _links(self, at: Array) -> Links:
        """Link each position to those of its four nearest streets that it reaches without crossing one."""
        points = shapely.points(as_xy(at))
        near = self._tree.query(
            shapely.box(*as_xy(at - LINK_M * (1 + 1j)).T, *as_xy(at + LINK_M * (1 + 1j)).T)
        )
        nearest = self._tree.query_nearest(points, max_distance=FARTHEST_LINK_M, all_matches=False)
        source, front = np.concatenate([nearest, near], axis=1)
        ends = self._front_ends[front]
        foot = nearest_on_segment(at[source], ends.mean(axis=1), (ends[:, 1] - ends[:, 0]) / 2)
        gap_m = np.abs(foot - at[source])

        kept = np.flatnonzero((gap_m <= LINK_M) | (np.arange(len(source)) < nearest.shape[1]))
        kept = kept[np.lexsort((front[kept], gap_m[kept].round(3), source[kept]))]
        pair = source[kept] * len(self.ways) + self._front_street[front[kept]]
        kept = kept[np.sort(np.unique(pair, return_index=True)[1])]
        rank = np.arange(len(kept)) - np.searchsorted(source[kept], source[kept])
        kept, rank = kept[rank < MOST_LINKS], rank[rank < MOST_LINKS]

        short_of_foot = foot[kept] - _TOUCH_M * unit(foot[kept] - at[source[kept]])
        lines = shapely.linestrings(as_xy(np.column_stack([at[source[kept]], short_of_foot])))
        crosses = np.isin(np.arange(len(kept)), self._tree.query(lines, "intersects")[0])
        kept = kept[(rank == 0) | ~crosses]
        return Links(source[kept], self._fronts[front[kept]], foot[kept])


def _plane_for(bounds: Bounds) -> Plane:
    plane = Plane(bounds.centre)
    width_deg = bounds.width_deg * np.cos(np.radians(bounds.centre.lat))
    span_km = max(width_deg, bounds.north - bounds.south) * METRES_PER_DEGREE / 1000
    if span_km > LARGEST_SPAN_KM:
        raise MapError(
            f"the area is {span_km:,.0f} km across, and a map graph spans at most {LARGEST_SPAN_KM}: "
            "choose a part of the map with --bbox"
        )
    return plane


def _street_numbers(ways: Sequence[Way]) -> Array:
    """Ways of one name are one street, and a way with no name is its own. -1 is a way that takes no link."""
    first_of: dict[str | int, int] = {}
    return np.array(
        [
            -1 if way.is_sidewalk or way.is_tunnel or way.is_bridge else first_of.setdefault(way.name or i, i)
            for i, way in enumerate(ways)
        ],
        dtype=np.int64,
    )
