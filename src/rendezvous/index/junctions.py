"""An area's junctions and links. kernels/walk_links.hpp finds them, and each is unpacked when reached."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rendezvous._kernels import WALKED_WAY, LinkPieces, WalkLinks
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.area import MapArea
from rendezvous.maps.records import KEPT_WAY_TAGS, SharedWayTags


class Road(NamedTuple):
    street: int
    """The row of its name among the sites, or -1."""
    is_street: bool
    """False for a path or a service road with no name, which a walker seldom counts."""
    is_one_way: bool
    is_ring: bool
    is_slip: bool
    is_tunnel: bool


@dataclass(eq=False)
class Junction:
    _links: JunctionLinks
    at: complex
    circulation: int
    """Of a roundabout: 1 if its traffic goes anticlockwise, and -1 if clockwise."""
    arms: int
    """How many streets lead away from it."""
    _exits: list[int]

    @cached_property
    def exits(self) -> list[Link]:
        return [self._links[way // 2].back if way % 2 else self._links[way // 2] for way in self._exits]


@dataclass(eq=False, slots=True)
class Link:
    """One way along a stretch between two junctions."""

    number: int
    is_back: bool
    points: list[complex]
    length_m: float
    road: Road
    head: Junction
    leaving: complex
    arriving: complex
    """These two are unit directions."""
    back: Link = field(init=False)


class JunctionLinks:
    """One of the two links of each stretch, by number. Threads get one and the same object for each."""

    def __init__(self, area: MapArea) -> None:
        lines, rows = area.read_ways(), {label: row for row, label in area.street_labels.items()}
        roads = {
            tags: Road(rows.get(walked[0], -1), *walked[1])
            for tags in set(lines.tags)
            if (walked := _walked(tags))
        }
        self._roads = [roads[tags] for tags in lines.tags if tags in roads]
        is_walked = np.array([tags in roads for tags in lines.tags], bool)
        ways = np.empty(len(self._roads), WALKED_WAY)
        for name, column in zip(Road._fields, zip(*self._roads, strict=True), strict=False):
            ways[name] = column
        ways["points"] = lines.counts[is_walked]
        lon, lat = lines.points[np.repeat(is_walked, lines.counts)].T
        self._found = WalkLinks(ways, area.plane.project(lat, lon).round(2))
        self.pieces = LinkPieces(self._found)
        self._links: dict[int, Link] = {}
        self._junctions: dict[int, Junction] = {}

    def __len__(self) -> int:
        return len(self._found)

    def __getitem__(self, number: int) -> Link:
        if number in self._links:
            return self._links[number]
        points, length_m, way, tail, head, leaving, returning = self._found.link(number)
        road = self._roads[way]
        link = Link(number, False, points, length_m, road, self._junction(head), leaving, -returning)
        link.back = Link(
            number, True, points[::-1], length_m, road, self._junction(tail), returning, -leaving
        )
        link.back.back = link
        return self._links.setdefault(number, link)

    def _junction(self, number: int) -> Junction:
        return self._junctions.get(number) or self._junctions.setdefault(
            number, Junction(self, *self._found.junction(number))
        )


@lru_cache(KEPT_WAY_TAGS)
def _walked(way: SharedWayTags) -> tuple[str, tuple[bool, bool, bool, bool, bool]] | None:
    """The name of a way that a route may take, and the other fields of its `Road`."""
    tags, name = way.tags, way.name
    if way.is_sidewalk or not way.is_walkable or not way.is_outdoors or tags.get("service"):
        return None
    if tags.get("area") == "yes" and not name:
        return None
    is_minor = osm_tags.ROADS.get(osm_tags.road_class(tags), 0) < osm_tags.ROADS["living_street"]
    return name or "", (
        not is_minor or (bool(name) and (way.is_road or way.is_lane)),
        tags.get("oneway", "no") != "no",
        tags.get("junction") in ("roundabout", "circular"),
        tags["highway"].endswith("_link"),
        way.is_tunnel,
    )
