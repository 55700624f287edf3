"""The map under the marks: water, parks, buildings, streets and their names."""

from __future__ import annotations

import cmath
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from rendezvous.geo import Array
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace, Way
from rendezvous.maps.sea import sea_in
from rendezvous.pictures.canvas import Canvas, text_width

WATER, GREEN, BUILDING, KERB, PATH, NAME = "#b9d9ee", "#cde6bf", "#e2ddd3", "#d3cdc1", "#c9bfae", "#555c68"
# A wider view would have to read too much of the map, and could show none of it clearly.
WIDEST_GROUND_M = 25_000
# Paths, lanes and buildings are drawn at this scale or closer.
DETAIL_M_PER_PX = 2.5
MOST_STREET_NAMES = 45


class Ground:
    def __init__(self, canvas: Canvas, map_file: MapFile) -> None:
        self._canvas, view = canvas, canvas.view
        self._is_close = view.metres_per_px <= DETAIL_M_PER_PX
        self._places: list[MapPlace] = []
        self._ways: list[Way] = []
        if max(view.width_px, view.height_px) * view.metres_per_px <= WIDEST_GROUND_M:
            self._places = [p for p in map_file.places(view.bounds) if p.geometry.geom_type != "Point"]
            ways = map_file.ways(view.bounds)
            self._ways = [way for way in ways if not way.is_sidewalk and way.tags.get("area") != "yes"]

    def paint(self) -> None:
        canvas = self._canvas
        coast = [place for place in self._places if place.tags.get("natural") == "coastline"]
        ashore = [way for way in self._ways if way.is_road and not (way.is_bridge or way.is_tunnel)]
        sea = sea_in(canvas.view.box, list(self._shapes(coast)), list(canvas.clipped(self._shapes(ashore))))
        canvas.fill(np.array([sea]), WATER)
        canvas.fill(self._shapes([place for place in self._places if place.is_green]), GREEN)
        water = self._shapes([place for place in self._places if place.is_water])
        canvas.fill(water, WATER)
        canvas.stroke(water[shapely.get_dimensions(water) == 1], WATER, 2)
        if self._is_close:
            canvas.fill(
                self._shapes([p for p in self._places if p.tags.get("building", "no") != "no"]), BUILDING
            )
        canvas.stroke(self._shapes([p for p in self._places if p.category == "railway=rail"]), KERB, 1)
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
        return self._shapes([place for place in self._places if osm_id and place.osm_id == osm_id])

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

    def _shapes(self, things: Sequence[MapPlace | Way]) -> Array:
        return self._canvas.view.project(thing.geometry for thing in things)


def _importance(way: Way) -> float:
    return osm_tags.ROADS[osm_tags.road_class(way.tags)] if way.is_road else 0


def _joined(lines: Array) -> Array:
    return np.asarray(
        shapely.get_parts(shapely.line_merge(shapely.multilinestrings(shapely.get_parts(lines))))
    )
