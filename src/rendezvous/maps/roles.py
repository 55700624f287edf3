"""The part that a way plays among the streets, which follows from its tags alone."""

from __future__ import annotations

import json
from functools import lru_cache
from typing import NamedTuple

import shapely

from rendezvous.maps import tags as osm_tags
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


# A way is indexed with each tile that it is near, and the ways of one street mostly have the same tags.
@lru_cache(maxsize=1 << 16)
def role_of(tags_json: str) -> Role | None:
    """None for a sidewalk or an area, which is no street."""
    tags = json.loads(tags_json)
    way = Way("", tags, (), _ANYWHERE)
    if way.is_sidewalk or tags.get("area") == "yes":
        return None
    refs = dict.fromkeys(tags.get("ref", "").split(";"), osm_tags.OTHER_NAME)
    names = osm_tags.names(tags) | refs if way.name else {}
    return Role(
        way.name,
        tuple((fold(name), sort) for name, sort in names.items() if sort != osm_tags.BRAND),
        osm_tags.ROADS.get(osm_tags.road_class(tags), 0),
        way.is_road,
        way.is_lane,
        way.is_bridge,
        way.is_tunnel,
    )
