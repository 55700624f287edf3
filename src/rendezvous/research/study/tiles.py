"""A study's base map: the web map's, with a symbol for each place.

Every follower gets the same tiles, so they tell nothing of a goal. A writer's lack the names near the goal.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import shapely

from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.prominence import prominence_rank
from rendezvous.maps.tiles import only_tile, tile_at
from rendezvous.research.study.places import is_marked, name_key, popup
from rendezvous.server.drawing import as_geojson, draw_tile

Feature = dict[str, Any]

# A writer may name a street, so these layers keep their names.
STREET_LAYERS = ("road", "path", "tunnel")
# Any other property, such as an OSM id, could lead to a name.
PAINTED = ("layer", "importance", "rank", "name")
# A place this wide is as easy to steer by as the most prominent.
WIDE_DEG = 1.5e-3


def draw_study_tile(map_file: MapFile, tile: int, *, in_full: bool) -> list[Feature]:
    ground = [
        feature
        | {"properties": {key: value for key, value in feature["properties"].items() if key in PAINTED}}
        for feature in draw_tile(map_file, tile, in_full=in_full)
        if feature["properties"]["layer"] != "place"
    ]
    return [*ground, *(_symbols(map_file, tile) if in_full else ())]


def without_names(features: list[Feature], withheld: Collection[str]) -> list[Feature]:
    def censored(properties: dict[str, Any]) -> dict[str, Any]:
        if properties["layer"] in STREET_LAYERS or name_key(properties.get("name", "")) not in withheld:
            return properties
        return {key: value for key, value in properties.items() if key != "name"}

    return [feature | {"properties": censored(feature["properties"])} for feature in features]


def _symbols(map_file: MapFile, tile: int) -> Iterator[Feature]:
    for place in filter(is_marked, map_file.places(only_tile(tile))):
        point = place.point
        if tile_at(point) == tile:
            # From 0 to 6: the higher, the farther out it is shown.
            rank = max(prominence_rank(place.tags), min(int(6 * np.sqrt(place.geometry.area) / WIDE_DEG), 6))
            properties = popup(place) | {"layer": "symbol", "rank": rank}
            yield {
                "type": "Feature",
                "properties": properties,
                "geometry": as_geojson(shapely.Point(point[::-1])),
            }
