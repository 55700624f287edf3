"""Check that a description is true of its map, with geometry that shares nothing with the generator.

It reads the text itself, phrase by phrase, and measures on the map's places and ways with shapely, in an
azimuthal projection about the described point. The description's evidence only says which words are names,
and which place each stands for. A phrase that it cannot read counts as false.
"""

import math
import re
from typing import NamedTuple

import numpy as np
import pyproj
import shapely
from anyascii import anyascii

from rendezvous.text.language import load_language

POINTS = ["north", "northeast", "east", "southeast", "south", "southwest", "west", "northwest"]
COUNTS = {"a": 1, "two": 2, "three": 3, "four": 4, "five": 5}
# What each word is allowed to mean. Distances are from the goal's outline.
AT_M, ON_STREET_M, OFF_STREET_M, CORNER_M, NEAR_CORNER_M = 10, 45, 100, 45, 100
NEXT_TO_M, ACROSS_M, JUST_M, DIRECTION_M = 25, 50, 60, 250
DIRECTION_DEG, SIDE_DEG, LENGTH_ERROR = 30, 45, 0.2

WAY = f"({'|'.join(sorted(POINTS, key=len, reverse=True))})"
LENGTH = r"([\d.]+ (?:kilo)?meters|a kilometer)"
JOINT = re.compile(r"^(Meet me |,? and |\.? It's |[,.]? ?)")
THING = r"(?:the )?#(\d+)"


class Statement(NamedTuple):
    relation: str
    is_true: bool


class Thing(NamedTuple):
    name: str
    shape: shapely.Geometry
    centre: shapely.Point
    tags: dict


class Checker:
    def __init__(self, map_file):
        self.places = {}
        for place in map_file.places():
            self.places.setdefault(place.osm_id, []).append(place)
        # A street is its middle line in the open air, not its sidewalks, tunnels or paved areas.
        ways = (way for way in map_file.ways() if way.name and way.tags.get("area") != "yes")
        self.ways = [way for way in ways if not way.is_sidewalk and not way.is_tunnel]
        self._tree = shapely.STRtree([way.geometry for way in self.ways])

    def ways_around(self, lat, lon):
        box = shapely.box(
            lon - 0.01 / math.cos(math.radians(lat)),
            lat - 0.01,
            lon + 0.01 / math.cos(math.radians(lat)),
            lat + 0.01,
        )
        return [self.ways[index] for index in self._tree.query(box)]

    def statements(self, description, start=None):
        """Each thing that the description states, and whether it is so."""
        return list(_Reading(self, description, start).statements())


def _metres(length):
    amount, unit = length.split()
    return (1 if amount == "a" else float(amount)) * (1000 if unit.startswith("kilo") else 1)


def _nearest(shape, origin):
    return shapely.Point(shapely.shortest_line(shape, origin).coords[0])


def _lies(point, way, origin, tolerance_deg=DIRECTION_DEG):
    bearing = math.degrees(math.atan2(point.x - origin.x, point.y - origin.y))
    return abs((bearing - 45 * POINTS.index(way) + 180) % 360 - 180) <= tolerance_deg


def _is_about(metres, length):
    return abs(metres - _metres(length)) <= max(10, LENGTH_ERROR * metres)


