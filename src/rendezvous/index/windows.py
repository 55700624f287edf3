"""A map's indexes. A city is one index; a larger map is seen through windows about 7 km wide."""

from __future__ import annotations

import math
import threading

from rendezvous.geo import METRES_PER_DEGREE, Bounds, Point
from rendezvous.index.area_index import AreaIndex
from rendezvous.maps.area import MapArea
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tile_index import TileIndex
from rendezvous.maps.tiles import tile_at, tile_bounds
from rendezvous.text.language import Language

# The largest map that is one index.
CITY_SITES, CITY_M = 200_000, 45_000
# A window reaches this far beyond its middle tile.
WINDOW_M = 2100
# The windows used last are kept, within both limits. Opening one costs as much as dozens of answers.
# Those of a dense city's centre have about 700,000 sites, and a site takes about a kilobyte.
KEPT_WINDOWS, KEPT_SITES = 64, 800_000
# A tile is in about nine windows, so those read last are kept too.
KEPT_TILE_SITES = 150_000


def is_city(map_file: MapFile) -> bool:
    """Whether the map is small enough to be one index."""
    box = map_file.info.bounds
    span_deg = max(box.north - box.south, box.width_deg * math.cos(math.radians(box.centre.lat)))
    return map_file.info.counts["sites"] <= CITY_SITES and span_deg * METRES_PER_DEGREE <= CITY_M


def window_around(point: Point) -> Bounds:
    """The window for a point has the tiles that touch this box."""
    return tile_bounds(tile_at(point)).padded(WINDOW_M)


class Windows:
    """The indexes of one map, made when first needed. It may be shared between threads."""

    def __init__(self, map_file: MapFile, language: Language) -> None:
        self._map, self._language = map_file, language
        self.is_city = is_city(map_file)
        self._lock = threading.Lock()
        # By middle tile, or None for a city. The one used last comes last.
        self._kept: dict[int | None, AreaIndex] = {}
        self._tiles: dict[int, TileIndex] = {}

    def around(self, point: Point | None) -> AreaIndex | None:
        """The index for a start. With no start, there is one only if the map is a city."""
        if point is None and not self.is_city:
            return None
        point = None if self.is_city else point
        key = tile_at(point) if point else None
        with self._lock:
            if (index := self._kept.pop(key, None)) is None:
                if not (tiles := self._map.tiles(window_around(point) if point else None)):
                    return None
                index = AreaIndex(
                    MapArea.from_map(self._map, tiles, None if self.is_city else self._tile), self._language
                )
                self._make_room(len(index.sites))
            self._kept[key] = index
            return index

    def _tile(self, tile: int) -> TileIndex:
        tiles = self._tiles
        found = tiles[tile] = tiles.pop(tile) if tile in tiles else self._map.tile_index(tile)
        while sum(len(index.sites) for index in tiles.values()) > KEPT_TILE_SITES:
            del tiles[next(iter(tiles))]
        return found

    def _make_room(self, sites: int) -> None:
        kept = self._kept
        sites += sum(len(index.sites) for index in kept.values())
        while kept and (len(kept) >= KEPT_WINDOWS or sites > KEPT_SITES):
            sites -= len(kept.pop(next(iter(kept))).sites)
