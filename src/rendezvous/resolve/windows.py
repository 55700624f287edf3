"""Which scenes to search. A city is one scene; a larger map is seen through windows about 9 km wide."""

from __future__ import annotations

import math
import threading
from collections import Counter
from functools import lru_cache

from rendezvous.geo import METRES_PER_DEGREE, Bounds, Point, distance_m
from rendezvous.language import vocabulary as v
from rendezvous.language.gazetteer import CATEGORY_WORDS
from rendezvous.language.tokens import spellings_of, tokenize
from rendezvous.maps.area import Area
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tiles import tile_at, tile_bounds, tiles_in
from rendezvous.resolve.scene import Scene

# The largest map that is one scene.
CITY_SITES, CITY_M = 200_000, 45_000
# A window reaches this far beyond its middle tile.
WINDOW_M = 2100
KEPT_WINDOWS, SEARCHED_WINDOWS = 8, 3
# A word in the names of this many tiles says nothing of where to look.
COMMON_TILES = 300
MOST_WORDS = 40


def is_city(map_file: MapFile) -> bool:
    """Whether the map is small enough to be one scene."""
    box = map_file.info.bounds
    span_deg = max(box.north - box.south, box.width_deg * math.cos(math.radians(box.centre.lat)))
    return map_file.info.counts["sites"] <= CITY_SITES and span_deg * METRES_PER_DEGREE <= CITY_M


class Windows:
    """The scenes of one map, made when first needed. It may be shared between threads."""

    def __init__(self, map_file: MapFile) -> None:
        self._map = map_file
        self._is_city = is_city(map_file)
        self._lock = threading.Lock()
        self._scene = lru_cache(KEPT_WINDOWS)(lambda tiles: Scene(Area.from_map(map_file, tiles)))

    def around(self, point: Point | None) -> Scene | None:
        """The scene for a start. With no start, there is one only if the map is a city."""
        if self._is_city:
            tiles = None
        elif point is None or not (tiles := tuple(self._map.tiles(_window(tile_at(point))))):
            return None
        with self._lock:
            return self._scene(tiles)

    def named_in(self, text: str, start: Point | None) -> list[Point] | None:
        """Where else the text's rarest words are found together; None if that is too many places."""
        if self._is_city:
            return []
        tokens = tokenize(text)
        if typed := [token.point for token in tokens if token.point]:
            return typed[:SEARCHED_WINDOWS]
        words = {t.key: t for t in tokens if t.key not in v.ORDINARY_WORDS and t.key not in CATEGORY_WORDS}
        score: Counter[int] = Counter()
        homes: set[int] = set()
        has_common = False
        for token in list(words.values())[:MOST_WORDS]:
            tiles = self._map.tiles_with(spellings_of(token), most=COMMON_TILES)
            has_common |= len(tiles) == COMMON_TILES
            if 0 < len(tiles) < COMMON_TILES:
                weight = (
                    round(math.log(COMMON_TILES / len(tiles)) * (5 if token.key in v.ENGLISH else 10)) + 1
                )
                homes |= tiles
                score.update(dict.fromkeys(tiles, 1))
                score.update(
                    {near: weight for tile in tiles for near in tiles_in(tile_bounds(tile).padded(1))}
                )
        ranked = sorted(
            homes, key=lambda tile: (-score[tile], distance_m(tile_bounds(tile).centre, start or (0, 0)))
        )
        chosen: list[int] = []
        for tile in ranked:
            if not any(_window(other).contains(tile_bounds(tile).centre) for other in chosen):
                if len(chosen) == SEARCHED_WINDOWS:
                    if start is None and score[tile] == score[chosen[0]]:
                        return None
                    break
                chosen.append(tile)
        return None if has_common and not chosen else [tile_bounds(tile).centre for tile in chosen]


def _window(tile: int) -> Bounds:
    return tile_bounds(tile).padded(WINDOW_M)