class _Reading:
    """Each method in PHRASES says whether its phrase is true."""

    def __init__(self, checker, description, start):
        self._checker, self._description = checker, description
        self._projection = pyproj.Proj(
            proj="aeqd", lat_0=description.lat, lon_0=description.lon, ellps="WGS84"
        )
        self._ways = checker.ways_around(description.lat, description.lon)
        self._lines = self._flat([way.geometry for way in self._ways])
        self.start = start and self._flat(shapely.Point(start[::-1]))
        self.point = shapely.Point(0, 0)
        self.goal = Thing("", self.point, self.point, {})
        self.street = None

    def _flat(self, geometry):
        return shapely.transform(geometry, self._projection, interleaved=False)

    def _street(self, name):
        lines = self._lines[[way.name == name for way in self._ways]]
        return Thing(name, shapely.union_all(lines), None, {})

    def _place(self, osm_id):
        shapes = [(self._flat(place.geometry), place) for place in self._checker.places[osm_id]]
        shape, place = min(shapes, key=lambda pair: pair[0].distance(self.point))
        centre = shape.centroid if shape.intersects(shape.centroid) else shape.point_on_surface()
        if shape.geom_type == "LineString":
            # A line is met where the point is, and measured from halfway along.
            is_met = shape.distance(self.point) <= AT_M
            centre = _nearest(shape, self.point) if is_met else shape.interpolate(0.5, normalized=True)
        return Thing(place.name, shape, centre, place.tags)

    def statements(self):
        text, things = self._description.text, []
        for number, item in reversed(list(enumerate(self._description.evidence))):
            words = text[slice(*item.span)]
            thing = self._street(words) if item.kind == "street" else self._place(item.osm_id)
            is_so = _is_kind(thing.tags, words) if item.kind == "category" else thing.name == words
            yield Statement(item.kind, is_so and not thing.shape.is_empty)
            things.insert(0, thing)
            text = f"{text[: item.span[0]]}#{number}{text[item.span[1] :]}"
        # A landmark's name may have its kind after it.
        for name, kind in re.findall(r"#(\d+) #(\d+)", text):
            if things[int(name)] == things[int(kind)]:
                text = text.replace(f"#{name} #{kind}", f"#{name}")
        # So may a corner be a landmark.
        for corner, first, second in re.findall(r"(?<=of )(the corner of #(\d+) and #(\d+))", text):
            meeting = self._junction(things[int(first)], things[int(second)])
            text = text.replace(corner, f"#{len(things)}")
            things.append(Thing("", meeting, meeting, {}))
        while text := JOINT.sub("", text):
            matches = ((re.match(rf"{pattern}(?!\w)", text), check) for pattern, check in PHRASES.items())
            match, check = next(((match, check) for match, check in matches if match), (None, None))
            if match is None:
                yield Statement(f"unread: {text}", False)
                return
            is_thing = [text[match.start(group) - 1] == "#" for group in range(1, len(match.groups()) + 1)]
            values = [
                things[int(value)] if thing else value
                for value, thing in zip(match.groups(), is_thing, strict=True)
            ]
            yield Statement(check.__name__, bool(check(self, *values)))
            text = text[match.end() :]

    def _crossed(self, target):
        """The names of the roads that lie between the goal and a shape. One that it stands on does not."""
        line = shapely.LineString([self.goal.centre, _nearest(target, self.goal.centre)])
        line = line.difference(self.goal.centre.buffer(0.1))
        crossing = np.flatnonzero(shapely.crosses(self._lines, line))
        roads = [self._ways[index] for index in crossing]
        return {way.name for way in roads if way.is_road}

    def _junction(self, first, second):
        meeting = first.shape.intersection(second.shape.buffer(0.5))
        return shapely.Point(1e9, 0) if meeting.is_empty else _nearest(meeting, self.goal.centre)

    def goal_or_grounds(self, place, *kind):
        if self.goal.tags or self.street:
            return self.inside(place)
        # The grounds that hold a bare point are worded like a goal.
        is_grounds = self._description.place is None
        self.goal = self.goal if is_grounds else place
        return place.shape.distance(self.point) <= AT_M and all(other == place for other in kind)

    def address(self, number, street):
        self.goal, self.street = self._place(self._description.place.osm_id), street
        tags = self.goal.tags
        is_here = self.goal.shape.distance(self.point) <= AT_M
        return is_here and (tags["addr:housenumber"], _letters(tags["addr:street"])) == (
            number,
            _letters(street.name),
        )

    def on_street_or_surface(self, street):
        if street.tags:
            return self.inside(street)
        self.street = street
        return street.shape.distance(self.goal.shape) <= ON_STREET_M

    def off_street(self, street):
        self.street = street
        return street.shape.distance(self.goal.shape) <= OFF_STREET_M

    def side(self, way, street):
        foot = _nearest(street.shape, self.goal.centre)
        return self.on_street_or_surface(street) and _lies(self.goal.centre, way, foot, SIDE_DEG)

    def corner(self, first, second):
        self.street = first
        return self._junction(first, second).distance(self.goal.shape) <= CORNER_M

    def near_cross_street(self, cross):
        return self._junction(self.street, cross).distance(self.goal.shape) <= NEAR_CORNER_M

    def between_streets(self, first, second):
        ends = shapely.LineString([self._junction(self.street, cross) for cross in (first, second)])
        return 0 < ends.project(self.goal.centre, normalized=True) < 1 and ends.length < 500

    def inside(self, area):
        return area.shape.area > 0 and area.shape.distance(self.goal.centre) <= 2

    def middle(self, area):
        return self.inside(area) and area.centre.distance(self.goal.centre) <= 0.2 * math.sqrt(
            area.shape.area
        )

    def next_to(self, mark):
        return mark.shape.distance(self.goal.shape) <= NEXT_TO_M and not self._crossed(mark.shape)

    def outside(self, mark):
        return self.next_to(mark) and not mark.shape.buffer(-2).contains(self.goal.centre)

    def across(self, mark):
        crossed = self._crossed(mark.shape)
        is_own = self.street is None or self.street.name in crossed
        return mark.shape.distance(self.goal.shape) <= ACROSS_M and len(crossed) == 1 and is_own

    def direction(self, way, mark, reach_m=DIRECTION_M):
        edge = _nearest(mark.shape, self.goal.centre)
        is_that_way = _lies(self.goal.centre, way, edge) or _lies(self.goal.centre, way, mark.centre)
        return is_that_way and 0 < edge.distance(self.goal.centre) <= reach_m

    def just(self, way, mark):
        return self.direction(way, mark, JUST_M)

    def distance(self, length, way, mark):
        return _lies(self.goal.centre, way, mark.centre) and _is_about(
            mark.centre.distance(self.goal.centre), length
        )

    def two_legs(self, first, first_way, second, second_way, mark):
        east, north = self.goal.centre.x - mark.centre.x, self.goal.centre.y - mark.centre.y
        legs = {"north": north, "south": -north, "east": east, "west": -east}
        return _is_about(legs[first_way], first) and _is_about(legs[second_way], second)

    def blocks(self, count, way, mark):
        """So many blocks away, one crosses as many streets."""
        crossed = len(self._crossed(mark.shape))
        is_that_way = _lies(self.goal.centre, way, _nearest(mark.shape, self.goal.centre))
        return is_that_way and crossed == COUNTS[count]

    def from_start(self, way):
        return _lies(self.goal.centre, way, self.start)

    def start_distance(self, length, way):
        return self.from_start(way) and _is_about(self.start.distance(self.goal.centre), length)


