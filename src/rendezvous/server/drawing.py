"""One tile of a map file as the GeoJSON features that static/basemap-style.js paints.

A feature's `layer` says how to paint it. Everything is cut to the tile, so neighbours fit together.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import shapely

from rendezvous.maps import tags as osm_tags
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace, Way
from rendezvous.maps.sea import sea_in
from rendezvous.maps.tiles import only_tile, tile_bounds

Shape = tuple[dict[str, Any], shapely.Geometry]

MARGIN_M = 40
FULL_TOLERANCE_DEG = 3e-6
OUTLINE_TOLERANCE_DEG = 6e-5
SMALLEST_OUTLINE_AREA_DEG2 = 4e-7
LEAST_OUTLINE_IMPORTANCE = 0.2
LONGEST_LABEL = 60
DISTRICTS = ("city", "town", "village", "borough", "suburb", "quarter", "neighbourhood", "hamlet")
# These make a map hard to read without helping anyone to find their way.
UNLABELLED_KEYS = ("highway", "railway", "office", "craft", "addr", "entrance", "barrier", "public_transport")


def draw_tile(map_file: MapFile, tile: int, *, in_full: bool) -> list[dict[str, Any]]:
    """The tile's features. An outline has only streets, large areas and the names of districts."""
    box = drawn_box(map_file, tile)
    if box.is_empty:
        return []
    inside = only_tile(tile)
    places, ways = map_file.places(inside), map_file.ways(inside)
    coast = [place.geometry for place in places if place.tags.get("natural") == "coastline"]
    ashore = [way.geometry for way in ways if way.is_road and not (way.is_bridge or way.is_tunnel)]

    shapes: list[Shape] = [({"layer": "sea"}, sea_in(box, coast, ashore))]
    if in_full:
        # A block is stored with the tile of its centre, and may reach into the next.
        blocks = map_file.blocks(tile_bounds(tile).padded(MARGIN_M))
        shapes += [({"layer": "block"}, block) for block in blocks]
    shapes += [*_ground(places, in_full), *_ways(ways, in_full), *_labels(places, in_full)]

    # Clipping drops what lies exactly on the edge, so neighbours overlap by a hair.
    geometries = shapely.clip_by_rect([geometry for _, geometry in shapes], *box.buffer(1e-6).bounds)
    geometries = shapely.simplify(geometries, FULL_TOLERANCE_DEG if in_full else OUTLINE_TOLERANCE_DEG)
    return [
        {"type": "Feature", "properties": properties, "geometry": as_geojson(geometry)}
        for (properties, _), geometry in zip(shapes, geometries, strict=True)
        if not geometry.is_empty
    ]


def drawn_box(map_file: MapFile, tile: int) -> shapely.Polygon:
    """The part of a tile that is within the map's bounds."""
    own, bounds = tile_bounds(tile), map_file.info.bounds.padded(MARGIN_M)
    west, east = (bounds.west, bounds.east) if bounds.west <= bounds.east else (own.west, own.east)
    box = shapely.box(*own).intersection(shapely.box(west, bounds.south, east, bounds.north))
    return box if box.area else shapely.Polygon()


def as_geojson(geometry: shapely.Geometry) -> dict[str, Any]:
    """GeoJSON to about 10 cm, which halves its size."""
    return dict(shapely.transform(geometry, lambda xy: np.round(xy, 6)).__geo_interface__)


def _ground(places: Sequence[MapPlace], in_full: bool) -> Iterator[Shape]:
    for place in places:
        geometry, category = place.geometry, place.category
        if geometry.geom_type == "Point":
            continue
        if not geometry.area:
            if category == "railway=rail" or (place.is_water and category != "amenity=fountain"):
                yield {"layer": "stream" if place.is_water else "rail"}, geometry
        elif in_full or geometry.area > SMALLEST_OUTLINE_AREA_DEG2:
            layer = "water" if place.is_water else "green" if place.is_green else "grounds"
            if place.tags.get("building", "no") != "no":
                layer = "building"
            elif category in ("place=square", "highway=pedestrian"):
                layer = "square"
            # Grounds are not painted, but the page outlines one that a description names.
            if in_full or layer in ("water", "green"):
                yield {"layer": layer, "osm_id": place.osm_id}, geometry


def _ways(ways: Sequence[Way], in_full: bool) -> Iterator[Shape]:
    """The ways, joined where they look alike, so that a name has a long line to run along."""
    groups = defaultdict(list)
    for way in ways:
        importance = osm_tags.ROADS[osm_tags.road_class(way.tags)] if way.is_road else 0
        is_hidden = way.is_sidewalk or way.tags.get("area") == "yes" or (way.is_tunnel and importance < 0.3)
        if not is_hidden and (in_full or importance >= LEAST_OUTLINE_IMPORTANCE):
            layer = "tunnel" if way.is_tunnel else "road" if way.is_road else "path"
            groups[layer, importance, way.name].append(way.geometry)
    for (layer, importance, name), lines in groups.items():
        properties = {"layer": layer, "importance": importance} | _named(name)
        yield properties, shapely.line_merge(shapely.multilinestrings(lines))


def _labels(places: Sequence[MapPlace], in_full: bool) -> Iterator[Shape]:
    for place in places:
        if not place.name:
            continue
        key, value = place.category.split("=", 1)
        if key == "place" and value in DISTRICTS:
            properties: dict[str, Any] = {"layer": "district", "rank": DISTRICTS.index(value)}
        elif in_full and (key not in UNLABELLED_KEYS or value == "station") and value != "city_block":
            # Large, well-known places are named first, and from further out.
            size = min(np.sqrt(place.geometry.area) / 1.5e-3, 1)
            fame = round(float(osm_tags.prominence(place.tags) + size) / 2, 2)
            tone = "water" if place.is_water else "green" if place.is_green else "plain"
            properties = {"layer": "place", "fame": fame, "tone": tone}
        else:
            continue
        yield properties | _named(place.name), shapely.Point(place.point[::-1])


def _named(name: str | None) -> dict[str, str]:
    return {"name": name[:LONGEST_LABEL]} if name else {}
