"""Nominatim's routes, so that its clients work unchanged."""

from __future__ import annotations

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Header, Query
from pydantic import BaseModel, ConfigDict, Field
from starlette.datastructures import QueryParams
from starlette.types import ASGIApp, Receive, Scope, Send

from rendezvous.errors import InputError
from rendezvous.geo import Bounds, wrap_lon
from rendezvous.server import results
from rendezvous.server.map_set import MapSet
from rendezvous.server.nominatim_output import Format, Formatter
from rendezvous.server.results import Hit, Lookup
from rendezvous.server.workers import Workers
from rendezvous.suggest.entries import DirectoryEntry, EntryFilter, Layer
from rendezvous.suggest.localities import country_code
from rendezvous.text.phrasebook import best_language, wished_languages

NOTHING = {"error": "Unable to geocode"}
REVERSE_REACH_M, AREA_REACH_M = 1000, 5000
# The least zoom at which a reverse result is of each layer.
LEAST_ZOOMS: dict[Layer, int] = {
    "house": 18,
    "street": 16,
    "district": 13,
    "city": 10,
    "county": 8,
    "state": 5,
    "country": 0,
}


class _NominatimParameters(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, use_attribute_docstrings=True)

    format: Format = "jsonv2"
    accept_language: Annotated[str, Field(alias="accept-language")] = ""
    """The languages of names and messages, as in the header, which it overrides."""
    namedetails: bool = False
    map: str | None = None
    """The name of a map in /status."""

    def formatter(self, map_set: MapSet, header: str, *, with_address: bool) -> Formatter:
        languages = wished_languages(self.accept_language or header)
        licence = next(iter(map_set.locators.values())).map.info.attribution
        return Formatter(self.format, languages, licence, with_address, self.namedetails)


class NominatimSearch(_NominatimParameters):
    q: str = ""
    """A description, a name or an address. Give this, or else the parts of an address."""
    amenity: str = ""
    street: str = ""
    """With its house number."""
    city: str = ""
    county: str = ""
    state: str = ""
    country: str = ""
    postalcode: str = ""
    limit: Annotated[int, Field(ge=1)] = 10
    viewbox: str = ""
    """Two opposite corners, as "lon,lat,lon,lat". Results near its centre are preferred."""
    bounded: bool = False
    """Keep only results inside the viewbox."""
    countrycodes: str = ""
    """Keep only results in these countries: ISO codes, with commas between."""
    addressdetails: bool = False

    def lookup(self) -> Lookup:
        parts = (
            results.joined(self.amenity, self.street, self.city, self.postalcode, self.state)
            or self.county.strip()
        )
        if self.q and (parts or self.country):
            raise InputError("give either q or the parts of an address, not both")
        codes = frozenset(self.countrycodes.lower().replace(",", " ").split())
        areas = {"city": self.city, "postcode": self.postalcode, "county": self.county, "state": self.state}
        layers = results.area_layers(**areas) or results.area_layers(country=self.country)
        if results.joined(self.amenity, self.street):
            layers = frozenset()
        if parts and (code := country_code(self.country)):
            codes = frozenset({code})
        else:
            parts = results.joined(parts, self.country)
        if not (self.q or parts):
            raise InputError("nothing to search for: give q, or the parts of an address")
        box = _viewbox(self.viewbox) if self.viewbox else None
        wanted = EntryFilter(box if self.bounded else None, layers, codes)
        return Lookup(
            self.q or parts, self.limit, box.centre if box and not self.bounded else None, wanted, self.map
        )


class NominatimReverse(_NominatimParameters):
    lat: float
    lon: float
    zoom: int = 18
    """The level of detail: 18 for a place, 16 for a street, 13 for a district, 10 for a town."""
    addressdetails: bool = True


def routes(map_set: MapSet, workers: Workers) -> APIRouter:
    router = APIRouter()

    @router.get("/search")
    @router.get("/nominatim/search")
    @router.get("/search/", include_in_schema=False)
    @router.get("/search.php", include_in_schema=False)
    async def nominatim_search(
        query: Annotated[NominatimSearch, Query()], accept_language: Annotated[str, Header()] = ""
    ) -> Any:
        """Nominatim's search. The list is empty when nothing is likely."""
        formatter = query.formatter(map_set, accept_language, with_address=query.addressdetails)
        lookup = replace(query.lookup(), answer_language=best_language(formatter.languages))
        return formatter.many(await workers.run(lambda: results.search(map_set, lookup)))

    @router.get("/nominatim/reverse")
    @router.get("/reverse.php", include_in_schema=False)
    async def nominatim_reverse(
        query: Annotated[NominatimReverse, Query()], accept_language: Annotated[str, Header()] = ""
    ) -> Any:
        """Nominatim's reverse. `/reverse` is this too when it is given a `format`."""
        hit = await workers.run(lambda: _reverse(map_set, query))
        formatter = query.formatter(map_set, accept_language, with_address=query.addressdetails)
        return formatter.one(hit) if hit else NOTHING

    return router


class SharedReverse:
    """Both APIs have a `/reverse`. Only Nominatim's clients send `format`."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        root = scope.get("root_path", "")
        is_shared = scope["type"] == "http" and scope["path"].rstrip("/") in ("/reverse", f"{root}/reverse")
        if is_shared and "format" in QueryParams(scope["query_string"]):
            scope = {**scope, "path": f"{root}/nominatim/reverse"}
        await self.app(scope, receive, send)


def _viewbox(text: str) -> Bounds:
    try:
        x1, y1, x2, y2 = map(float, text.split(","))
    except ValueError as error:
        raise InputError("viewbox: give two opposite corners, as lon,lat,lon,lat") from error
    (west, east), (south, north) = sorted((x1, x2)), sorted((y1, y2))
    if not (-1e4 < west < east < 1e4 and south < north and south < 90 and north > -90):
        raise InputError("viewbox: the box is empty or off the globe")
    if east - west >= 360:
        west, east = -180, 180
    elif west < -180 or east > 180:
        west, east = wrap_lon([west, east]).tolist()
    return Bounds(west, max(south, -90), east, min(north, 90))


def _reverse(map_set: MapSet, query: NominatimReverse) -> Hit | None:
    point = results.bias(query.lat, query.lon)
    layers = [layer for layer, least in LEAST_ZOOMS.items() if max(query.zoom, 0) >= least]
    wanted = EntryFilter(layers=frozenset({"street"} if layers[0] == "street" else {"house", "street"}))
    is_fine = "street" in layers
    hits = results.nearby(map_set, point, REVERSE_REACH_M if is_fine else AREA_REACH_M, 1, wanted, query.map)
    if is_fine or not hits:
        return next(iter(hits), None)
    around = hits[0].entry
    layer = next((layer for layer in layers if layer in around.address), None)
    if layer is None:
        return None
    name = around.address[layer]
    lookup = Lookup(name, 1, point, EntryFilter(layers=frozenset({layer})), query.map)
    for found, _ in results.suggestions(map_set, lookup):
        return Hit(found.entry)
    # Only addresses name the area, so the map has no centre for it.
    address = {part: text for part, text in around.address.items() if part in (*layers, "country_code")}
    return Hit(DirectoryEntry(*point, name, layer, f"place={layer}", None, address))
