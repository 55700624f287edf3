"""What a study shows of a place: its generic type, its plain tags and, away from the goal, its name."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import shapely

from rendezvous.geo import Array, Bounds, Plane, Point
from rendezvous.maps import tags as osm_tags
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.records import MapPlace
from rendezvous.maps.segments import to_plane
from rendezvous.maps.words import fold
from rendezvous.research.study.rules import NAMELESS_M
from rendezvous.server.drawing import LONGEST_LABEL
from rendezvous.text.language import load_language

LISTS = tomllib.loads((files(__package__) / "data" / "places.toml").read_text(encoding="utf-8"))
_CATEGORY_OF = {tag: category for category in reversed(load_language().categories) for tag in category.tags}
# OpenStreetMap's fixed values look like this. Anything else is free text, which may hold a name.
_PLAIN_VALUE = re.compile(r"[a-z0-9_;]{1,40}")
# Two planes a city apart differ by a metre or so over NAMELESS_M.
_SLACK_M = 2


class PlaceType(NamedTuple):
    word: str
    group: str
    """Its symbol on the map: one of `vocabulary.GROUPS`, or "other"."""
    is_generic: bool
    """Whether it is a common type that anyone could be asked to find."""


def type_of(place: MapPlace) -> PlaceType:
    key, value = place.category.split("=", 1)
    kinds = osm_tags.kinds(place.tags)
    # People say "church", not "place of worship", and "bus stop", not "platform".
    faith = [kind for kind in kinds if kind.startswith("religion=") and value == "place_of_worship"]
    stops = [
        kind for kind in kinds if kind.startswith(("railway=", "highway=")) and key == "public_transport"
    ]
    for kind in (*faith, kinds[0], *stops):
        if category := _CATEGORY_OF.get(kind):
            word = category.words[0]
            is_generic = word not in LISTS["never_goals"] and key != "building"
            return PlaceType(LISTS["headings"].get(word, word), category.group, is_generic)
    wider = _CATEGORY_OF.get(f"{key}=*")
    word = key
    if value != "yes" and _PLAIN_VALUE.fullmatch(value) and key not in ("building", "office"):
        word = value.split(";")[0] + (" shop" if key == "shop" else "")
    return PlaceType(word.replace("_", " "), wider.group if wider else "other", is_generic=False)


def is_marked(place: MapPlace) -> bool:
    """Whether it has a symbol on the map, and so may be a landmark."""
    key, value = place.category.split("=", 1)
    if key == "addr" or (key == "place" and value != "square") or place.category == "railway=rail":
        return False
    kind = type_of(place)
    return bool(place.name) or (kind.word not in LISTS["unmarked"] and kind.group != "other")


def popup(place: MapPlace, withheld: Collection[str] = ()) -> dict[str, Any]:
    """What may be told of a place, given the names that are withheld."""
    kind = type_of(place)
    tags = {key: place.tags.get(key, "") for key in LISTS["shown_keys"]}
    name = place.name or place.tags.get("brand")
    return {
        "type": kind.word,
        "group": kind.group,
        "tags": {key: value for key, value in tags.items() if _PLAIN_VALUE.fullmatch(value)},
    } | ({"name": name[:LONGEST_LABEL]} if name and name_key(name) not in withheld else {})


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """The form in which names are compared: as far as a label shows them, in any case and spelling."""
    return fold(name[:LONGEST_LABEL]) or name[:LONGEST_LABEL]


class Neighbourhoods:
    """Some places, to be found by any part of their shape."""

    def __init__(self, places: Sequence[MapPlace], plane: Plane) -> None:
        self._places, self._plane = places, plane
        self.shapes = to_plane(np.array([place.geometry for place in places], dtype=object), plane)
        self._tree = shapely.STRtree(self.shapes)

    def near(self, goal: Point) -> Array:
        """The numbers of the places that come within NAMELESS_M of a goal."""
        at = self._plane.position(goal)
        return np.asarray(self._tree.query(shapely.Point(at.real, at.imag), "dwithin", NAMELESS_M + _SLACK_M))

    def places_near(self, goal: Point) -> list[MapPlace]:
        return [self._places[number] for number in self.near(goal)]


def places_near(map_file: MapFile, goal: Point) -> list[MapPlace]:
    places = map_file.places(Bounds.around(goal, NAMELESS_M + _SLACK_M))
    return Neighbourhoods(places, Plane(goal)).places_near(goal)


def names_of(places: Iterable[MapPlace]) -> frozenset[str]:
    """The keys of every name and brand. Those near a goal are shown to its writer nowhere on the map."""
    return frozenset(name_key(name) for place in places for name in osm_tags.names(place.tags))
