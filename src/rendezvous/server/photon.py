"""Photon's search and reverse routes, so that existing geocoding clients work unchanged."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from rendezvous.answer import Alternative, Answer
from rendezvous.errors import InputError
from rendezvous.geo import Point, distance_m
from rendezvous.maps.mapfile import MapFile
from rendezvous.maps.tiles import only_tile, tile_at
from rendezvous.points import parse_bounds, parse_point
from rendezvous.server.api import LARGEST_RADIUS_M, MOST_ALTERNATIVES
from rendezvous.server.map_set import MapSet
from rendezvous.server.workers import Workers

ADDRESS_PARTS = ("housenumber", "street", "postcode", "city")
MOST_TAG_FILTERS = 50
_OSM_ID = re.compile(r"(node|way|relation)/(-?\d+)")


class SearchParameters(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    q: str
    """The description."""
    lat: float | None = None
    """The start's latitude."""
    lon: float | None = None
    """The start's longitude."""
    limit: Annotated[int, Field(ge=1)] = 4
    """The most features to return: the answer, then its alternatives."""
    bbox: str | None = None
    """Keep only results inside "west,south,east,north"."""
    osm_tag: Annotated[list[str], Field(max_length=MOST_TAG_FILTERS)] = []
    """Keep only places with "key", "key:value" or ":value" as their main tag. A "!" excludes instead."""
    map: str | None = None
    """The name of a map in /status."""
    lang: str | None = None
    """Accepted and ignored."""
    zoom: float | None = None
    """Accepted and ignored."""
    location_bias_scale: float | None = None
    """Accepted and ignored."""


class ReverseParameters(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    lat: float
    lon: float
    map: str | None = None
    """The name of a map in /status."""
    limit: Annotated[int, Field(ge=1)] = 1
    """Accepted and ignored: a point has one description."""
    lang: str | None = None
    """Accepted and ignored."""


class PointGeometry(BaseModel):
    type: Literal["Point"] = "Point"
    coordinates: tuple[float, float]


class Feature(BaseModel):
    type: Literal["Feature"] = "Feature"
    geometry: PointGeometry
    properties: dict[str, str | int | float]


class FeatureCollection(BaseModel):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]


def routes(map_set: MapSet, workers: Workers) -> APIRouter:
    router = APIRouter()

    @router.get("/api")
    @router.get("/api/", include_in_schema=False)
    async def search(query: Annotated[SearchParameters, Query()]) -> FeatureCollection:
        """Photon's search. There are no features when nothing is found."""
        return FeatureCollection(features=await workers.run(lambda: _search(map_set, query)))

    @router.get("/reverse")
    @router.get("/reverse/", include_in_schema=False)
    async def reverse(query: Annotated[ReverseParameters, Query()]) -> FeatureCollection:
        """Photon's reverse, with the point in words as `description`. Off the map there are no features."""
        return FeatureCollection(features=await workers.run(lambda: _reverse(map_set, query)))

    return router


def _reverse(map_set: MapSet, query: ReverseParameters) -> list[Feature]:
    point = parse_point((query.lat, query.lon))
    if map_set.covering(point) is None:
        return []
    name, description = map_set.describe(point, map_name=query.map)
    if description.status == "not_found":
        return []
    properties = _properties(description, point, map_set.locators[name].map) | {
        "description": description.text
    }
    return [Feature(geometry=PointGeometry(coordinates=point[::-1]), properties=properties)]


def _search(map_set: MapSet, query: SearchParameters) -> list[Feature]:
    if (query.lat is None) != (query.lon is None):
        raise InputError("give both lat and lon, or neither")
    start = None if query.lat is None else parse_point((query.lat, query.lon))
    box = parse_bounds(query.bbox) if query.bbox else None
    radius_m, map_name = None, query.map
    if box and not start and (inside := map_set.covering(box.centre)) and map_name in (None, inside):
        # Searching the whole map could spend every alternative outside a small box.
        map_name, reach_m = inside, distance_m(box.centre, (box.south, box.west))
        if reach_m <= LARGEST_RADIUS_M:
            start, radius_m = box.centre, reach_m
    top = MOST_ALTERNATIVES if box or query.osm_tag else min(query.limit - 1, MOST_ALTERNATIVES)
    name, answer = map_set.locate(query.q, start, radius_m=radius_m, top=top, map_name=map_name)

    results: list[Answer | Alternative] = [answer, *answer.alternatives]
    features: list[Feature] = []
    for result in results:
        if result.lat is None or result.lon is None or len(features) == query.limit:
            break
        point = Point(result.lat, result.lon)
        category = result.place.category if result.place else ""
        if (box is None or box.contains(point)) and _passes(category, query.osm_tag):
            properties = _properties(result, point, map_set.locators[name].map)
            features.append(Feature(geometry=PointGeometry(coordinates=point[::-1]), properties=properties))
    return features


def _passes(category: str, filters: list[str]) -> bool:
    """Whether a "key=value" meets one of the wanted tags, if there are any, and none of the excluded."""
    key, _, value = category.partition("=")
    wanted = []
    for text in filters:
        own_key, _, own_value = text.partition(":")
        same_key = own_key.lstrip("!") in ("", key)
        same_value = own_value.lstrip("!") in ("", value)
        if not own_key.startswith("!") and not own_value.startswith("!"):
            wanted.append(same_key and same_value)
        elif same_key and same_value:
            return False
        elif own_key and not own_key.startswith("!"):
            wanted.append(same_key)
    return any(wanted) or not wanted


def _properties(result: Answer | Alternative, point: Point, map_file: MapFile) -> dict[str, Any]:
    """Photon's properties, then ours. Like Photon, it leaves out what is unknown."""
    found: dict[str, Any] = {"street": result.street}
    if place := result.place:
        key, _, value = place.category.partition("=")
        found |= {"name": place.label, "type": "house", "osm_key": key, "osm_value": value}
        if osm := _OSM_ID.fullmatch(place.osm_id or ""):
            found |= {"osm_type": osm[1][0].upper(), "osm_id": int(osm[2])}
            found |= _addresses(map_file, tile_at(point)).get(osm[0], {})
    else:
        name = " & ".join(filter(None, (result.street, result.cross_street)))
        found |= {"name": name or f"{point.lat:.5f}, {point.lon:.5f}", "type": "street"}
    # The cross street belongs to the nearest street, which need not be the street of the address.
    if found["street"] == result.street:
        found["cross_street"] = result.cross_street
    found |= {"confidence": result.confidence, "status": "alternative"}
    if isinstance(result, Answer):
        found |= {"status": result.status, "radius_m": result.radius_m, "message": result.message}
    return {name: value for name, value in found.items() if value is not None}


@lru_cache(maxsize=32)
def _addresses(map_file: MapFile, tile: int) -> dict[str | None, dict[str, str]]:
    """The address of each place in a tile, by OSM id."""
    addresses = {}
    for place in map_file.places(only_tile(tile)):
        parts = {part: place.tags[f"addr:{part}"] for part in ADDRESS_PARTS if f"addr:{part}" in place.tags}
        if "street" not in parts:
            parts.pop("housenumber", None)
        if parts:
            addresses[place.osm_id] = parts
    return addresses
