"""The part that a way plays among the streets, which follows from its tags alone."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import NamedTuple

import shapely

from rendezvous.maps import tags as osm_tags
from rendezvous.maps.lifecycle import standing
from rendezvous.maps.records import Way
from rendezvous.maps.words import fold

_ANYWHERE = shapely.LineString()


class Role(NamedTuple):
    name: str | None
    names: tuple[tuple[str, int], ...]
    """Each folded name, and which sort of name it is."""
    importance: float
    is_road: bool
    is_lane: bool
    is_bridge: bool
    is_tunnel: bool
    is_area: bool
    """Whether it is the outline of a street or square that is mapped as an area."""


# A way is indexed with each tile that it is near, and the ways of one street mostly have the same tags.
@lru_cache(maxsize=1 << 16)
def role_of(tags_json: str) -> Role | None:
    """None for what is no street: a sidewalk, a road that is gone, or an area with no name or under cover."""
    tags = standing(json.loads(tags_json))
    if tags is None or "highway" not in tags:
        return None
    way, is_area = Way("", tags, (), _ANYWHERE), tags.get("area") == "yes"
    if way.is_sidewalk or (is_area and not (way.name and way.is_outdoors)):
        return None
    refs = dict.fromkeys(tags.get("ref", "").split(";"), osm_tags.OTHER_NAME)
    names = osm_tags.names(tags) | refs if way.name else {}
    return Role(
        way.name,
        tuple((fold(name), sort) for name, sort in names.items() if sort != osm_tags.BRAND),
        osm_tags.ROADS.get(osm_tags.road_class(tags), 0),
        way.is_road,
        way.is_lane and not is_area,
        way.is_bridge,
        way.is_tunnel,
        is_area,
    )
