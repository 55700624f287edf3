"""The map under the marks: water, parks, buildings, streets and their names."""

from __future__ import annotations

import cmath
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import Any

import numpy as np
import shapely

from rendezvous.geo import Array
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace, Way
from rendezvous.maps.sea import sea_in
from rendezvous.maps.tiles import only_tile
from rendezvous.plot.canvas import Canvas, text_width

WATER, GREEN, SQUARE, BUILDING = "#b9d9ee", "#cde6bf", "#fbfaf7", "#e2ddd3"
KERB, PATH, NAME = "#d3cdc1", "#c9bfae", "#555c68"
# A wider view would have to read too much of the map, and could show none of it clearly.
WIDEST_GROUND_M = 25_000
# Paths, lanes and buildings are drawn at this scale or closer.
DETAIL_M_PER_PX = 2.5
MOST_STREET_NAMES = 45


@lru_cache(maxsize=256)
def _layers(map_file: MapFile, tile: int) -> dict[str, dict[bytes, Any]]:
    """A tile's ways and places by how they are painted. The many views of a report share their tiles."""
    inside = only_tile(tile)
    layers: dict[str, dict[bytes, Any]] = defaultdict(dict)
    for way in map_file.ways(inside):
        if not way.is_sidewalk and way.tags.get("area") != "yes":
            layers["ways"][way.osm_id.encode() + way.geometry.wkb] = way
    for place in map_file.places(inside):
        if place.geometry.geom_type != "Point":
            layers[_layer_of(place)][f"{place.osm_id}".encode() + place.geometry.wkb] = place
    return layers


def _layer_of(place: MapPlace) -> str:
    if place.category in ("natural=coastline", "railway=rail", "highway=pedestrian", "place=square"):
        return place.category.split("=")[1]
    if place.tags.get("building", "no") != "no":
        return "building"
    return "water" if place.is_water else "green" if place.is_green else "other"


class Basemap:
    def __init__(self, canvas: Canvas, map_file: MapFile) -> None:
        self._canvas, view = canvas, canvas.view
        self._is_close = view.metres_per_px <= DETAIL_M_PER_PX
        is_drawn = max(view.width_px, view.height_px) * view.metres_per_px <= WIDEST_GROUND_M
        merged: dict[str, dict[bytes, Any]] = defaultdict(dict)
        for tile in map_file.tiles(view.bounds) if is_drawn else ():
            for name, things in _layers(map_file, tile).items():
                merged[name] |= things
        self._ways: list[Way] = self._in_view(merged.pop("ways", {}).values())
        self._places = {name: self._in_view(things.values()) for name, things in merged.items()}

    def _in_view(self, things: Collection[Any]) -> list[Any]:
        box = shapely.bounds(self._shapes(things)).reshape(-1, 4)
        reach = np.array(self._canvas.view.box.bounds[2:]) + 12
        return list(compress(things, (box[:, :2] < reach).all(axis=1) & (box[:, 2:] > -reach).all(axis=1)))

    def _layer(self, *names: str) -> Array:
        return self._shapes([place for name in names for place in self._places.get(name, ())])

    def paint(self) -> None:
        canvas, coast, water = self._canvas, self._layer("coastline"), self._layer("water")
        if len(coast):
            ashore = [way for way in self._ways if way.is_road and not (way.is_bridge or way.is_tunnel)]
            sea = sea_in(canvas.view.box, list(coast), list(canvas.clipped(self._shapes(ashore))))
            canvas.fill(np.array([sea]), WATER)
        canvas.fill(self._layer("pedestrian", "square"), SQUARE)
        canvas.fill(self._layer("green"), GREEN)
        canvas.fill(water, WATER)
        canvas.stroke(np.append(coast, water[shapely.get_dimensions(water) == 1]), WATER, 2)
        if self._is_close:
            canvas.fill(self._layer("building"), BUILDING)
        canvas.stroke(self._layer("rail"), KERB, 1)
        self._paint_ways()

    def _paint_ways(self) -> None:
        canvas, by_importance = self._canvas, defaultdict(list)
        for way in self._ways:
            if not way.is_tunnel and (self._is_close or _importance(way) >= osm_tags.ROADS["pedestrian"]):
                by_importance[_importance(way)].append(way)
        for importance, ways in sorted(by_importance.items()):
            lines = _joined(self._shapes(ways))
            if importance:
                width_px = self.road_width_px(importance)
                canvas.stroke(lines, KERB, width_px + min(1.4, width_px / 2), zorder=2)
                canvas.stroke(lines, "#fdf3cf" if importance >= 0.8 else "white", width_px, zorder=3)
            else:
                canvas.stroke(lines, PATH, 0.7, linestyle=(0, (3, 3)))

    def road_width_px(self, importance: float) -> float:
        return float(np.clip((3 + 14 * importance) / self._canvas.view.metres_per_px, 0.6 + importance, 13))

    def street(self, name: str | None) -> Array:
        return _joined(self._shapes([way for way in self._ways if name and way.name == name]))

    def outline(self, osm_id: str | None) -> Array:
        places = chain.from_iterable(self._places.values())
        return self._shapes([place for place in places if osm_id and place.osm_id == osm_id])

    def name_streets(self, skip: Sequence[str | None]) -> None:
        """Name the most important streets that have room for it."""
        if self._canvas.view.metres_per_px > 4 * DETAIL_M_PER_PX:
            return
        streets = defaultdict(list)
        ways = [way for way in self._ways if way.name and way.name not in skip and not way.is_tunnel]
        lines = shapely.clip_by_rect(self._shapes(ways), *self._canvas.view.box.bounds)
        for way, line in zip(ways, lines, strict=True):
            if line.length and (way.is_road or self._is_close):
                streets[way.name or ""].append((line, line.length * (0.3 + _importance(way))))
        ranked = sorted(streets, key=lambda name: -sum(weight for _, weight in streets[name]))
        most = MOST_STREET_NAMES if self._is_close else MOST_STREET_NAMES // 3
        for name in ranked[:most]:
            self.name_line(_joined(np.array([line for line, _ in streets[name]])), name, NAME)

    def name_line(self, lines: Array, name: str, colour: str, *, weight: str = "normal") -> bool:
        """Write a name along a straight enough stretch of the lines, if there is room."""
        canvas, size_px = self._canvas, 10 if weight == "normal" else 11.5
        half_px = text_width(canvas.shortened(name), size_px) / 2
        for line in sorted(canvas.clipped(lines), key=lambda line: -line.length)[:3]:
            for share in (0.5, 0.35, 0.65, 0.2, 0.8, 0.1, 0.9):
                along = np.clip(line.length * share + np.array([-half_px, half_px]), 0, line.length)
                first, last = (complex(at.x, at.y) for at in shapely.line_interpolate_point(line, along))
                angle_deg = (math.degrees(cmath.phase(last - first)) + 90) % 180 - 90
                if abs(last - first) > 1.92 * half_px and canvas.label(
                    (first + last) / 2,
                    name,
                    colour,
                    size_px=size_px,
                    weight=weight,
                    offsets=[(0j, "center")],
                    angle_deg=angle_deg,
                ):
                    return True
        return False

    def _shapes(self, things: Iterable[MapPlace | Way]) -> Array:
        return self._canvas.view.project(thing.geometry for thing in things)


def _importance(way: Way) -> float:
    return osm_tags.ROADS[osm_tags.road_class(way.tags)] if way.is_road else 0


def _joined(lines: Array) -> Array:
    return np.asarray(
        shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapely.get_parts(lines))))
    )