PHRASES = {
    rf"at {THING}, (?:an?|the) #(\d+)": _Reading.goal_or_grounds,
    rf"at {THING}": _Reading.goal_or_grounds,
    rf"at (\d[\w /-]*?) {THING}": _Reading.address,
    rf"on the corner of {THING} and {THING}": _Reading.corner,
    rf"where {THING} meets {THING}": _Reading.corner,
    rf"on the {WAY} side of {THING}": _Reading.side,
    rf"on {THING}": _Reading.on_street_or_surface,
    rf"just off {THING}": _Reading.off_street,
    rf"near {THING}": _Reading.near_cross_street,
    rf"between {THING} and {THING}": _Reading.between_streets,
    rf"in the middle of {THING}": _Reading.middle,
    rf"in {THING}": _Reading.inside,
    rf"next to {THING}": _Reading.next_to,
    rf"outside {THING}": _Reading.outside,
    rf"across the street from {THING}": _Reading.across,
    rf"just {WAY} of {THING}": _Reading.just,
    rf"{WAY} of {THING}": _Reading.direction,
    rf"about {LENGTH} {WAY} of {THING}": _Reading.distance,
    rf"about {LENGTH} {WAY} and {LENGTH} {WAY} of {THING}": _Reading.two_legs,
    rf"({'|'.join(COUNTS)}) blocks? {WAY} of {THING}": _Reading.blocks,
    rf"{WAY} of you": _Reading.from_start,
    rf"about {LENGTH} {WAY} of you": _Reading.start_distance,
}


def _letters(text):
    return re.sub(r"[\W_]", "", anyascii(text).lower())


def _is_kind(tags, words):
    """Whether the vocabulary gives the words to one of the tags, or they are made from a tag's value."""
    own = {
        f"{key}={part.strip().lower()}" for key, value in tags.items() for part in (*value.split(";"), "*")
    }
    said = _letters(words).removesuffix("s")
    for category in load_language().categories:
        if not own.isdisjoint(category.tags) and said in [
            _letters(word).removesuffix("s") for word in category.words
        ]:
            return True
    return any(_letters(words.split()[0]) in _letters(tag.partition("=")[2]) for tag in own)
