"""Ways as a walker sees them: junctions, and the links between them.

A crossing of divided roads, a slip road's triangle and a roundabout are several nodes, and one junction.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from operator import sub
from typing import NamedTuple

import numpy as np

from rendezvous.maps import tags as osm_tags
from rendezvous.maps.area import MapArea
from rendezvous.maps.records import WayLine

# Nodes this near are one junction, and those of a divided road are up to the second length apart.
SAME_JUNCTION_M, MEDIAN_M = 14, 42
WIDEST_JUNCTION_M, LONGEST_RING_ARC_M = 60, 120
# A link's direction at a junction is that of its first stretch of this length.
DIRECTION_M = 18
LONGEST_UNDERPASS_M = 120


class Road(NamedTuple):
    street: int
    """The row of its name among the sites, or -1."""
    is_street: bool
    """False for a path or a service road with no name, which a walker seldom counts."""
    is_one_way: bool
    is_ring: bool
    is_slip: bool


@dataclass(eq=False, slots=True)
class Junction:
    at: complex
    exits: list[Link] = field(default_factory=list)
    circulation: int = 0
    """Of a roundabout: 1 if its traffic goes anticlockwise, and -1 if clockwise."""
    arms: int = 0
    """How many streets lead away from it."""


@dataclass(eq=False, slots=True)
class Link:
    """One way along a stretch between two junctions."""

    points: list[complex]
    length_m: float
    road: Road
    head: Junction
    leaving: complex
    arriving: complex
    """These two are unit directions."""
    back: Link = field(init=False)


class _Stretch(NamedTuple):
    points: list[complex]
    road: Road


def find_links(area: MapArea) -> list[Link]:
    """One of the two links of each stretch."""
    stretches = list(_stretches(area))
    junctions, links = _junctions(stretches), []
    for points, road in stretches:
        tail, head = junctions[points[0]], junctions[points[-1]]
        if tail is head and (road.is_ring or _length_m(points) < 2 * WIDEST_JUNCTION_M):
            continue
        leaving, returning = _direction(points), _direction(points[::-1])
        line = [tail.at, *points[1:-1], head.at]
        length_m = _length_m(line)
        link = Link(line, length_m, road, head, leaving, -returning)
        link.back = Link(line[::-1], length_m, road, tail, returning, -leaving)
        link.back.back = link
        for junction, way_out in ((tail, link), (head, link.back)):
            junction.exits.append(way_out)
            junction.arms += road.is_street
        links.append(link)
    return links


def _length_m(points: list[complex]) -> float:
    return float(sum(map(abs, map(sub, points[1:], points))))


def _direction(points: list[complex]) -> complex:
    for at in points[1:]:
        if abs(offset := at - points[0]) >= DIRECTION_M:
            break
    return offset / abs(offset) if offset else 1


def _road(way: WayLine, rows: dict[str, int]) -> Road | None:
    tags = way.tags
    if way.is_sidewalk or not way.is_walkable or not way.is_outdoors or tags.get("service"):
        return None
    name = way.name
    if tags.get("area") == "yes" and not name:
        return None
    is_minor = osm_tags.ROADS.get(osm_tags.road_class(tags), 0) < osm_tags.ROADS["living_street"]
    return Road(
        rows.get(name or "", -1),
        not is_minor or (bool(name) and (way.is_road or way.is_lane)),
        tags.get("oneway", "no") != "no",
        tags.get("junction") in ("roundabout", "circular"),
        tags["highway"].endswith("_link"),
    )


def _stretches(area: MapArea) -> Iterator[_Stretch]:
    """The ways, cut wherever they meet."""
    rows = {label: row for row, label in area.street_labels.items()}
    every = area.read_ways()
    # Ways with the same tags share one object of them.
    roads = {key: _road(way, rows) for key, way in {id(way.tags): way for way in every}.items()}
    ways = [(way, road) for way in every if (road := roads[id(way.tags)])]
    if not ways:
        return
    lon, lat = np.concatenate([way.points for way, _ in ways]).T
    positions = area.plane.project(lat, lon).round(2).tolist()
    uses, stop = Counter(positions), 0
    for way, road in ways:
        line = positions[stop : (stop := stop + len(way.points))]
        if way.is_tunnel and _length_m(line) > LONGEST_UNDERPASS_M:
            continue
        first = 0
        for last in range(1, len(line)):
            if uses[line[last]] > 1 or last == len(line) - 1:
                yield _Stretch(line[first : last + 1], road)
                first = last


def _junctions(stretches: list[_Stretch]) -> dict[complex, Junction]:
    """The junction of each node at which a stretch ends."""
    roads: dict[complex, list[Road]] = defaultdict(list)
    for points, road in stretches:
        roads[points[0]].append(road)
        roads[points[-1]].append(road)
    groups = {node: [node] for node in roads}
    short = [one for one in stretches if one.road.is_ring or abs(one.points[-1] - one.points[0]) <= MEDIAN_M]
    for points, road in sorted(short, key=lambda one: abs(one.points[-1] - one.points[0])):
        one, other = groups[points[0]], groups[points[-1]]
        if one is other or not _is_inside_junction(points, road, roads[points[0]], roads[points[-1]]):
            continue
        if road.is_ring or all(abs(a - b) <= WIDEST_JUNCTION_M for a in one for b in other):
            one += other
            groups.update(dict.fromkeys(other, one))
    made = {group[0]: Junction(sum(group) / len(group)) for node, group in groups.items() if group[0] == node}
    junctions = {node: made[group[0]] for node, group in groups.items()}
    for points, road in stretches:
        if road.is_ring and (junction := junctions[points[0]]) is junctions[points[-1]]:
            sweep = sum(((b - a) * (a - junction.at).conjugate()).imag for a, b in pairwise(points))
            junction.circulation = 1 if sweep > 0 else -1
    return junctions


def _is_inside_junction(points: list[complex], road: Road, first: list[Road], last: list[Road]) -> bool:
    length_m = abs(points[-1] - points[0])
    if road.is_ring:
        return length_m <= LONGEST_RING_ARC_M
    if length_m > MEDIAN_M or not road.is_street:
        return False
    if any(sum(one.is_street for one in end) < 3 for end in (first, last)):
        return False
    if length_m <= SAME_JUNCTION_M or road.is_slip:
        return True
    # The two carriageways of a road, or the two forks by which one enters a roundabout.
    if road.is_one_way and any(one.is_ring for one in (*first, *last)):
        return True
    crossed = [{one.street for one in end if one.is_one_way and one.street >= 0} for end in (first, last)]
    return bool(crossed[0] & crossed[1] - {road.street})
