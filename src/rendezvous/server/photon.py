"""Photon's routes, so that its clients work unchanged."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field

from rendezvous.describe.wordbook import written_languages
from rendezvous.errors import InputError
from rendezvous.points import parse_bounds
from rendezvous.server import results
from rendezvous.server.answer_entries import entry_of
from rendezvous.server.map_set import MapSet
from rendezvous.server.results import Hit, Lookup
from rendezvous.server.workers import Workers
from rendezvous.suggest.entries import EntryFilter, Layer
from rendezvous.text.phrasebook import best_language, wished_languages

MOST_FILTERS = 50
# Photon's own default, and the most that is searched whatever is asked.
USUAL_RADIUS_KM, LARGEST_RADIUS_KM = 1, 50
_PHOTON_NAMES = {"house_number": "housenumber", "country_code": "countrycode"}


class _PhotonParameters(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    osm_tag: Annotated[list[str], Field(max_length=MOST_FILTERS)] = []
    """Keep only results with "key", "key:value" or ":value" as their main tag. A "!" excludes instead."""
    layer: list[Layer] = []
    """Keep only results of these types."""
    countrycode: Annotated[list[str], Field(max_length=MOST_FILTERS)] = []
    """Keep only results in these countries, by their ISO codes."""
    lang: str = ""
    """The language of messages, of a reverse's `description`, and of names where the map has them in it."""
    map: str | None = None
    """The name of a map in /status."""

    @property
    def answer_language(self) -> str | None:
        # Photon's "default" asks for no language in particular.
        return None if self.lang.lower() == "default" else best_language(wished_languages(self.lang))

    def wanted(self, bbox: str | None = None) -> EntryFilter:
        codes = frozenset(",".join(self.countrycode).lower().replace(",", " ").split())
        return EntryFilter(
            parse_bounds(bbox) if bbox else None, frozenset(self.layer), codes, tuple(self.osm_tag)
        )


class _ForwardParameters(_PhotonParameters):
    lat: float | None = None
    """With `lon`, a point to search near. On a map, it is also the start of a description."""
    lon: float | None = None
    limit: Annotated[int, Field(ge=1)] = 4
    """The most features to return."""
    bbox: str | None = None
    """Keep only results inside "west,south,east,north"."""

    def lookup(self, text: str, *, may_be_unfinished: bool) -> Lookup:
        if (self.lat is None) != (self.lon is None):
            raise InputError("give both lat and lon, or neither")
        near = None if self.lat is None or self.lon is None else results.bias(self.lat, self.lon)
        wanted = self.wanted(self.bbox)
        return Lookup(text, self.limit, near, wanted, self.map, may_be_unfinished, self.answer_language)


class SearchParameters(_ForwardParameters):
    q: str
    """A description, or the beginning of a name or an address."""


class StructuredParameters(_ForwardParameters):
    housenumber: str = ""
    street: str = ""
    district: str = ""
    city: str = ""
    postcode: str = ""
    county: str = ""
    state: str = ""


class ReverseParameters(_PhotonParameters):
    lat: float
    lon: float
    radius: Annotated[float, Field(gt=0)] | None = None
    """How far to look, in kilometres."""
    limit: Annotated[int, Field(ge=1)] = 1
    """The most features to return."""


class PointGeometry(BaseModel):
    type: Literal["Point"] = "Point"
    coordinates: tuple[float, float]


class Feature(BaseModel):
    type: Literal["Feature"] = "Feature"
    geometry: PointGeometry
    properties: dict[str, str | int | float | list[float]]


class FeatureCollection(BaseModel):
    type: Literal["FeatureCollection"] = "FeatureCollection"
    features: list[Feature]


def routes(map_set: MapSet, workers: Workers) -> APIRouter:
    router = APIRouter()

    async def listed(lookup: Lookup, language: str) -> FeatureCollection:
        hits = await workers.run(lambda: results.search(map_set, lookup))
        return FeatureCollection(features=[_feature(hit, language) for hit in hits])

    @router.get("/api")
    @router.get("/api/", include_in_schema=False)
    async def search(query: Annotated[SearchParameters, Query()]) -> FeatureCollection:
        """Photon's search. There are no features when nothing is likely."""
        return await listed(query.lookup(query.q, may_be_unfinished=True), query.lang)

    @router.get("/structured")
    @router.get("/structured/", include_in_schema=False)
    async def structured(query: Annotated[StructuredParameters, Query()]) -> FeatureCollection:
        """Photon's search by the parts of an address."""
        if query.housenumber and not query.street:
            raise InputError("housenumber needs a street")
        parts = query.district, query.city, query.postcode, query.state
        if not (
            text := results.joined(f"{query.housenumber} {query.street}", *parts) or query.county.strip()
        ):
            raise InputError("give a street, district, city, postcode, county or state")
        lookup = query.lookup(text, may_be_unfinished=False)
        if not (query.street.strip() or query.layer):
            areas = query.model_dump(include={"district", "city", "postcode", "county", "state"})
            lookup = replace(lookup, wanted=replace(lookup.wanted, layers=results.area_layers(**areas)))
        return await listed(lookup, query.lang)

    @router.get("/reverse")
    @router.get("/reverse/", include_in_schema=False)
    async def reverse(query: Annotated[ReverseParameters, Query()]) -> FeatureCollection:
        """Photon's reverse. With no filter or radius, it begins with the point in words, as `description`."""
        return FeatureCollection(features=await workers.run(lambda: _reverse(map_set, query)))

    return router


def _reverse(map_set: MapSet, query: ReverseParameters) -> list[Feature]:
    point, wanted = results.bias(query.lat, query.lon), query.wanted()
    radius_m = 1000 * min(query.radius or USUAL_RADIUS_KM, LARGEST_RADIUS_KM)
    hits = results.nearby(map_set, point, radius_m, query.limit, wanted, query.map)
    if query.osm_tag or query.layer or query.radius or map_set.covering(point) is None:
        return [_feature(hit, query.lang) for hit in hits]
    language = query.answer_language if query.answer_language in written_languages() else None
    name, description = map_set.describe(point, map_name=query.map, language=language)
    entry = entry_of(description, point, map_set.directories[name])
    if description.status == "not_found" or not wanted.passes(entry):
        return [_feature(hit, query.lang) for hit in hits]
    features = [_feature(hit, query.lang) for hit in results.distinct([Hit(entry, description), *hits])]
    features[0].properties["description"] = description.text
    return features[: query.limit]


def _feature(hit: Hit, language: str) -> Feature:
    """Photon's properties, then ours. Like Photon, it leaves out what is unknown."""
    entry, (key, value) = hit.entry, results.osm_tag(hit.entry)
    found: dict[str, Any] = {"name": entry.name_in([language.lower()]), "type": entry.layer}
    found |= {"osm_key": key, "osm_value": value}
    if osm := results.osm_reference(entry):
        found |= {"osm_type": osm[0][0].upper(), "osm_id": osm[1]}
    found |= {_PHOTON_NAMES.get(part, part): text for part, text in entry.address.items() if text}
    if "countrycode" in found:
        found["countrycode"] = found["countrycode"].upper()
    # Clients join the name and the parts, which would give a town's or a street's name twice.
    if found.get(entry.layer) == entry.name:
        del found[entry.layer]
    if box := entry.extent:
        found["extent"] = [box.west, box.north, box.east, box.south]
    return Feature(
        geometry=PointGeometry(coordinates=entry.point[::-1]), properties=found | results.verdict(hit)
    )
