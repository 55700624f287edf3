"""The part of a map around a point, read when it is first needed, and what stands at the point."""

from __future__ import annotations

import threading
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rendezvous.geo import Bounds, Point, distance_m
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import PLACE, SPOT
from rendezvous.maps.tiles import tile_at, tile_bounds
from rendezvous.relations.geometry import Geometry, Site
from rendezvous.relations.naming import Naming

KEPT = 16
# A place this large is kept wherever its centre is, since it may reach the point.
WIDE_M = 50
# A point stands for a place whose centre is this close, or for a small area that holds it.
AT_PLACE_M = 8
WIDEST_GOAL_M = 75


class Surroundings:
    """Points in one quarter of a tile share their surroundings. It may be shared between threads."""

    def __init__(self, map_file: MapFile) -> None:
        self._map, self._lock = map_file, threading.Lock()
        self._cached = lru_cache(KEPT)(self._read)

    def of(self, point: Point, reach_m: float) -> Naming | None:
        """At least what lies within reach of the point; None if that is nothing."""
        tile = tile_bounds(tile_at(point))
        lat, lon = tile.centre
        west, east = (tile.west, lon) if point.lon < lon else (lon, tile.east)
        south, north = (tile.south, lat) if point.lat < lat else (lat, tile.north)
        with self._lock:
            return self._cached(Bounds(west, south, east, north).padded(reach_m))

    def _read(self, box: Bounds) -> Naming | None:
        if not (tiles := self._map.tiles(box)):
            return None
        area = MapArea.from_map(self._map, tiles)
        if not len(area.standing):
            return None
        half_m = distance_m((box.south, 0), (box.north, 0)) / 2
        offsets = area.edge_at - area.plane.position(box.centre)
        is_kept = area.sites["size_m"] > WIDE_M
        is_kept[area.edges["site"][np.maximum(np.abs(offsets.real), np.abs(offsets.imag)) < half_m]] = True
        rows = np.flatnonzero(is_kept & (area.sites["kind"] == PLACE))
        tunnels = (way for way in self._map.ways(box) if way.is_tunnel and way.is_road and way.name)
        return Naming(Geometry(self._map, area, rows, tunnels))


def places_at(geometry: Geometry, at: complex) -> list[Site]:
    """The places that a position may stand for, the likeliest first."""
    near = [site for site in geometry.sites_nearest(at, 6) if abs(site.at - at) < AT_PLACE_M]
    around = sorted(map(geometry.site, geometry.places_around(at)), key=lambda site: site.size_m)
    return [
        site
        for site in (*near, *around)
        if site.row in geometry.places and geometry.extent_m[site.row] < WIDEST_GOAL_M
    ]


def bare_site(geometry: Geometry, at: complex) -> Site:
    """A position as a site of no size, on the nearest street, and in no particular block."""
    like = geometry.nearest_site(at)
    site = replace(like, row=-1, at=at, kind=SPOT, size_m=0, block=0, street=-1, address_street=-1)
    return min(frontages(geometry, site), key=lambda option: abs(option.to_street), default=site)


def frontages(geometry: Geometry, site: Site) -> list[Site]:
    """The site as seen from each of the streets around it."""
    streets = {site.address_street, *(other.street for other in geometry.sites_nearest(site.at, 16))}
    return [geometry.facing(site, street) for street in sorted(streets & geometry.roads)]
