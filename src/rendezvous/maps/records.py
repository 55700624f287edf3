"""The things that a map file holds. Geometry is shapely's, in (lon, lat).

The longitudes of a shape that crosses the antimeridian run on past 180.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rendezvous.geo import Array, Bounds, Point
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.schema import ADDED_BY_IMPORTER

if TYPE_CHECKING:
    from shapely import LineString
    from shapely.geometry.base import BaseGeometry


@dataclass(frozen=True)
class MapInfo:
    """Where a map is from and what it holds."""

    format_version: int
    source: str
    date: str
    attribution: str
    bounds: Bounds
    counts: dict[str, int]
    index_version: int
    """Of the index in the file. One that is not this release's is rebuilt when the map is opened."""
    importer_version: int

    @property
    def lacks(self) -> list[str]:
        """What a new build from the map's source would add."""
        added = ADDED_BY_IMPORTER.items()
        return [thing for version, things in added if version > self.importer_version for thing in things]


@dataclass(frozen=True)
class MapPlace:
    """A point, line or area that someone could name, point to or wait at."""

    osm_id: str | None
    tags: dict[str, str]
    geometry: BaseGeometry

    @property
    def name(self) -> str | None:
        return osm_tags.main_name(self.tags)

    @property
    def category(self) -> str:
        return osm_tags.category(self.tags) or osm_tags.ANY_PLACE

    @property
    def label(self) -> str:
        return osm_tags.label(self.tags)

    @property
    def point(self) -> Point:
        """Its centre, or a point on it when the centre lies outside."""
        centre = self.geometry
        if centre.geom_type != "Point":
            centre = self.geometry.centroid
            if not self.geometry.intersects(centre):
                centre = self.geometry.point_on_surface()
        return Point(centre.y, centre.x - 360 if centre.x > 180 else centre.x)

    @property
    def is_water(self) -> bool:
        return not osm_tags.WATER.isdisjoint(osm_tags.kinds(self.tags))

    @property
    def is_green(self) -> bool:
        return not osm_tags.GREEN.isdisjoint(osm_tags.kinds(self.tags))


class WayTags:
    """What the tags of a road or path say of it."""

    tags: dict[str, str]

    @property
    def name(self) -> str | None:
        return osm_tags.main_name(self.tags) or (self.tags.get("ref") if self.is_road else None)

    @property
    def is_road(self) -> bool:
        return osm_tags.road_class(self.tags) in osm_tags.ROADS and self.tags.get("area") != "yes"

    @property
    def is_walkable(self) -> bool:
        if "foot" in self.tags:
            return self.tags["foot"] not in ("no", "private")
        closed = self.tags.get("access") in ("no", "private")
        return not closed and osm_tags.road_class(self.tags) not in ("motorway", "busway")

    @property
    def is_sidewalk(self) -> bool:
        """Whether it only follows or crosses a road, and so is no street of its own."""
        return any(self.tags.get(key) in ("sidewalk", "crossing") for key in ("footway", "cycleway", "path"))

    @property
    def is_outdoors(self) -> bool:
        return self.tags.get("indoor", "no") == "no" and not self.tags.get("layer", "").startswith("-")

    @property
    def is_lane(self) -> bool:
        """Whether it is a footway or steps in the open air."""
        return self.is_outdoors and self.tags.get("highway") in ("footway", "steps")

    @property
    def is_tunnel(self) -> bool:
        return self.tags.get("tunnel", "no") not in ("no", "building_passage")

    @property
    def is_bridge(self) -> bool:
        return self.tags.get("bridge", "no") != "no"


@dataclass(frozen=True)
class Way(WayTags):
    """A stretch of road or path. Ways that share one of their OSM `nodes` are joined there."""

    osm_id: str
    tags: dict[str, str]
    nodes: tuple[int, ...]
    geometry: LineString


@dataclass(frozen=True, eq=False)
class SharedWayTags(WayTags):
    """One object stands for all the ways that are tagged alike."""

    tags: dict[str, str]


KEPT_WAY_TAGS = 1 << 14


@dataclass(frozen=True)
class WayLines:
    """Some ways: the tags of each and its count of points, and all those points as rows of (lon, lat)."""

    tags: list[SharedWayTags]
    counts: Array
    points: Array

    @classmethod
    def from_wkb(cls, tags: list[SharedWayTags], lines: list[bytes]) -> WayLines:
        """A line's WKB is its byte order, its type and its length, and then its points."""
        parts = [
            wkb[9:] if wkb[0] else np.frombuffer(wkb, ">f8", offset=9).astype("<f8").tobytes()
            for wkb in lines
        ]
        counts = np.array([len(part) // 16 for part in parts], np.int32)
        return cls(tags, counts, np.frombuffer(b"".join(parts), "<f8").reshape(int(counts.sum()), 2))
