"""Index a map's towns, districts and postcodes: by the tiles that they touch, and by name."""

from __future__ import annotations

import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rendezvous.geo import METRES_PER_DEGREE, Point, distance_m, wrap_lon
from rendezvous.maps import address_tags
from rendezvous.maps.boundaries import area_key, boundary_to_row
from rendezvous.maps.outlines import tile_outline
from rendezvous.maps.records import MapPlace
from rendezvous.maps.tile_index import TileIndex
from rendezvous.maps.tiles import tile_at, tile_bounds
from rendezvous.maps.words import fold

RING_TOLERANCE_DEG = 10 / METRES_PER_DEGREE
# Two things of one name that are nearer than this are the same town.
SAME_AREA_M = 5000
_SEARCHED_KINDS = ("town", "district", "postcode")
_SEARCHED_KEYS = ("city", "district", "postcode")
_OUTLINE, _NODE, _ADDRESSES = range(3)


class _Named(NamedTuple):
    """One sign of where a name applies. Outlines sort first, then nodes, then the most addresses."""

    order: tuple[int, float]
    centre: Point
    tiles: Sequence[int] = ()


class BoundaryIndexer:
    """Is given each tile, and then writes the tables `areas`, `areas_by_tile` and `area_names`."""

    def __init__(self) -> None:
        self._tiles: list[int] = []
        self._named: dict[str, list[_Named]] = defaultdict(list)

    def add_tile(self, tile: int, index: TileIndex) -> None:
        self._tiles.append(tile)
        for key, value, rows in index.locality_rows():
            if key not in _SEARCHED_KEYS:
                continue
            at_home = [row for row in rows if index.sites["is_home"][row]]
            if at_home:
                lat, lon = (float(np.median(index.sites[axis][at_home])) for axis in ("lat", "lon"))
                self._named[area_key(fold(value))].append(
                    _Named((_ADDRESSES, -len(at_home)), Point(lat, lon))
                )

    def write(self, db: sqlite3.Connection, areas: Iterable[MapPlace]) -> int:
        """Index those of the places and stored boundaries that are named areas, and return their number."""
        found = [(area, kind) for area in areas if (kind := address_tags.boundary_kind(area.tags))]
        nodes = defaultdict(list)
        for area, _ in found:
            if area.geometry.geom_type == "Point":
                nodes[address_tags.boundary_names(area.tags)[0]].append(area)
        outlines = shapely.STRtree([tile_outline(tile) for tile in self._tiles])
        count = 0
        for area, kind in found:
            tiles = [self._tiles[at] for at in sorted(outlines.query(area.geometry, predicate="intersects"))]
            if tiles:
                count += 1
                self._write_area(db, count, area, kind, tiles, nodes)
        db.executemany(
            "INSERT INTO area_names VALUES (?, ?, ?, ?)",
            (
                (name, rank, *centre)
                for name in sorted(filter(None, self._named))
                for rank, centre in enumerate(_distinct(self._named[name]))
            ),
        )
        return count

    def _write_area(
        self,
        db: sqlite3.Connection,
        number: int,
        area: MapPlace,
        kind: str,
        tiles: list[int],
        nodes: dict[str, list[MapPlace]],
    ) -> None:
        names = address_tags.boundary_names(area.tags)
        parts = shapely.get_parts(area.geometry)
        polygons = parts[shapely.get_dimensions(parts) == 2]
        rings = shapely.get_rings(shapely.simplify(polygons, RING_TOLERANCE_DEG))
        inside = (node for node in nodes.get(names[0], ()) if area.geometry.intersects(node.geometry))
        largest = MapPlace(None, {}, parts[shapely.area(parts).argmax()])
        lat, lon = next(inside, largest).point
        centre = Point(round(lat, 7), round(float(wrap_lon(lon)), 7))
        radius_m = METRES_PER_DEGREE * math.sqrt(area.geometry.area * math.cos(math.radians(lat)) / math.pi)
        points = [shapely.get_coordinates(ring) for ring in rings]
        row = boundary_to_row(names, kind, area.osm_id, centre, radius_m, points)
        db.execute("INSERT INTO areas VALUES (?, ?, ?)", [number, *row])
        db.executemany("INSERT INTO areas_by_tile VALUES (?, ?)", [(tile, number) for tile in tiles])
        if kind in _SEARCHED_KINDS:
            # An extract may hold only the edge of a town.
            if tile_at(centre) not in tiles:
                middles = [tile_bounds(tile).centre for tile in tiles]
                centre = middles[int(np.argmin([distance_m(centre, middle) for middle in middles]))]
            named = _Named((_OUTLINE, -radius_m), centre, tiles) if len(rings) else _Named((_NODE, 0), centre)
            for key in {area_key(fold(name)) for name in names}:
                self._named[key].append(named)


def _distinct(signs: list[_Named]) -> list[Point]:
    """The centres of the separate areas that bear one name, the surest first."""
    centres: list[Point] = []
    outlined: set[int] = set()
    waiting = sorted(signs)
    while waiting:
        first = waiting.pop(0)
        if tile_at(first.centre) in outlined:
            continue
        centres.append(first.centre)
        outlined.update(first.tiles)
        # Addresses join a town through their neighbours, so that a wide one does not fall into several.
        joined = [first.centre]
        for point in joined:
            is_near = [not sign.tiles and distance_m(point, sign.centre) < SAME_AREA_M for sign in waiting]
            pairs = list(zip(waiting, is_near, strict=True))
            joined += [sign.centre for sign, near in pairs if near and sign.order[0] == _ADDRESSES]
            waiting = [sign for sign, near in pairs if not near]
    return centres
